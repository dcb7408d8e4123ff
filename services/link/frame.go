package link

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"
)

// SendBytes writes one frame with any body. The files stay open, and the caller's.
func (c *Conn) SendBytes(body []byte, files ...*os.File) error {
	if len(body) > MaxBytes || len(files) > MaxFiles {
		return errTooLarge
	}
	rights, err := rightsOf(files)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(files)
	frame := AppendFrame(make([]byte, 0, 4+len(body)), body)
	c.sending.Lock()
	defer c.sending.Unlock()
	n, _, err := c.WriteMsgUnix(frame, rights, nil)
	if err == nil && n < len(frame) {
		_, err = c.Write(frame[n:])
	}
	return err
}

// AppendFrame appends a frame that has no descriptors, for one write of several.
func AppendFrame(frames, body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(frames, uint32(len(body))), body...)
}

// ReceiveBytes reads one frame's body. The caller closes the files. The error
// is io.EOF when the other end has closed between frames.
func (c *Conn) ReceiveBytes() ([]byte, []*os.File, error) {
	var header [4]byte
	control := make([]byte, syscall.CmsgSpace(4*MaxFiles))
	n, controlLen, flags, _, err := c.ReadMsgUnix(header[:], control)
	if errors.Is(err, io.EOF) {
		return nil, nil, io.EOF
	} else if err != nil {
		return nil, nil, err
	}
	files := filesOf(control[:controlLen])
	body, err := ReadBytes(io.MultiReader(bytes.NewReader(header[:n]), c), nil)
	if err == nil && flags&syscall.MSG_CTRUNC != 0 {
		err = ErrLostFiles
	}
	if err != nil {
		CloseAll(files)
		return nil, nil, err
	}
	return body, files, nil
}

// ErrLostFiles is the error of a frame whose descriptors found no room. The next frame can still be read.
var ErrLostFiles = errors.New("descriptors were lost on the way: too many open files")

var errTooLarge = fmt.Errorf("a message is over the limit of %d MiB and %d descriptors", MaxBytes>>20, MaxFiles)

// ReadBytes is ReceiveBytes for a frame with no descriptors, on any stream. It
// uses the buffer if that is large enough.
func ReadBytes(stream io.Reader, buffer []byte) ([]byte, error) {
	var length uint32
	if err := binary.Read(stream, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > MaxBytes {
		return nil, errTooLarge
	}
	body := slices.Grow(buffer[:0], int(length))[:length]
	if _, err := io.ReadFull(stream, body); err == io.EOF {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return body, nil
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
