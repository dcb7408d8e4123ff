package jq

import (
	"errors"
	"io"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// inputs are the files that a program reads, as JSON values or as lines.
type inputs struct {
	*gnu.Program
	waiting []string
	raw     bool
	name    string
	in      *gnu.Input
	values  *decoder
	lines   *gnu.Lines
	count   int // lines read, if raw
}

func (s *inputs) close() {
	if s.in != nil {
		s.in.Finish()
	}
	s.in = nil
}

// open moves on to a file that has not been read to its end.
func (s *inputs) open() bool {
	for s.in == nil && len(s.waiting) > 0 {
		s.name, s.waiting, s.count = s.waiting[0], s.waiting[1:], 0
		in, err := s.OpenInput(s.name)
		switch s.in = in; {
		case err != nil:
			s.Failf("error: Could not open file %s: %v", s.name, err)
		case s.raw:
			s.lines = in.Lines('\n')
		default:
			s.values = newDecoder(in)
		}
	}
	return s.in != nil
}

func (s *inputs) next() (any, error) {
	for ; s.open(); s.close() {
		if !s.raw {
			if v, err := s.values.next(); !errors.Is(err, io.EOF) {
				return v, err
			}
		} else if line, ok := s.lines.Next(); ok {
			s.count++
			return strings.ToValidUTF8(string(line), "\ufffd"), nil
		}
	}
	return nil, io.EOF
}

func (s *inputs) text() string {
	var text []byte
	for ; s.open(); s.close() {
		text = append(text, s.in.All()...)
		s.Hold(len(text), "the input")
	}
	return strings.ToValidUTF8(string(text), "\ufffd")
}

func (s *inputs) fileName() any {
	switch s.name {
	case "":
		return nil
	case "-":
		return "<stdin>"
	}
	return s.name
}

func (s *inputs) line() int {
	if s.values != nil {
		return s.values.line()
	}
	return s.count
}

func (s *inputs) place() string {
	if s.name == "" {
		return "<unknown>"
	}
	return gnu.Sprintf("%s:%d", s.fileName(), s.line())
}

// slurp reads every value that next gives into an array.
func slurp(next func() (any, error)) (values []any, err error) {
	for {
		v, err := next()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		checkLength(len(values), maxElements)
		values = append(values, v)
	}
}
