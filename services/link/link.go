// Package link carries messages with descriptors over a Unix stream socket.
//
// A frame is a 4-byte big-endian length and that many bytes of JSON; its
// descriptors ride on its first byte. Receive reads no further than its frame,
// so raw bytes may follow one.
package link

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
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

// Send writes one frame. The files stay open, and the caller's.
func (c *Conn) Send(message any, files ...*os.File) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(body) > MaxBytes || len(files) > MaxFiles {
		return errTooLarge
	}
	rights, err := rightsOf(files)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(files)
	frame := append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body))), body...)
	c.sending.Lock()
	defer c.sending.Unlock()
	n, _, err := c.WriteMsgUnix(frame, rights, nil)
	if err == nil && n < len(frame) {
		_, err = c.Write(frame[n:])
	}
	return err
}

// Receive reads one frame into message. The caller closes the files. The error
// is io.EOF when the other end has closed between frames.
func (c *Conn) Receive(message any) ([]*os.File, error) {
	var header [4]byte
	control := make([]byte, syscall.CmsgSpace(4*MaxFiles))
	n, controlLen, flags, _, err := c.ReadMsgUnix(header[:], control)
	if errors.Is(err, io.EOF) {
		return nil, io.EOF
	} else if err != nil {
		return nil, err
	}
	files := filesOf(control[:controlLen])
	if flags&syscall.MSG_CTRUNC != 0 {
		err = errors.New("descriptors were lost on the way: too many are open")
	} else {
		err = Read(io.MultiReader(bytes.NewReader(header[:n]), c), message)
	}
	if err != nil {
		CloseAll(files)
		return nil, err
	}
	return files, nil
}

var errTooLarge = fmt.Errorf("a message is over the limit of %d MiB and %d descriptors", MaxBytes>>20, MaxFiles)

// Read reads a frame that has no descriptors from a stream.
func Read(stream io.Reader, message any) error {
	var length uint32
	if err := binary.Read(stream, binary.BigEndian, &length); err != nil {
		return err
	}
	if length > MaxBytes {
		return errTooLarge
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(stream, body); err != nil {
		return err
	}
	return json.Unmarshal(body, message)
}

// CloseAll closes received files.
func CloseAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// rightsOf avoids File.Fd, which would switch a shared file to blocking mode.
func rightsOf(files []*os.File) ([]byte, error) {
	if len(files) == 0 {
		return nil, nil
	}
	fds := make([]int, len(files))
	for i, file := range files {
		raw, err := file.SyscallConn()
		if err != nil {
			return nil, err
		}
		if err := raw.Control(func(fd uintptr) { fds[i] = int(fd) }); err != nil {
			return nil, err
		}
	}
	return syscall.UnixRights(fds...), nil
}

func filesOf(control []byte) []*os.File {
	var files []*os.File
	messages, _ := syscall.ParseSocketControlMessage(control) // the kernel wrote it
	for i := range messages {
		fds, _ := syscall.ParseUnixRights(&messages[i]) // other kinds hold no descriptors
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return files
}
