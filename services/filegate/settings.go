package filegate

import (
	"io/fs"
	"slices"
	"strings"
)

// Settings say where a gate may go. Every path is absolute and clean.
type Settings struct {
	// Home is the operator's, with its links followed. Policies spell it `~`.
	Home string
	// Reach lists the trees in which the policy decides. No permit reaches anything else.
	Reach []string
	// Scratch is the run's temporary folder, where an act is permitted unless a rule forbids it.
	// A tree of Reach that lies inside it is not part of it.
	Scratch string
	Floors  []Floor
	// BoxMarker is a file, relative to a box's directory, by which any box's state is recognised.
	BoxMarker string
	Umask     fs.FileMode
}

// Floor is a file or tree that no permit reaches.
type Floor struct {
	Path string
	// Readable says that only changes are refused.
	Readable bool
	// Why completes the denial that the agent reads.
	Why string
	// Lifts are the parts of the floor that box.toml names.
	Lifts []Lift
	// Dev and Ino, if set, identify a file, so that a hard link to it is refused too.
	Dev, Ino uint64
}

// Lift leaves a part of a floor to the policy, for reading or for changing.
type Lift struct {
	Path  string
	Write bool
}

// devices hold nothing, so they are within every gate's reach.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// boxFolders are the parts of a box's directory.
var boxFolders = []string{"/bin", "/run", "/trust", "/private"}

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

func (s *Settings) zoneOf(path string) zone {
	found, depth := outside, 0
	if s.Scratch != "" && within(path, s.Scratch) {
		found, depth = scratch, len(s.Scratch)
	}
	for _, tree := range s.Reach {
		if len(tree) > depth && within(path, tree) {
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
	switch g.settings.zoneOf(q.path) {
	case outside:
		return whyOutside
	case device:
		if q.does > writes {
			return whyOutside
		}
	}
	for i := range g.settings.Floors {
		if floor := &g.settings.Floors[i]; floor.refuses(q) {
			return floor.Why
		}
	}
	if g.inSomeBox(q.path) {
		return whyOtherBox
	}
	return ""
}

func (f *Floor) refuses(q question) bool {
	if f.Readable && q.does == reads {
		return false
	}
	if !beneath(q.path, f.Path) {
		return f.Ino != 0 && q.linked == identity{f.Dev, f.Ino} || q.does == replaces && beneath(f.Path, q.path)
	}
	return !slices.ContainsFunc(f.Lifts, func(lift Lift) bool {
		return lift.Write == (q.does != reads) && within(q.path, lift.Path)
	})
}

// inSomeBox recognises state wherever another box.toml put it, also that of a box started later.
func (g *Gate) inSomeBox(path string) bool {
	if g.settings.BoxMarker == "" {
		return false
	}
	for _, folder := range boxFolders {
		for end := len(path); ; {
			if end = strings.LastIndex(path[:end], folder); end <= 0 {
				break
			}
			if within(path[end:], folder) && g.look(path[:end]+"/"+g.settings.BoxMarker).exists() {
				return true
			}
		}
	}
	return false
}

// within says whether path is tree or lies in it.
func within(path, tree string) bool {
	return strings.HasPrefix(path, tree) && endsComponent(path, tree)
}

// beneath is within for floors, which also cover the spellings that the file system takes for theirs.
func beneath(path, tree string) bool {
	if !foldsCase {
		return within(path, tree)
	}
	return within(foldCase(path), foldCase(tree))
}

// foldCase goes through upper case, where ſ meets s.
func foldCase(path string) string { return strings.ToLower(strings.ToUpper(path)) }

func endsComponent(path, prefix string) bool {
	return len(path) == len(prefix) || path[len(prefix)] == '/' || prefix == "/"
}
