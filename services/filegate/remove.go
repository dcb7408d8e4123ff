package filegate

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// Remove unlinks anything but a directory.
func (g *Gate) Remove(name string) error { return g.change(g.unlinking(), name) }

// RemoveEach is Remove of many names, in one request.
func (g *Gate) RemoveEach(names []string) []error { return g.unlinking().failures(g, names) }

func (g *Gate) unlinking() batch[none] {
	return g.changing("remove", removeFile, entry, func(dir int, base string, _ int) error { return unix.Unlinkat(dir, base, 0) })
}

// Rmdir removes an empty directory.
func (g *Gate) Rmdir(name string) error {
	return g.change(g.changing("rmdir", removeDir, entry, func(dir int, base string, _ int) error {
		return unix.Unlinkat(dir, base, unix.AT_REMOVEDIR)
	}), name)
}

// RemoveAll removes a file or a tree, decided whole: one refusal and nothing is deleted. A missing name
// is an error (fs.ErrNotExist). visit, if not nil, hears of each entry removed, children first.
func (g *Gate) RemoveAll(name string, visit func(name string, isDir bool)) error {
	return g.RemoveTrees([]string{name}, visit)[0]
}

// doomed is an entry that RemoveTrees has asked to delete.
type doomed struct {
	tree int // index of the name
	node
	question int
}

// RemoveTrees is RemoveAll of several names, decided as one whole. It gives an error for each name: the
// first in its tree, or for all of them the one refusal.
func (g *Gate) RemoveTrees(names []string, visit func(name string, isDir bool)) []error {
	errs, roots := make([]error, len(names)), make([]*place, len(names))
	failAll := func(err error) []error {
		for i, name := range names {
			errs[i] = pathError("remove", name, err)
		}
		return errs
	}
	var entries []doomed
	var questions []question
	for i, name := range names {
		roots[i] = g.resolve(name, entry)
		nodes, err := g.survey(roots[i], maxTree-len(entries))
		if err != nil {
			return failAll(err)
		}
		start := len(entries)
		for _, n := range nodes {
			entries = append(entries, doomed{i, n, len(questions)})
			questions = append(questions, removal(n.kind).ofPath(roots[i].path+n.suffix))
			if n.full {
				questions = append(questions, enumerate.ofPath(roots[i].path+n.suffix))
			}
		}
		childrenFirst(entries[start:])
	}

	var removed []doomed
	err := g.doWhole(completed, questions, func(outcomes []error) {
		folder := heldFolder{gate: g}
		defer folder.close()
		for _, e := range entries {
			err := roots[e.tree].missing()
			if err == nil {
				err = folder.unlink(questions[e.question].path, e.node)
			}
			outcomes[e.question] = err
			switch {
			case err == nil && visit != nil:
				removed = append(removed, e)
			case err != nil && errs[e.tree] == nil && (e.suffix == "" || !errors.Is(err, unix.ENOENT)):
				errs[e.tree] = pathError("remove", e.name(names), err)
			}
		}
	})
	if err != nil {
		return failAll(err)
	}
	for _, e := range removed {
		visit(e.name(names), e.kind.IsDir())
	}
	return errs
}

func (e doomed) name(names []string) string {
	if e.suffix == "" {
		return names[e.tree]
	}
	return strings.TrimRight(names[e.tree], "/") + e.suffix
}

// childrenFirst moves each directory of a survey behind its entries.
func childrenFirst(entries []doomed) {
	var open []doomed
	ordered := entries[:0]
	closeUntil := func(suffix string) {
		for len(open) > 0 && !strings.HasPrefix(suffix, open[len(open)-1].suffix+"/") {
			ordered, open = append(ordered, open[len(open)-1]), open[:len(open)-1]
		}
	}
	for _, e := range entries {
		closeUntil(e.suffix)
		open = append(open, e)
	}
	closeUntil("")
}

func (h *heldFolder) unlink(clean string, n node) error {
	if err := h.gate.ctx.Err(); err != nil {
		return err
	}
	dir, base, err := h.parentOf(clean)
	if err != nil {
		return err
	}
	if !n.kind.IsDir() {
		return unix.Unlinkat(dir, base, 0)
	}
	if err = unix.Unlinkat(dir, base, unix.AT_REMOVEDIR); err != nil && n.unlisted != nil {
		return n.unlisted
	}
	return err
}
