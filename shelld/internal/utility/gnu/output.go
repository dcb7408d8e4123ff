package gnu

import (
	"fmt"
	"io"
	"os"
	"strconv"

	"boxwood/shelld/internal/command"
)

const writeSize = 64 << 10

// A Writer buffers output. A write that fails ends the utility.
type Writer struct {
	program *Program
	to      io.Writer
	held    []byte
	failed  bool
}

// NewWriter returns a Writer, which its user must flush.
func (p *Program) NewWriter(to io.Writer) *Writer { return &Writer{program: p, to: to} }

// Create opens a file for writing from its start.
func (p *Program) Create(name string) (command.Stream, error) {
	return p.Open(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
}

// Append opens a file for writing at its end.
func (p *Program) Append(name string) (command.Stream, error) {
	return p.Open(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
}

// Redirect sends Out to a stream, until the function returned closes it.
func (p *Program) Redirect(to io.WriteCloser) (restore func()) {
	before := p.Out
	before.Flush()
	p.Out = p.NewWriter(to)
	return func() {
		p.Attempt(p.Out.Flush)
		p.Out = before
		p.Check(to.Close(), "write error")
	}
}

// Flush writes what is buffered.
func (w *Writer) Flush() {
	if held := w.held; len(held) > 0 {
		w.held = held[:0]
		w.send(held)
	}
}

func (w *Writer) send(data []byte) {
	if w.failed {
		w.program.Exit(w.program.Trouble)
	}
	if _, err := w.to.Write(data); err != nil {
		w.failed = true
		w.program.Fatalf("write error: %v", err)
	}
}

func (w *Writer) spill() {
	if len(w.held) >= writeSize {
		w.program.CheckAlive()
		w.Flush()
	}
}

// Bytes writes data.
func (w *Writer) Bytes(data []byte) {
	if len(data) >= writeSize/4 {
		w.Flush()
		w.send(data)
		return
	}
	w.held = append(w.held, data...)
	w.spill()
}

// Write is Bytes for an io.Writer; it returns only when it has succeeded.
func (w *Writer) Write(data []byte) (int, error) {
	w.Bytes(data)
	return len(data), nil
}

// Text writes a string.
func (w *Writer) Text(text string) {
	w.held = append(w.held, text...)
	w.spill()
}

// Byte writes one byte.
func (w *Writer) Byte(b byte) {
	w.held = append(w.held, b)
	w.spill()
}

// Repeat writes a byte n times.
func (w *Writer) Repeat(b byte, n int) {
	for range n {
		w.Byte(b)
	}
}

// Line writes a line and its ending.
func (w *Writer) Line(line []byte, ending byte) {
	w.held = append(append(w.held, line...), ending)
	w.spill()
}

// TextLine is Line for a string.
func (w *Writer) TextLine(line string, ending byte) {
	w.held = append(append(w.held, line...), ending)
	w.spill()
}

// Number writes n in decimal, right-aligned in width columns.
func (w *Writer) Number(n int64, width int) {
	var space [20]byte
	digits := strconv.AppendInt(space[:0], n, 10)
	w.Repeat(' ', width-len(digits))
	w.held = append(w.held, digits...)
	w.spill()
}

// Printf writes as fmt.Printf does.
func (w *Writer) Printf(format string, args ...any) {
	w.held = fmt.Appendf(w.held, format, args...)
	w.spill()
}
