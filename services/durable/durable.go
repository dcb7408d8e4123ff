// Package durable replaces a small private file so that a crash leaves the old content or the new.
package durable

import (
	"errors"
	"os"
	"path/filepath"
)

// Pending ends the name under which Replace first writes a file. It is fixed, so that a box can be kept from it.
const Pending = ".new"

// Replace writes a file with mode 0600, and returns once it is on the disk. One caller at a time may replace it.
func Replace(path string, data []byte) error {
	_ = os.Remove(path + Pending) // a crash may have left one
	temporary, err := os.OpenFile(path+Pending, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return write(temporary, path, data, os.Rename)
}

// Create is Replace for a file that must not exist yet. Of several callers at once, one succeeds.
func Create(path string, data []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	return write(temporary, path, data, os.Link)
}

func write(temporary *os.File, path string, data []byte, name func(from, to string) error) error {
	defer os.Remove(temporary.Name())
	_, err := temporary.Write(data)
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
