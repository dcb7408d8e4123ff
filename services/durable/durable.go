// Package durable replaces a small private file so that a crash leaves the old content or the new.
package durable

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace writes a file with mode 0600, and returns once it is on the disk.
func Replace(path string, data []byte) error { return write(path, data, os.Rename) }

// Create is Replace for a file that must not exist yet.
func Create(path string, data []byte) error { return write(path, data, os.Link) }

func write(path string, data []byte, name func(from, to string) error) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err = errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	if err = name(temporary.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
