package gnu

import (
	"io/fs"
	"strconv"
	"strings"
)

var specialBits = [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid}

// Bits returns a mode's permissions as chmod numbers them.
func Bits(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for i, special := range specialBits {
		if mode&special != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}

// ModeOf is the inverse of Bits.
func ModeOf(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for i, special := range specialBits {
		if bits&(0o1000<<i) != 0 {
			mode |= special
		}
	}
	return mode
}

// ModeString spells a mode as ls -l does.
func ModeString(mode fs.FileMode) string {
	text := []byte(mode.Perm().String())
	if !mode.IsRegular() {
		text[0] = KindOf(mode).Letter
	}
	for i, special := range specialBits {
		if at := 9 - 3*i; mode&special != 0 && text[at] == 'x' {
			text[at] = "tss"[i]
		} else if mode&special != 0 {
			text[at] = "TSS"[i]
		}
	}
	return string(text)
}

// ChangeMode applies a mode as chmod takes it, octal or symbolic, and reports
// whether it is well formed.
func ChangeMode(change string, mode, umask fs.FileMode) (fs.FileMode, bool) {
	bits := Bits(mode)
	if n, err := strconv.ParseUint(change, 8, 12); err == nil {
		if mode.IsDir() && len(change) < 5 { // a directory keeps its set-id bits
			n |= uint64(bits & 0o6000)
		}
		return ModeOf(uint32(n)), true
	}
	for clause := range strings.SplitSeq(change, ",") {
		actions := strings.TrimLeft(clause, "ugoa")
		var who uint32
		for _, c := range clause[:len(clause)-len(actions)] {
			who |= map[rune]uint32{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}[c]
		}
		settable := who
		if who == 0 {
			who, settable = 0o7777, 0o7777&^uint32(umask)
		}
		for first := true; first || actions != ""; first = false {
			if strings.IndexAny(actions, "+-=") != 0 {
				return 0, false
			}
			end := strings.IndexAny(actions[1:]+"=", "+-=") + 1
			named, ok := permissions(actions[1:end], bits, mode.IsDir())
			if !ok {
				return 0, false
			}
			switch actions[0] {
			case '+':
				bits |= named & settable
			case '-':
				bits &^= named & settable
			default:
				bits = bits&^who | named&settable
			}
			actions = actions[end:]
		}
	}
	return ModeOf(bits), true
}

func permissions(letters string, bits uint32, isDir bool) (named uint32, ok bool) {
	if i := strings.Index("ogu", letters); len(letters) == 1 && i >= 0 {
		return (bits >> (3 * i) & 7) * 0o111, true
	}
	for _, c := range letters {
		bit, known := map[rune]uint32{'r': 0o444, 'w': 0o222, 'x': 0o111, 'X': 0o111, 's': 0o6000, 't': 0o1000}[c]
		if !known {
			return 0, false
		}
		if c != 'X' || isDir || bits&0o111 != 0 {
			named |= bit
		}
	}
	return named, true
}
