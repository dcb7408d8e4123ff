// Package control is how the operator finds a running box and connects to it. The sockets are in the
// box's directory, which only the operator can enter and no sandbox is given.
package control

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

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
	// The greeting shows that the launcher is there to answer.
	if !speaks(conn) {
		conn.Close()
		return nil, ErrSilent
	}
	return bus.Connect(conn, bus.Operator)
}

func speaks(conn *net.UnixConn) bool {
	raw, err := conn.SyscallConn()
	if err != nil || conn.SetReadDeadline(time.Now().Add(bus.Patience/2)) != nil {
		return false
	}
	err = raw.Read(func(fd uintptr) bool {
		_, _, err := unix.Recvfrom(int(fd), make([]byte, 1), unix.MSG_PEEK)
		return err != unix.EAGAIN
	})
	return err == nil && conn.SetReadDeadline(time.Time{}) == nil
}

// ErrSilent is the error of a box whose launcher does not answer.
var ErrSilent = errors.New("the box does not answer; if it is suspended, resume it with `fg`, or end it with `box stop`")

// Launcher returns the process that runs a box. The kernel names it, so it need not answer.
func Launcher(boxDir string) (*os.Process, error) {
	conn, err := Dial(boxDir, bus.Tap)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var pid int
	if failed := raw.Control(func(fd uintptr) { pid, err = peerPid(int(fd)) }); failed != nil || err != nil || pid <= 0 {
		return nil, errors.New("the box's launcher cannot be seen from here; stop it from where it was started")
	}
	return os.FindProcess(pid)
}
