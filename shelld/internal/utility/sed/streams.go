package sed

import (
	"io"

	"boxwood/shelld/internal/utility/gnu"
)

// An output adds the separator that a last line lacked only if more follows it.
type output struct {
	*gnu.Writer
	separator byte
	owed      bool
}

func (o *output) settle() {
	if o.owed {
		o.Byte(o.separator)
		o.owed = false
	}
}

func (o *output) line(text []byte, ended bool) {
	if o.settle(); ended {
		o.Line(text, o.separator)
	} else {
		o.Bytes(text)
		o.owed = true
	}
}

func (o *output) text(text string) {
	o.settle()
	o.Text(text)
}

// A source is the files that are edited as one stream.
type source struct {
	waiting []string
	name    string
	in      *gnu.Input
	lines   *gnu.Lines
}

func (s *source) close() {
	if s.in != nil {
		s.in.Close()
	}
	s.in, s.lines = nil, nil
}

func (s *source) giveBack() {
	if s.in != nil {
		s.in.Unread(len(s.lines.Buffered()))
	}
}

// more reports whether there is another line, opening files until it finds one.
func (e *editor) more() bool {
	s := &e.source
	for s.lines == nil || !s.lines.More() {
		if s.in != nil && s.in.Err != nil {
			e.Failf("read error on %s: %v", s.in.Name, s.in.Err)
			e.spoiled = true
		}
		if s.close(); len(s.waiting) == 0 {
			return false
		}
		name := s.waiting[0]
		s.waiting = s.waiting[1:]
		in, err := e.OpenInput(name)
		if err != nil {
			e.cannotRead(name, err)
			continue
		}
		s.in, s.lines, in.Frugal = in, in.Lines(e.separator), e.unbuffered
	}
	return true
}

func (e *editor) cannotRead(name string, err error) {
	e.Warnf("can't read %s: %v", name, err)
	e.Status, e.spoiled = 2, true
}

// read adds the next line to the pattern space.
func (e *editor) read() bool {
	if !e.more() {
		return false
	}
	line, _ := e.source.lines.Next()
	e.Hold(len(e.pattern)+len(line), "the pattern space")
	e.pattern, e.ended, e.source.name = append(e.pattern, line...), !e.source.lines.Unended, e.source.in.Name
	e.number++
	return true
}

// outputTo opens the file of a w command, once for all that name it.
func (e *editor) outputTo(name string) *output {
	if e.outputs[name] == nil {
		writer := e.Out
		if name != "/dev/stdout" {
			file, err := e.Create(name)
			if err != nil {
				e.Warnf("couldn't open file %s: %v", name, err)
				e.Exit(4)
			}
			writer, e.opened = e.NewWriter(file), append(e.opened, func() { _ = file.Close() })
		}
		e.outputs[name] = &output{Writer: writer, separator: e.separator}
	}
	return e.outputs[name]
}

// openExtra opens the file of an r or R command. One that is missing counts as
// empty, but a denial is an error.
func (e *editor) openExtra(name string) *gnu.Input {
	if written := e.outputs[name]; written != nil {
		written.Flush()
	}
	in, err := e.OpenInput(name)
	if gnu.IsDenial(err) {
		e.cannotRead(name, err)
	}
	return in
}

func (e *editor) copyFile(name string) {
	e.out.settle()
	if in := e.openExtra(name); in != nil {
		defer in.Close()
		_, _ = io.Copy(e.out, in)
	}
}

func (e *editor) readerOf(name string) *gnu.Lines {
	if _, tried := e.readers[name]; !tried {
		e.readers[name] = nil
		if in := e.openExtra(name); in != nil {
			e.readers[name], e.opened = in.Lines(e.separator), append(e.opened, in.Close)
		}
	}
	return e.readers[name]
}

func (e *editor) closeAll() {
	e.source.close()
	for _, written := range e.outputs {
		e.Attempt(written.Flush)
	}
	for _, closeFile := range e.opened {
		closeFile()
	}
}
