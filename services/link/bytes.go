package link

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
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
	frame := append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body))), body...)
	c.sending.Lock()
	defer c.sending.Unlock()
	n, _, err := c.WriteMsgUnix(frame, rights, nil)
	if err == nil && n < len(frame) {
		_, err = c.Write(frame[n:])
	}
	return err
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
	var body []byte
	if flags&syscall.MSG_CTRUNC != 0 {
		err = errors.New("descriptors were lost on the way: too many are open")
	} else if _, err = io.ReadFull(c, header[n:]); err == nil {
		body, err = c.readBytes(binary.BigEndian.Uint32(header[:]))
	}
	if err != nil {
		CloseAll(files)
		return nil, nil, err
	}
	return body, files, nil
}

func (c *Conn) readBytes(length uint32) ([]byte, error) {
	if length > MaxBytes {
		return nil, errTooLarge
	}
	body := make([]byte, length)
	_, err := io.ReadFull(c, body)
	return body, err
}
