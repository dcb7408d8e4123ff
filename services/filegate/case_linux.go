package filegate

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// In a folder that ignores case, `.ENV` is `.env` to the disk and another name to every rule. Linux cannot
// say which name a file has there, and a file yet to be made has none, so the gate does not act in one.

const (
	caseFoldFlag = 0x40000000 // FS_CASEFOLD_FL
	sampleSize   = 64
	// maxExact is small, so that a day of passing folders leaves no memory behind. Testing one again is three lookups.
	maxExact = 1024
)

type casing int

const (
	unknown casing = iota
	exact
	folded
)

// exactFolders remembers the folders that tell case apart, as do all above them.
type exactFolders struct {
	known sync.Map
	count atomic.Int32
}

func ignoresCase(folder string) error {
	return &Denial{Text: fmt.Sprintf("%s ignores the case of names, so a rule on .env would miss .ENV there; "+
		"move the files to a folder that tells case apart", folder)}
}

// CheckCase fails for a folder in which the gate would refuse to act.
func CheckCase(folder string) error {
	g := New(Settings{}, nil)
	// The folder's own name answers for its file system, with no listing.
	dir, name := path.Dir(folder), path.Base(folder)
	if g.look(dir).stat.Dev != g.look(folder).stat.Dev {
		dir, name = folder, ""
	}
	if g.hasFoldFlag(folder) || g.casingOf(dir, name) == folded {
		return ignoresCase(folder)
	}
	return nil
}

// checkCase fails if a folder between a tree of the reach and a path ignores case.
func (g *Gate) checkCase(name string) error {
	dir := path.Dir(name)
	if _, known := g.exact.known.Load(dir); known || dir == name || g.zoneOf(dir) != reach {
		return nil
	}
	if err := g.checkCase(dir); err != nil {
		return err
	}
	switch g.casingOf(dir, path.Base(name)) {
	case folded:
		return ignoresCase(g.Spell(dir))
	case exact:
		if g.exact.count.Add(1)%maxExact == 0 {
			g.exact.known.Clear()
		}
		g.exact.known.Store(dir, true)
	}
	return nil
}

// casingOf tries other spellings, which works on every file system. name may be an entry of the folder.
func (g *Gate) casingOf(dir, name string) casing {
	if g.casingOfEntry(dir, name) == exact {
		return exact
	}
	if g.hasFoldFlag(dir) {
		return folded
	}
	fd, err := g.openDecided(dir, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return unknown
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer func() { _ = folder.Close() }()
	found := unknown
	names, _ := folder.Readdirnames(sampleSize) // with none, nothing is known
	for _, name := range names {
		switch c := g.casingOfEntry(dir, name); {
		case c == exact, c == folded && slices.Contains(names, swapCase(name)):
			return exact
		case c == folded:
			found = folded
		}
	}
	return found
}

func (g *Gate) hasFoldFlag(dir string) bool {
	var flags uint32
	return g.onOpen(dir, unix.O_RDONLY|unix.O_DIRECTORY, func(fd int) (err error) {
		flags, err = unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		return err
	}) == nil && flags&caseFoldFlag != 0
}

// casingOfEntry says folded also where both spellings are entries.
func (g *Gate) casingOfEntry(dir, name string) casing {
	swapped := swapCase(name)
	if swapped == name {
		return unknown
	}
	switch other := g.look(Join(dir, swapped)); {
	case !g.look(Join(dir, name)).exists():
	case other.exists():
		return folded
	case errors.Is(other.absent, unix.ENOENT) && !g.look(other.path).exists(): // or name was made just now
		return exact
	}
	return unknown
}

// swapCase keeps to ASCII, which every such file system folds.
func swapCase(name string) string {
	swapped := []byte(name)
	for i, c := range swapped {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' {
			swapped[i] ^= 0x20
		}
	}
	return string(swapped)
}
