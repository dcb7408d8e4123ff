package diff

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// Cmp is cmp.
func Cmp(p *gnu.Program) {
	p.Trouble = 2
	options, operands := p.Parse("b|print-bytes i|ignore-initial: l|verbose n|bytes: s|quiet|silent")
	if len(operands) == 0 {
		p.Usagef("missing operand after '%s'", p.Args[len(p.Args)-1])
	}
	p.Need(operands, 1, 4)
	first, second, _ := strings.Cut(options.Value("i", "0"), ":")
	words := [4]string{"", "-", first, cmp.Or(second, first)}
	copy(words[:], operands)
	limit := p.Size(options.Value("n", "8E"), "--bytes value")
	c := &comparison{Program: p, options: options, line: 1}
	largest := limit
	for side := range c.inputs {
		in, err := p.OpenInput(words[side])
		if err != nil && options.Has("s") && !gnu.IsDenial(err) {
			p.Exit(2)
		} else if err != nil {
			p.Fatalf("%s: %v", words[side], err)
		}
		defer in.Finish()
		skipped := in.Skip(p.Size(words[2+side], "--ignore-initial value"))
		if size, regular := in.Size(); regular {
			largest = min(largest, size-skipped)
		}
		c.inputs[side], c.readers[side] = in, bufio.NewReaderSize(io.LimitReader(in, limit), gnu.ReadSize)
	}
	c.width = len(strconv.FormatInt(largest, 10))
	c.run()
}

type comparison struct {
	*gnu.Program
	options      gnu.Options
	inputs       [2]*gnu.Input
	readers      [2]*bufio.Reader
	offset, line int64
	width        int
	midLine      bool
}

func (c *comparison) run() {
	for {
		var blocks [2][]byte
		for side, reader := range c.readers {
			_, _ = reader.Peek(1)
			blocks[side], _ = reader.Peek(reader.Buffered())
		}
		n := min(len(blocks[0]), len(blocks[1]))
		if n == 0 {
			if len(blocks[0]) != len(blocks[1]) && c.inputs[0].Err == nil && c.inputs[1].Err == nil {
				c.reportEnd(c.inputs[min(1, len(blocks[0]))].Name)
			}
			return
		}
		for i, equal := 0, bytes.Equal(blocks[0][:n], blocks[1][:n]); i < n && !equal; i++ {
			if blocks[0][i] != blocks[1][i] {
				c.report(blocks[0][:i+1], blocks[1][i])
			}
		}
		c.offset, c.line, c.midLine = c.offset+int64(n), c.line+int64(bytes.Count(blocks[0][:n], []byte{'\n'})), blocks[0][n-1] != '\n'
		_, _ = c.readers[0].Discard(n)
		_, _ = c.readers[1].Discard(n)
	}
}

// report tells of the last byte of block, where the other file has b.
func (c *comparison) report(block []byte, b byte) {
	a, at := block[len(block)-1], c.offset+int64(len(block))
	switch c.Status = 1; {
	case c.options.Has("s"):
		c.Exit(1)
	case c.options.Has("l") && c.options.Has("b"):
		c.Out.Printf("%*d %3o %-4s %3o %s\n", c.width, at, a, gnu.AppendVisible(nil, a), b, gnu.AppendVisible(nil, b))
	case c.options.Has("l"):
		c.Out.Printf("%*d %3o %3o\n", c.width, at, a, b)
	default:
		unit, values := "char", ""
		if c.options.Has("b") {
			values = gnu.Sprintf(" is %3o %s %3o %s", a, gnu.AppendVisible(nil, a), b, gnu.AppendVisible(nil, b))
		}
		if c.UTF8 || values != "" {
			unit = "byte"
		}
		line := c.line + int64(bytes.Count(block[:len(block)-1], []byte{'\n'}))
		c.Out.Printf("%s %s differ: %s %d, line %d%s\n", c.inputs[0].Name, c.inputs[1].Name, unit, at, line, values)
		c.Exit(1)
	}
}

func (c *comparison) reportEnd(name string) {
	switch c.Status = 1; {
	case c.options.Has("s"):
	case c.offset == 0:
		c.Warnf("EOF on %s which is empty", name)
	case c.options.Has("l"):
		c.Warnf("EOF on %s after byte %d", name, c.offset)
	case c.midLine:
		c.Warnf("EOF on %s after byte %d, in line %d", name, c.offset, c.line)
	default:
		c.Warnf("EOF on %s after byte %d, line %d", name, c.offset, c.line-1)
	}
}
