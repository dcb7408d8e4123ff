// Package cpython finds the host's Python without running anything, since a program on the PATH may be
// one that the agent wrote.
package cpython

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/sandbox"
)

const oldestMinor = 9

// Installation is one CPython.
type Installation struct {
	// Program is the interpreter, with its links followed.
	Program string
	// Libraries are the folders that it loads modules and shared libraries from. Some may be absent.
	Libraries []string
	// UserSite is where `pip install --user` has put packages, or empty.
	UserSite string
}

// SystemData are public files that the standard library reads.
var SystemData = []string{
	"/usr/share/zoneinfo", "/usr/share/locale", "/usr/share/locale-langpack", "/usr/share/terminfo", "/usr/lib/locale", "/etc/mime.types",
	"/etc/os-release", "/usr/lib/os-release", "/etc/hosts", "/etc/nsswitch.conf", "/etc/services", "/etc/protocols",
}

var usualFolders = []string{
	"/usr/local/bin", "/usr/bin", "/opt/homebrew/bin", "/Library/Developer/CommandLineTools/usr/bin",
	"/Applications/Xcode.app/Contents/Developer/usr/bin",
}

// Find returns the first real interpreter on a PATH, or else in the usual places. It passes over launcher
// scripts, such as pyenv's, and whatever lies in the excluded trees.
func Find(path, home string, excluded []string) (*Installation, error) {
	managed, _ := filepath.Glob(filepath.Join(home, ".pyenv/versions/*/bin")) // a home that is no pattern has none
	slices.Reverse(managed)
	for _, folder := range slices.Concat(filepath.SplitList(path), usualFolders, managed) {
		program, err := filepath.EvalSymlinks(filepath.Join(folder, "python3"))
		if err != nil || !filepath.IsAbs(folder) || slices.ContainsFunc(excluded, func(tree string) bool {
			return sandbox.Within(folder, tree) || sandbox.Within(program, tree)
		}) {
			continue
		}
		if python := describe(program, home); python != nil && !python.holdsAny(excluded) {
			return python, nil
		}
	}
	return nil, errors.New("this machine has no CPython 3.9 or later; install one, or put it on the PATH, and start the box again")
}

// describe recognises an interpreter by the standard library beside it, as the interpreter itself does.
func describe(program, home string) *Installation {
	prefix, name := filepath.Dir(filepath.Dir(program)), filepath.Base(program)
	version := strings.TrimPrefix(name, "python")
	minor, err := strconv.Atoi(strings.TrimRight(strings.TrimPrefix(version, "3."), "t"))
	if err != nil || minor < oldestMinor || !exists(prefix, "lib", name, "os.py") && !exists(prefix, "lib64", name, "os.py") {
		return nil
	}
	python := &Installation{Program: program}
	switch cellar, _, brewed := strings.Cut(prefix, "/Cellar/"); {
	case prefix == "/usr":
		python.Libraries = []string{
			"/usr/lib/" + name, "/usr/lib64/" + name, "/usr/lib/python3", "/usr/local/lib/" + name, "/usr/local/lib64/" + name, "/etc/" + name,
		}
	case brewed:
		python.Libraries = []string{cellar + "/Cellar", cellar + "/opt", cellar + "/lib"}
	case strings.Contains(prefix, ".framework/"):
		python.Libraries = []string{prefix}
	default:
		python.Libraries = []string{prefix + "/lib", prefix + "/lib64"}
	}
	for _, site := range []string{".local/lib/" + name + "/site-packages", "Library/Python/" + version + "/lib/python/site-packages"} {
		if exists(home, site) {
			python.UserSite = filepath.Join(home, site)
		}
	}
	return python
}

func (i *Installation) holdsAny(trees []string) bool {
	return slices.ContainsFunc(i.Libraries, func(library string) bool {
		return slices.ContainsFunc(trees, func(tree string) bool { return sandbox.Within(tree, library) })
	})
}

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
