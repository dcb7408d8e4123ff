// Package control is how the operator finds a running box and connects to it. The sockets are in the
// box's directory, which only the operator can enter and no sandbox is given.
package control

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"boxwood/bus"
)

// maxSocketPath is below the limit of both Linux and macOS.
const maxSocketPath = 100

// Socket is where a connection speaks as id: bus.Operator or bus.Tap.
func Socket(boxDir string, id bus.Identity) string {
	return filepath.Join(boxDir, "run", string(id)+".sock")
}

// byShortName gives use a name for a socket's path that fits in a socket address.
func byShortName[T any](path string, use func(*net.UnixAddr) (T, error)) (result T, err error) {
	if len(path) > maxSocketPath {
		link := "/tmp/box-" + rand.Text()
		if err := os.Symlink(filepath.Dir(path), link); err != nil {
			return result, fmt.Errorf("%s is too long for a socket (%w); set a shorter box_dir", path, err)
		}
		defer os.Remove(link)
		path = filepath.Join(link, filepath.Base(path))
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}

// Listen binds a socket at a path of any length, in place of one that an earlier run left.
func Listen(path string) (*net.UnixListener, error) {
	_ = os.Remove(path) // binding reports what matters
	listener, err := byShortName(path, func(address *net.UnixAddr) (*net.UnixListener, error) { return net.ListenUnix("unix", address) })
	if err == nil {
		listener.SetUnlinkOnClose(false)
	}
	return listener, err
}

// ErrNotRunning is the error of dialling a box that is not running.
var ErrNotRunning = errors.New("the box is not running; start it with `box run`")

// Dial opens a socket to a box's bus.
func Dial(boxDir string, id bus.Identity) (*net.UnixConn, error) {
	conn, err := byShortName(Socket(boxDir, id), func(address *net.UnixAddr) (*net.UnixConn, error) { return net.DialUnix("unix", nil, address) })
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		err = ErrNotRunning
	}
	return conn, err
}

// Connect joins a box's bus as the operator.
func Connect(boxDir string) (*bus.Conn, error) {
	conn, err := Dial(boxDir, bus.Operator)
	if err != nil {
		return nil, err
	}
	return bus.Connect(conn, bus.Operator)
}

// LockFile, in a box's directory, is locked while the box runs.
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
