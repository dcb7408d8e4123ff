package frame

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Lines reads a stream line by line, in memory bounded by MaxBytes.
type Lines struct {
	in       *bufio.Reader
	skipping bool // the rest of a line that was too large
}

// NewLines reads from r.
func NewLines(r io.Reader) *Lines { return &Lines{in: bufio.NewReaderSize(r, 64<<10)} }

// Next returns a line of the caller's own, without its ending. As soon as a line passes the limit it
// returns the line's start and ErrTooLarge, and the next call goes on after that line.
func (l *Lines) Next() ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := l.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if l.skipping && (more || err == nil) {
			l.skipping = more
			continue
		}
		if err != nil && !more && (l.skipping || size+len(part) == 0) {
			return nil, err
		}
		if size += len(part); more {
			part = bytes.Clone(part)
		}
		parts = append(parts, part)
		if more && size <= MaxBytes+len("\r") {
			continue
		}
		line := bytes.TrimSuffix(bytes.TrimSuffix(bytes.Join(parts, nil), []byte("\n")), []byte("\r"))
		if more || len(line) > MaxBytes {
			l.skipping = more
			return line[:4096], ErrTooLarge
		}
		return line, nil
	}
}
