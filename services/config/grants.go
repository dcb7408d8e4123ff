package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"boxwood/services/sandbox"
)

// grantSite is a grant and where the file wrote it.
type grantSite struct {
	table *table
	list  string
	entry string
	Grant
}

func (g grantSite) writable() bool { return g.list == "write" || g.list == "write_file" }

// checkGrants makes the checks that need every process's lists.
func checkGrants(l *loader) {
	c := l.config
	changeable := map[string]bool{c.Workspace: true, c.DataDir: true}
	for _, g := range l.grants {
		if g.list == "write" || g.list == "mediated" {
			changeable[g.Path] = true
		}
	}
	onPath := sync.OnceValue(l.searchPathHolders)
	for _, g := range l.grants {
		refuse := func(format string, args ...any) {
			g.table.failEntry(g.list, g.entry, "%q "+format, append([]any{g.entry}, args...)...)
		}
		switch tree := plantedIn(g.Grant, changeable); {
		case g.list == "deny":
		case sandbox.Within(g.Path, c.BoxDir):
			refuse("is in box_dir, which no grant reaches; remove it")
		case g.Path == c.File || g.Path == c.Policy:
			refuse("is one of the box's two config files, which no grant reaches; remove it")
		case tree != "":
			refuse("leads out of %q by a link, which the box could have made; if you mean %q, write that", tree, g.Path)
		case g.writable() && onPath()[g.Path] != "":
			refuse("would let the box plant programs in %q, which is on your PATH; grant less, or take that folder off PATH (for a virtual environment, `deactivate`)", onPath()[g.Path])
		}
	}
}

// plantedIn returns the tree, of those that the box can change, which a grant enters and then leaves by
// a link. Following such a link would let one run choose the next run's grants.
func plantedIn(g Grant, changeable map[string]bool) string {
	if g.Path == g.Written {
		return ""
	}
	for dir := range ancestors(g.Written) {
		if tree := resolve(dir); changeable[tree] && !sandbox.Within(g.Path, tree) {
			return tree
		}
	}
	return ""
}

// searchPathHolders maps each folder at or above one on the operator's PATH to that one.
func (l *loader) searchPathHolders() map[string]string {
	holders := map[string]string{}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			real := l.links.resolve(dir)
			holders[real] = dir
			for above := range ancestors(real) {
				holders[above] = dir
			}
		}
	}
	return holders
}

// Shows reports whether a process may read path though it is one of the two config files. Only a tool
// may, whose read list names the project's .box folder: git cannot work in a tree whose tracked files it
// cannot read, and it has their content in its history anyway.
func (c *Config) Shows(process *Process, path string) bool {
	folder := filepath.Dir(path)
	return (path == c.File || path == c.Policy) && filepath.Base(folder) == ProjectDir && strings.HasPrefix(process.Caller, "tool.") &&
		slices.ContainsFunc(process.Filesystem.Read, func(grant Grant) bool { return grant.Path == folder })
}
