// Package gitindex judges git's index, as gitformat-index(5) lays it out. Git trusts the names that it reads
// there: a submodule named ../x has `git status` run what that repository's settings say.
package gitindex

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // only its size
	"crypto/sha256"
	"encoding/binary"
	"regexp"
)

const (
	headerSize = 12
	statSize   = 40
	extended   = 0x4000
	nameMask   = 0xfff
	maxName    = 4096
)

var usesSHA256 = regexp.MustCompile(`(?im)^\s*objectformat\s*=\s*sha256\s*$`)

// StaysInside says whether an index is well formed, and names only paths in its own work tree. config is the
// repository's, which sets the size of a hash.
func StaysInside(index, config []byte) bool {
	hash := sha1.Size
	if usesSHA256.Match(config) {
		hash = sha256.Size
	}
	if len(index) < headerSize+hash || string(index[:4]) != "DIRC" {
		return false
	}
	r := reader{rest: index[headerSize : len(index)-hash], version: binary.BigEndian.Uint32(index[4:]), hash: hash}
	if r.version < 2 || r.version > 4 {
		return false
	}
	for range binary.BigEndian.Uint32(index[8:]) {
		if !r.entry() || !inside(r.name) {
			return false
		}
	}
	// Git finds EOIE by its distance from the end, and then looks for entries and extensions where that says.
	for _, size := range []int{sha1.Size, sha256.Size} {
		if at := len(index) - hash - size - 12; at >= 0 && string(index[at:at+5]) == "EOIE\x00" {
			return false
		}
	}
	for len(r.rest) > 0 {
		// A split index takes its entries from another file.
		head := r.take(8)
		if head == nil || string(head[:4]) == "link" || r.take(int(binary.BigEndian.Uint32(head[4:]))) == nil {
			return false
		}
	}
	return true
}

type reader struct {
	rest, name []byte
	version    uint32
	hash       int
}

// take is nil past the end.
func (r *reader) take(n int) (taken []byte) {
	if n >= 0 && n <= len(r.rest) {
		taken, r.rest = r.rest[:n], r.rest[n:]
	}
	return taken
}

func (r *reader) entry() bool {
	before := len(r.rest)
	fixed := r.take(statSize + r.hash + 2)
	if fixed == nil {
		return false
	}
	flags := binary.BigEndian.Uint16(fixed[len(fixed)-2:])
	if flags&extended != 0 && r.take(2) == nil {
		return false
	}
	kept := 0
	if r.version == 4 {
		kept = len(r.name) - r.dropped()
	}
	end := bytes.IndexByte(r.rest, 0)
	if kept < 0 || end < 0 || kept+end > maxName || min(kept+end, nameMask) != int(flags&nameMask) {
		return false
	}
	r.name = append(r.name[:kept], r.take(end + 1)[:end]...)
	return r.version == 4 || r.take((len(r.rest)-before)&7) != nil // padding, to a multiple of eight
}

// dropped reads how much of the previous name an entry of version 4 leaves out.
func (r *reader) dropped() int {
	for n := 0; n <= maxName && len(r.rest) > 0; n++ {
		digit := r.take(1)[0]
		if n = n<<7 | int(digit&0x7f); digit < 0x80 {
			return n
		}
	}
	return maxName + 1
}

func inside(name []byte) bool {
	// A sparse index ends a folder's name with a slash.
	for part := range bytes.SplitSeq(bytes.TrimSuffix(name, []byte("/")), []byte("/")) {
		if len(part) == 0 || string(part) == "." || string(part) == ".." || bytes.EqualFold(part, []byte(".git")) {
			return false
		}
	}
	return true
}
