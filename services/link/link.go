// Package link carries messages with descriptors over a Unix stream socket.
//
// A frame is a 4-byte big-endian length and that many bytes, as a rule JSON; its
// descriptors ride on its first byte. Receive reads no further than its frame,
// so raw bytes may follow one.
package link

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// The limits of one frame.
const (
	MaxBytes = 16 << 20
	MaxFiles = 64
)

// A Conn is one end of a link. Any goroutine may Send; one at a time may Receive.
type Conn struct {
	*net.UnixConn
	sending sync.Mutex
}

// Dial connects to the socket at path.
func Dial(path string) (*Conn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	return &Conn{UnixConn: conn}, nil
}

// FromFile turns a socket into a Conn, and closes file.
func FromFile(file *os.File) (*Conn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	unix, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("the descriptor is not a Unix socket")
	}
	return &Conn{UnixConn: unix}, nil
}

// Pair returns a Conn and its far end, which is to be passed to another process.
func Pair() (*Conn, *os.File, error) {
	syscall.ForkLock.RLock() // macOS cannot set close-on-exec atomically
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	far := os.NewFile(uintptr(fds[1]), "link")
	near, err := FromFile(os.NewFile(uintptr(fds[0]), "link"))
	if err != nil {
		far.Close()
		return nil, nil, err
	}
	return near, far, nil
}

// Send writes a message as JSON. The files stay open, and the caller's.
func (c *Conn) Send(message any, files ...*os.File) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.SendBytes(body, files...)
}

// Receive reads one frame into message. The caller closes the files. The error
// is io.EOF when the other end has closed between frames.
func (c *Conn) Receive(message any) ([]*os.File, error) {
	body, files, err := c.ReceiveBytes()
	if err == nil {
		err = json.Unmarshal(body, message)
	}
	if err != nil {
		CloseAll(files)
		return nil, err
	}
	return files, nil
}

// Read is Receive for a frame with no descriptors, on any stream.
func Read(stream io.Reader, message any) error {
	body, err := ReadBytes(stream, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, message)
}
