package filegate

import (
	"io"
	"io/fs"
	"os"
	"testing"
)

// SetMaxTree lowers the limit on a tree for one test.
func SetMaxTree(t *testing.T, limit int) {
	previous := maxTree
	maxTree = limit
	t.Cleanup(func() { maxTree = previous })
}

// ReadFile reads a whole file.
func (g *Gate) ReadFile(name string) ([]byte, error) {
	file, err := g.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(file)
}

// WriteFile replaces a file's content, or creates it.
func (g *Gate) WriteFile(name string, data []byte, perm fs.FileMode) error {
	file, err := g.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if closing := file.Close(); err == nil {
		return closing
	}
	return err
}

// Create opens a file for writing only, emptied or new.
func (g *Gate) Create(name string) (*os.File, error) {
	return g.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
}
