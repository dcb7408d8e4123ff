package daemons

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/control"
	"boxwood/services/config"
	"boxwood/services/filegate"
	"boxwood/services/filegate/floors"
	"boxwood/services/sandbox"
)

// operatorUmask is read before any goroutine can create a file, since reading it means setting it.
var operatorUmask = func() fs.FileMode {
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return fs.FileMode(mask)
}()

// gateSettings gives the interpreters' reach and floors.
func gateSettings(b *Box) filegate.Settings {
	return filegate.Settings{
		Home: b.Config.Home, Reach: reach(b.Config), Scratch: b.Scratch, Floors: floorsOf(b, &b.Config.Agent),
		BoxMarker: control.LockFile, Umask: operatorUmask,
	}
}

// gateProfile is the sandbox of a daemon that serves the interpreters' files. The gate keeps every floor;
// the masks keep the folders among them from a daemon that has gone wrong.
func gateProfile(b *Box) sandbox.Profile {
	return sandbox.Profile{
		Grants:  sandbox.IfPresent(sandbox.Read|sandbox.Write, reach(b.Config)...),
		Masks:   masksOf(floorsOf(b, &b.Config.Agent), b.Config.Home),
		Scratch: sandbox.SharedScratch,
		Proc:    filegate.NeedsProc(),
	}
}

func masksOf(all []filegate.Floor, home string) []sandbox.Mask {
	var masks []sandbox.Mask
	for _, floor := range all {
		if !floor.Readable && len(floor.Lifts) == 0 && floor.Path == followed(floor.Path, home) {
			masks = append(masks, sandbox.Mask{Path: floor.Path, Optional: true})
		}
	}
	return masks
}

// projectTrees are the workspace and the mediated trees.
func projectTrees(c *config.Config) []string {
	trees := []string{c.Workspace}
	for _, process := range c.Processes() {
		for _, tree := range process.Filesystem.Mediated {
			trees = append(trees, tree.Path)
		}
	}
	slices.Sort(trees)
	return slices.Compact(trees)
}

// checkCase stops a box at its start, rather than at each operation.
func checkCase(c *config.Config) error {
	for _, tree := range projectTrees(c) {
		if err := filegate.CheckCase(tree); err != nil {
			return err
		}
	}
	return nil
}

// reach is the two homes, the workspace, and the trees that belong with it.
func reach(c *config.Config) []string {
	trees := append(projectTrees(c), c.Home, followed(c.Agent.Env["HOME"], c.Home), c.DataDir)
	slices.Sort(trees)
	var outermost []string
	for _, tree := range trees {
		covered := slices.ContainsFunc(outermost, func(outer string) bool { return sandbox.Within(tree, outer) })
		// A service account's home may be the root directory.
		if !covered && filepath.IsAbs(tree) && tree != "/" {
			outermost = append(outermost, tree)
		}
	}
	return outermost
}

// floorsOf lists what no permit reaches for a process. Its own lists lift what they name.
func floorsOf(b *Box, process *config.Process) []filegate.Floor {
	c := b.Config
	var all []filegate.Floor
	add := func(floor filegate.Floor, liftable bool, paths ...string) {
		for _, path := range paths {
			if path == "" {
				continue
			}
			spellings, exists := spellingsOf(path, c.Home)
			var stat unix.Stat_t
			if floor.Dev, floor.Ino = 0, 0; exists && unix.Stat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
				floor.Dev, floor.Ino = uint64(stat.Dev), stat.Ino //nolint:unconvert // Dev is narrower on macOS
			}
			if liftable {
				floor.Lifts = liftsOf(process, spellings[len(spellings)-1])
			}
			for _, floor.Path = range spellings {
				all = append(all, floor)
			}
		}
	}
	inHome := func(names []string) []string {
		var paths []string
		for _, name := range names {
			path := filepath.Join(c.Home, name)
			paths = append(append(paths, path), linkedFiles(path)...)
		}
		return paths
	}
	add(filegate.Floor{Why: "The path holds the state of a box."}, false, c.BoxDir)
	add(filegate.Floor{Why: "The path holds the state of a box."}, true, c.StateRoot, filepath.Dir(c.DataDir))
	add(filegate.Floor{Why: "The path configures this box."}, false, c.File, c.Policy)
	add(filegate.Floor{Why: "The path holds one of this box's secrets."}, false, c.SecretFiles()...)
	add(filegate.Floor{Why: "The path holds the key that signs this box's records."}, false, c.History.SigningKey)
	add(filegate.Floor{Readable: true, Why: "The path holds this box's records."}, false, c.RecordFiles()...)
	add(filegate.Floor{Readable: true, Why: "The launcher runs this file, outside the box, to get a secret."}, false, c.SecretPrograms()...)
	add(filegate.Floor{Why: "The path holds credentials; only a box.toml entry that names it opens it."},
		true, inHome(floors.Credentials)...)
	add(filegate.Floor{Readable: true, Why: "The operator's session runs this file; only a box.toml entry that names it allows a change."},
		true, inHome(floors.Startup)...)
	add(filegate.Floor{Readable: true, Why: "The path holds Boxwood's own programs."}, true, b.Binaries)
	return all
}

// linkedFiles gives the files that a folder's links lead to, as when dotfiles are kept in a repository.
func linkedFiles(folder string) []string {
	var files []string
	entries, _ := os.ReadDir(folder) // most floors are absent, or are files
	for _, entry := range entries {
		if link := filepath.Join(folder, entry.Name()); entry.Type() == fs.ModeSymlink {
			if info, err := os.Stat(link); err == nil && info.Mode().IsRegular() {
				files = append(files, followed(link, "/"))
			}
		}
	}
	return files
}

func liftsOf(process *config.Process, floor string) []filegate.Lift {
	var lifts []filegate.Lift
	lists := process.Filesystem
	lift := func(write bool, grants ...[]config.Grant) {
		for _, grant := range slices.Concat(grants...) {
			if sandbox.Within(grant.Path, floor) {
				lifts = append(lifts, filegate.Lift{Path: grant.Path, Write: write})
			}
		}
	}
	lift(false, lists.Read, lists.ReadFile, lists.Mediated)
	lift(true, lists.Write, lists.WriteFile, lists.Mediated)
	return lifts
}

// maxLinks is the kernel's limit on the links in one path.
const maxLinks = 40

// spellingsOf gives a path, and what it becomes as each link in it is followed. Replacing any of those
// links would redirect the path, so each spelling is a floor. The last has no link, and need not exist.
// plain is a folder that is known to have none.
func spellingsOf(path, plain string) (spellings []string, exists bool) {
	spellings, start := []string{path}, 1
	if strings.HasPrefix(path, plain+"/") {
		start += len(plain)
	}
	for end := start; end <= len(path) && len(spellings) <= maxLinks; end++ {
		if end < len(path) && path[end] != '/' {
			continue
		}
		target, err := os.Readlink(path[:end])
		if errors.Is(err, fs.ErrNotExist) {
			return spellings, false
		} else if err != nil {
			continue
		}
		if !strings.HasPrefix(target, "/") {
			target = filepath.Join(filepath.Dir(path[:end]), target)
		}
		path, end = filepath.Join(target, path[end:]), 0
		spellings = append(spellings, path)
	}
	return spellings, true
}

func followed(path, plain string) string {
	spellings, _ := spellingsOf(filepath.Clean(path), plain)
	return spellings[len(spellings)-1]
}
