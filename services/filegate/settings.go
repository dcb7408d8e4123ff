package filegate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"boxwood/bus"
	"boxwood/services/sandbox"
)

// A gate's settings are a part of its daemon's setup, so the bus declares them.
type (
	Settings = bus.FileSettings
	Floor    = bus.Floor
	Lift     = bus.Lift
)

// devices hold nothing, so they are within every gate's reach.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// boxFolders are the parts of a box's directory.
var boxFolders = []string{"bin", "run", "trust", "private"}

const (
	whyOutside  = "The path is outside the home directory, the workspace and the temporary folder."
	whyOtherBox = "The path holds the state of a box."
)

type zone int

const (
	outside zone = iota
	reach
	scratch
	device
)

func (g *Gate) zoneOf(path string) zone {
	s := g.settings
	found, depth := outside, 0
	if s.Scratch != "" && sandbox.Within(path, s.Scratch) {
		found, depth = scratch, len(s.Scratch)
	}
	for _, tree := range s.Reach {
		if len(tree) > depth && sandbox.Within(path, tree) {
			return reach
		}
	}
	if found == outside && slices.Contains(devices, path) {
		return device
	}
	return found
}

// effect is what an operation does to its path, as far as floors care.
type effect int

const (
	reads effect = iota
	writes
	alters
	// replaces gives the path, and so every path beneath it, another meaning.
	replaces
)

// refusal says why no permit answers a question, or is empty.
func (g *Gate) refusal(q question) string {
	switch g.zoneOf(q.path) {
	case outside:
		return whyOutside
	case device:
		if q.does > writes {
			return whyOutside
		}
	}
	for i := range g.settings.Floors {
		if floor := &g.settings.Floors[i]; refuses(floor, q) {
			return floor.Why
		}
	}
	if g.inSomeBox(q.path) {
		return whyOtherBox
	}
	return ""
}

func refuses(f *Floor, q question) bool {
	if f.Readable && q.does == reads {
		return false
	}
	if !beneath(q.path, f.Path) {
		return f.Ino != 0 && q.linked == identity{f.Dev, f.Ino} || q.does == replaces && beneath(f.Path, q.path)
	}
	return !slices.ContainsFunc(f.Lifts, func(lift Lift) bool {
		return lift.Write == (q.does != reads) && sandbox.Within(q.path, lift.Path)
	})
}

// inSomeBox recognises state wherever another box.toml put it, also that of a box started later.
func (g *Gate) inSomeBox(path string) bool {
	if g.settings.BoxMarker == "" {
		return false
	}
	end := 0
	for part := range strings.SplitSeq(path[1:], "/") {
		if slices.Contains(boxFolders, part) && end > 0 && g.look(path[:end]+"/"+g.settings.BoxMarker).exists() {
			return true
		}
		end += 1 + len(part)
	}
	return false
}

// beneath is sandbox.Within for floors, which also cover the spellings that the file system takes for theirs.
func beneath(path, tree string) bool {
	if !foldsCase {
		return sandbox.Within(path, tree)
	}
	// Most floors differ from a path in a plain letter, which needs no folded copy of either.
	for i := 0; i < min(len(path), len(tree)) && path[i]|tree[i] < utf8.RuneSelf; i++ {
		if path[i]|0x20 != tree[i]|0x20 {
			return false
		}
	}
	return sandbox.Within(foldCase(path), foldCase(tree))
}

// foldCase goes through upper case, where ſ meets s.
func foldCase(path string) string { return strings.ToLower(strings.ToUpper(path)) }
