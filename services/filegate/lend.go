package filegate

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// Lend asks for all else that a program could do with the descriptor of a file opened with flag: change
// its mode, and open it again the other way through /proc. It fails if the name no longer leads to the file.
func (g *Gate) Lend(name string, flag int, open fs.FileInfo) error {
	p := g.resolve(name, follow)
	if !p.exists() || !SameFile(info{name, &p.stat}, open) {
		return pathError("lend", name, unix.ESTALE)
	}
	questions := []question{setPermissions.of(p)}
	switch flag & unix.O_ACCMODE {
	case unix.O_RDONLY:
		questions = append(questions, writeContent.of(p))
	case unix.O_WRONLY:
		questions = append(questions, readContent.of(p))
	}
	return g.do(issued, func() error { return nil }, questions...)
}
