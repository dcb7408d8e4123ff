// Package chain makes a stream of JSON lines tamper-evident. Each line ends with a link that numbers it
// and hashes it together with all the lines before it. Now and then a link is signed, which makes it a
// checkpoint, and a Seal, kept apart from the lines, signs where the stream starts and ends.
//
// The bytes that this package writes are stored by users: every later release must read them.
package chain

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

// Format is the version of the stored format that this release writes.
const Format = 1

// ErrNoLink is the error for a line that does not end with a well-formed link.
var ErrNoLink = errors.New("the line does not end with a chain link")

// NewerFormatError is the error for a file that a later release wrote.
type NewerFormatError struct{ Format int }

func (e NewerFormatError) Error() string {
	return fmt.Sprintf("stored in format %d, and this release reads up to format %d; upgrade Boxwood", e.Format, Format)
}

// Hash is a SHA-256 digest, in JSON a string of hexadecimal digits.
type Hash [sha256.Size]byte

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("a hash has %d digits, not %d", hex.EncodedLen(len(h)), len(text))
	}
	_, err := hex.Decode(h[:], text)
	return err
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Position is a line's number, counted from 1, and the hash of the stream up to and including it.
// The zero Position precedes the first line.
type Position struct {
	N    uint64 `json:"n"`
	Hash Hash   `json:"hash"`
}

// Next returns the position of the line that follows p and has the given body.
func (p Position) Next(body []byte) Position {
	digest := sha256.New()
	digest.Write(p.Hash[:])
	digest.Write(body)
	next := Position{N: p.N + 1}
	digest.Sum(next.Hash[:0])
	return next
}

// Link is the last member of a line's object, "chain".
type Link struct {
	Position
	// Format and Prev are on a file's first line, so that the file can be read without those before it.
	Format int   `json:"format,omitempty"`
	Prev   *Hash `json:"prev,omitempty"`
	// Key and Signature are on a checkpoint.
	Key       ed25519.PublicKey `json:"key,omitempty"`
	Signature []byte            `json:"signature,omitempty"`
}

const (
	linkStart = `,"chain":`
	plainN    = `{"n":`
	plainHash = `,"hash":"`
	plainEnd  = `"}`
)

// Append appends the line that has this link and the given body, and a newline.
func (l *Link) Append(dst, body []byte) []byte {
	dst = append(append(dst, body...), linkStart...)
	return append(l.appendJSON(dst), '}', '\n')
}

func (l *Link) appendJSON(dst []byte) []byte {
	if l.Prev != nil || l.Signature != nil {
		text, _ := json.Marshal(*l) // a Link always encodes
		return append(dst, text...)
	}
	dst = strconv.AppendUint(append(dst, plainN...), l.N, 10)
	dst = hex.AppendEncode(append(dst, plainHash...), l.Hash[:])
	return append(dst, plainEnd...)
}

func (p Position) checkpointText() []byte {
	return fmt.Appendf(nil, "boxwood checkpoint\n%d\n%s\n", p.N, p.Hash)
}

// findLink returns where a line's link begins, or -1. A link holds no object, so its brace is the last to open.
func findLink(line []byte) int {
	before, found := bytes.CutSuffix(line[:max(0, bytes.LastIndexByte(line, '{'))], []byte(linkStart))
	if !found {
		return -1
	}
	return len(before)
}

// Split parses a line, with or without its newline, into the bytes that are hashed and its link.
func Split(line []byte) (body []byte, link Link, err error) {
	line, closed := bytes.CutSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("}"))
	at := findLink(line)
	if !closed || at < 0 {
		return nil, Link{}, ErrNoLink
	}
	body, text := line[:at], line[at+len(linkStart):]
	if link.Position, closed = parsePlain(text); !closed {
		if link, err = parseFull(text); err != nil {
			return nil, Link{}, err
		}
	}
	// A link has one spelling, so that no byte of a line can change unnoticed.
	var spelling [128]byte
	if link.N == 0 || !bytes.Equal(link.appendJSON(spelling[:0]), text) {
		return nil, Link{}, ErrNoLink
	}
	return body, link, nil
}

// Peek returns the position that a line claims, for a search: it checks nothing else, and is quick on any link.
func Peek(line []byte) (p Position, ok bool) {
	at := findLink(line)
	if at < 0 {
		return p, false
	}
	text, _, _ := bytes.Cut(line[at+len(linkStart):], []byte(`",`))
	return parsePlain(bytes.TrimSuffix(text, []byte("}\n")))
}

// parsePlain reads the links that hold only a position, which nearly all do, many times faster than parseFull.
func parsePlain(text []byte) (p Position, ok bool) {
	number, hash, _ := bytes.Cut(bytes.TrimPrefix(text, []byte(plainN)), []byte(plainHash))
	n, err := strconv.ParseUint(string(number), 10, 64)
	p.N = n
	return p, err == nil && p.Hash.UnmarshalText(bytes.TrimSuffix(hash, []byte(plainEnd))) == nil
}

func parseFull(text []byte) (Link, error) {
	var link Link
	err := json.Unmarshal(text, &link)
	if link.Format > Format {
		return link, NewerFormatError{link.Format}
	}
	if err != nil || (link.Prev != nil) != (link.Format > 0) {
		return link, ErrNoLink
	}
	return link, nil
}
