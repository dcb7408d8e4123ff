package control

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// LockFile is locked while the box runs. It is named from the box's directory, which the file gate knows by it.
const LockFile = "private/box.lock"

// Claim makes a box's directory and locks it for one run, which lasts until the file is closed.
func Claim(boxDir string) (*os.File, error) {
	for _, folder := range []string{"", "bin", "run", "trust", "private"} {
		if err := os.Mkdir(filepath.Join(boxDir, folder), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, fmt.Errorf("%w; set box_dir to a folder that you can write", err)
		}
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(boxDir, &stat); err == nil && int(stat.Uid) != os.Geteuid() {
		return nil, fmt.Errorf("box_dir %s belongs to another user; name a folder of your own", boxDir)
	} else if stat.Mode&0o077 != 0 {
		if err := os.Chmod(boxDir, 0o700); err != nil {
			return nil, err
		}
	}
	lock, err := os.OpenFile(filepath.Join(boxDir, LockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		if err == syscall.EWOULDBLOCK {
			return nil, fmt.Errorf("a box is already running in %s; end it with `box stop`, or give this one another box_dir", boxDir)
		}
		return nil, fmt.Errorf("locking %s: %w; put box_dir on a local disk", boxDir, err)
	}
	return lock, nil
}

func register(stateRoot string) string { return filepath.Join(stateRoot, "known") }

// Remember adds a box to those that Known returns. A box runs even where the operator's state folder
// cannot be written, so it reports nothing.
func Remember(stateRoot, boxDir string) {
	entry := filepath.Join(register(stateRoot), fmt.Sprintf("%.8x", sha256.Sum256([]byte(boxDir))))
	if errors.Is(os.Symlink(boxDir, entry), os.ErrNotExist) && os.MkdirAll(register(stateRoot), 0o700) == nil {
		_ = os.Symlink(boxDir, entry)
	}
}

// Known returns the directory of every box that the operator has run, and forgets those that are gone.
func Known(stateRoot string) []string {
	entries, _ := os.ReadDir(register(stateRoot)) // there may be none yet
	var dirs []string
	for _, entry := range entries {
		link := filepath.Join(register(stateRoot), entry.Name())
		dir, _ := os.Readlink(link)
		if _, err := os.Lstat(filepath.Join(dir, LockFile)); err == nil {
			dirs = append(dirs, dir)
		} else if errors.Is(err, os.ErrNotExist) {
			_ = os.Remove(link)
		}
	}
	return dirs
}
