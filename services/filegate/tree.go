package filegate

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

// maxTree bounds the entries of an operation that is decided whole.
var maxTree = 1_000_000

// node is one entry of a tree, whose nodes are listed parents first.
type node struct {
	suffix string // what follows the root's path: empty, or a slash and more
	kind   fs.FileMode
	// unlisted is why a directory's entries are unknown.
	unlisted error
	full     bool
}

// survey lists a tree so that each entry can be asked about. Nothing of it reaches the caller before the
// verdicts. It stops at a floor, whose refusal ends the operation anyway.
func (g *Gate) survey(root *place, budget int) ([]node, error) {
	nodes := []node{{}}
	if root.exists() {
		nodes[0].kind = FileMode(modeOf(&root.stat)).Type()
	}
	if root.missing() != nil {
		return nodes, nil
	}
	var descend func(parent int) error
	descend = func(parent int) error {
		suffix := nodes[parent].suffix
		if !nodes[parent].kind.IsDir() || g.refusal(enumerate.ofPath(root.path+suffix)) != "" {
			return nil
		}
		if err := g.ctx.Err(); err != nil {
			return err
		}
		entries, err := g.entries(root.path + suffix)
		nodes[parent].unlisted, nodes[parent].full = err, len(entries) > 0
		for _, entry := range entries {
			if len(nodes) >= budget {
				return fmt.Errorf("more than %d entries cannot be decided at once; take the tree in parts: %w", maxTree, unix.E2BIG)
			}
			nodes = append(nodes, node{suffix: suffix + "/" + entry.Name, kind: entry.Type})
			if err := descend(len(nodes) - 1); err != nil {
				return err
			}
		}
		return nil
	}
	err := descend(0)
	return nodes, err
}

// removal is the operation that deletes an entry of this kind.
func removal(kind fs.FileMode) *operation {
	if kind.IsDir() {
		return removeDir
	}
	return removeFile
}

// reading is the operation that reads all there is to an entry of this kind.
func reading(kind fs.FileMode) *operation {
	switch kind {
	case fs.ModeDir:
		return enumerate
	case fs.ModeSymlink:
		return readLink
	}
	return readContent
}
