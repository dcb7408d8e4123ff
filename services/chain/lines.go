package chain

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// MaxLine is the most bytes that a line may have.
const MaxLine = 64 << 20

// ErrLongLine is the error for a line of more than MaxLine bytes.
var ErrLongLine = fmt.Errorf("a line is longer than %d MiB", MaxLine>>20)

// Lines reads a stream's lines with every byte intact, which bufio.Scanner does not.
type Lines struct {
	reader *bufio.Reader
	long   []byte
}

// NewLines reads from r.
func NewLines(r io.Reader) *Lines { return &Lines{reader: bufio.NewReaderSize(r, 64<<10)} }

// Reset makes l read from r.
func (l *Lines) Reset(r io.Reader) { l.reader.Reset(r) }

// Next returns a line with its newline, valid until the next call. With io.EOF it returns the
// bytes after the last newline.
func (l *Lines) Next() ([]byte, error) {
	line, err := l.reader.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	for l.long = append(l.long[:0], line...); errors.Is(err, bufio.ErrBufferFull); l.long = append(l.long, line...) {
		if len(l.long) >= MaxLine {
			return nil, ErrLongLine
		}
		line, err = l.reader.ReadSlice('\n')
	}
	return l.long, err
}

// Read checks every line of r. An unfinished last line is a write in progress or a torn one, and is
// left out, unless more lines follow, or the seal says that the writer had finished.
func (v *Verifier) Read(r io.Reader) error {
	for lines := NewLines(r); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			if len(line) > 0 {
				v.unfinished = &Fault{N: v.next(), Problem: Changed, Detail: "the line is unfinished", File: v.file, Line: v.line + 1}
			}
			return nil
		}
		if err == nil {
			err = v.Line(line)
		}
		if err != nil {
			return err
		}
	}
}
