// Package text holds the utilities that read streams and write streams.
package text

import (
	"bytes"
	"io"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
)

// Cat is cat.
func Cat(p *gnu.Program) {
	options, names := p.Parse("A|show-all b|number-nonblank e E|show-ends n|number s|squeeze-blank t T|show-tabs u v|show-nonprinting")
	d := decorator{
		out: p.Out, numbers: options.Has("n", "b"), skipsBlank: options.Has("b"), squeezes: options.Has("s"),
		ends: options.Has("A", "e", "E"), tabs: options.Has("A", "t", "T"), visible: options.Has("A", "e", "t", "v"),
	}
	plain := d == decorator{out: p.Out}
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		if feedsItself(p, in) {
			p.Failf("%s: input file is output file", p.QuoteIfNeeded(in.Name))
			return
		}
		for block := range in.Blocks {
			if plain {
				p.Out.Bytes(block)
			} else {
				d.write(block)
			}
		}
	})
}

// feedsItself reports whether copying in to the output would never end.
func feedsItself(p *gnu.Program, in *gnu.Input) bool {
	output, err := p.Stdout.Stat()
	if err != nil || !output.Mode().IsRegular() || in.Stream == nil {
		return false
	}
	input, err := in.Stream.Stat()
	if err != nil || !filegate.SameFile(input, output) {
		return false
	}
	at, _ := in.Stream.Seek(0, io.SeekCurrent)
	return at < input.Size()
}

type decorator struct {
	out                                                *gnu.Writer
	numbers, skipsBlank, squeezes, ends, tabs, visible bool

	count             int64
	midLine, wasBlank bool
}

func (d *decorator) write(block []byte) {
	for line := range bytes.Lines(block) {
		text, ended := bytes.CutSuffix(line, []byte{'\n'})
		if !d.midLine {
			blank := len(text) == 0
			if blank && d.wasBlank && d.squeezes {
				continue
			}
			if d.wasBlank = blank; d.numbers && (!blank || !d.skipsBlank) {
				d.count++
				d.out.Number(d.count, 6)
				d.out.Byte('\t')
			}
		}
		ending := ""
		if d.midLine = !ended; ended && d.ends {
			ending = "$\n"
			if rest, ok := bytes.CutSuffix(text, []byte{'\r'}); ok {
				text, ending = rest, "^M$\n"
			}
		} else if ended {
			ending = "\n"
		}
		d.spell(text)
		d.out.Text(ending)
	}
}

func (d *decorator) spell(text []byte) {
	if !d.visible && !d.tabs {
		d.out.Bytes(text)
		return
	}
	for _, b := range text {
		if b == '\t' && d.tabs || b != '\t' && d.visible && (b < ' ' || b > '~') {
			d.out.Bytes(gnu.AppendVisible(nil, b))
		} else {
			d.out.Byte(b)
		}
	}
}

// Tee is tee.
func Tee(p *gnu.Program) {
	options, names := p.Parse("a|append")
	open := p.Create
	if options.Has("a") {
		open = p.Append
	}
	files := make([]command.Stream, len(names))
	for i, name := range names {
		file, err := open(name)
		if err != nil {
			p.Failf("%s: %v", p.QuoteIfNeeded(name), err)
			continue
		}
		defer func() { p.Check(file.Close(), "%s", name) }()
		files[i] = file
	}
	p.Each(nil, gnu.Wording{Read: "read error"}, func(in *gnu.Input) {
		for block := range in.Blocks {
			for i, file := range files {
				if file == nil {
					continue
				}
				if _, err := file.Write(block); err != nil {
					p.Failf("%s: %v", p.QuoteIfNeeded(names[i]), err)
					files[i] = nil
				}
			}
			p.Out.Bytes(block)
		}
	})
}
