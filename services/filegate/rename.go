package filegate

import (
	"errors"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// Rename asks, of the source and of every entry beneath it, a read of all it holds and a move, and a move
// of its new name; and a delete of what it replaces. It fails with syscall.EXDEV across file systems, as
// between /tmp and the workspace.
func (g *Gate) Rename(from, to string) error { return g.rename(from, to, true) }

// RenameNoReplace is Rename that fails with EEXIST if something has the new name.
func (g *Gate) RenameNoReplace(from, to string) error { return g.rename(from, to, false) }

func (g *Gate) rename(from, to string, replace bool) error {
	return settle("rename", from, func() error {
		source, target := g.resolve(from, entry), g.resolve(to, entry)
		if foldsCase && source.path == target.path {
			target = g.recased(target, to)
		}
		nodes, err := g.survey(source, maxTree)
		if err != nil {
			return err
		}
		questions := make([]question, 0, 3*len(nodes)+1)
		for _, n := range nodes {
			old := source.path + n.suffix
			questions = append(questions, reading(n.kind).ofPath(old), move.ofPath(old), move.ofPath(target.path+n.suffix))
		}
		replaces := replace && target.exists()
		if replaces && target.path != source.path {
			questions = append(questions, removal(FileMode(modeOf(&target.stat))).of(target))
		}
		if content, ok := g.retracking(source, target); ok && replace {
			for i := range questions {
				questions[i].tracking = true
			}
			return g.do(completed, func() error { return g.install(content, source, target) }, questions...)
		}
		return g.do(completed, func() error {
			if err := g.movable(source, target, nodes); err != nil {
				return err
			}
			return g.moveEntry(source, target, replaces)
		}, questions...)
	})
}

// movable fails unless the tree that would move is the one that was asked about.
func (g *Gate) movable(source, target *place, asked []node) error {
	switch {
	case source.missing() != nil:
		return source.missing()
	case target.fault != nil:
		return target.fault
	case target.slash && !source.isDir():
		return unix.ENOTDIR
	}
	for _, n := range asked {
		if n.unlisted != nil {
			return n.unlisted
		}
	}
	now, err := g.survey(source, maxTree)
	if err == nil && !slices.Equal(now, asked) {
		return errChanged
	}
	return err
}

func (g *Gate) moveEntry(source, target *place, replace bool) error {
	return g.onEntry(source, func(fromDir int, from string) error {
		return g.inParent(target.path, func(toDir int, to string) error {
			if replace || target.recased {
				return unix.Renameat(fromDir, from, toDir, to)
			}
			err := renameNoReplace(fromDir, from, toDir, to)
			if errors.Is(err, unix.EEXIST) && !target.exists() {
				return errChanged
			}
			return err
		})
	})
}

// recased is the target of a rename that changes only the case of a name.
func (g *Gate) recased(target *place, typed string) *place {
	name := path.Join(path.Dir(target.path), path.Base(typed))
	if name == target.path || target.fault != nil {
		return target
	}
	return &place{path: name, absent: unix.ENOENT, recased: true}
}

// Link gives a file a second name. Either name then reads and changes it, so Link asks a read and a write
// of the source, and a write of the new name.
func (g *Gate) Link(from, to string) error {
	return settle("link", to, func() error {
		source, target := g.resolve(from, noFollow), g.resolve(to, entry)
		read, write := readContent, writeContent
		if source.isLink() {
			read, write = readLink, symlink
		}
		return g.do(completed, func() error {
			return g.onEntry(source, func(fromDir int, from string) error {
				return g.onVacancy(target, false, func(toDir int, to string) error {
					return unix.Linkat(fromDir, from, toDir, to, 0)
				})
			})
		}, read.of(source), write.of(source), write.of(target))
	})
}
