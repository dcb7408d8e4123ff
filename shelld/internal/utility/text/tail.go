package text

import (
	"bytes"
	"io"
	"slices"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

// Tail is tail.
func Tail(p *gnu.Program) {
	args := p.Args[1:]
	if len(args) > 0 && len(args) <= 2 && len(args[0]) > 1 && args[0][0] == '+' && gnu.IsDigit(args[0][1]) {
		args = slices.Concat([]string{"-n"}, args)
	}
	options, names := p.ParseArgs(endOptions+" # f F follow? retry s|sleep-interval:", args)
	wanted, banner := extentOf(p, options), bannerOf(p, options, names)
	follows := options.Has("f", "F", "follow")
	byName := options.Has("F", "retry") || p.Choose("--follow", options.Value("follow", "descriptor"), "descriptor", "name") == "name"
	interval := p.Duration(options.Value("s", map[bool]string{true: "1", false: "0.1"}[byName]))

	var files []*followed
	defer func() {
		for _, f := range files {
			f.close()
		}
	}()
	for _, name := range gnu.OrStdin(names) {
		in, err := p.OpenInput(name)
		f := &followed{name, in}
		files = append(files, f)
		if !p.Check(err, "cannot open %s for reading", name) {
			continue
		}
		banner.print(name)
		printEnd(p, in, wanted)
		if _, regular := in.Size(); !p.Check(in.Err, "error reading %s", name) || !regular || !follows {
			f.close()
		}
	}
	if follows && !byName && !slices.ContainsFunc(files, func(f *followed) bool { return f.in != nil }) {
		if p.Status != 0 {
			p.Fatalf("no files remaining")
		}
		return
	}
	for last := files[len(files)-1]; follows; p.Sleep(interval) {
		for _, f := range files {
			f.poll(p, byName, func(block []byte) {
				if f != last {
					banner.print(f.name)
				}
				last = f
				p.Out.Bytes(block)
			})
		}
	}
}

func printEnd(p *gnu.Program, in *gnu.Input, e extent) {
	size, regular := in.Size()
	switch {
	case e.sign == '+':
		if e.count = max(0, e.count-1); e.bytes {
			in.Skip(e.count)
			e.count = 0
		}
	case regular && size > 0:
		seekEnd(in, e, size)
		e.count = 0
	default:
		p.Out.Bytes(e.split(p, in, io.Discard))
		return
	}
	for block := range in.Blocks {
		p.Out.Bytes(block[e.take(block):])
	}
}

// seekEnd moves to the last units of a file, reading backwards from its end.
func seekEnd(in *gnu.Input, e extent, size int64) {
	floor, _ := in.Stream.Seek(0, io.SeekCurrent)
	start := max(floor, size-e.count)
	if !e.bytes && e.count > 0 {
		start = floor
		block := make([]byte, min(size, 32<<10))
		for end := size - 1; end > floor && e.count > 0 && in.Err == nil; {
			from := max(floor, end-int64(len(block)))
			_, in.Err = in.Stream.Seek(from, io.SeekStart)
			n, _ := io.ReadFull(in, block[:end-from])
			for e.count > 0 {
				if n = bytes.LastIndexByte(block[:n], e.separator); n < 0 {
					break
				}
				if e.count--; e.count == 0 {
					start = from + int64(n) + 1
				}
			}
			end = from
		}
	}
	if in.Err == nil {
		_, in.Err = in.Stream.Seek(start, io.SeekStart)
	}
}

type followed struct {
	name string
	in   *gnu.Input // nil while the file is not open
}

func (f *followed) close() {
	if f.in != nil {
		f.in.Close()
		f.in = nil
	}
}

// poll passes on what has been added to the file, or to the file that now has its name.
func (f *followed) poll(p *gnu.Program, byName bool, emit func([]byte)) {
	if f.in != nil {
		size, _ := f.in.Size()
		if at, _ := f.in.Stream.Seek(0, io.SeekCurrent); size < at {
			p.Warnf("%s: file truncated", p.QuoteIfNeeded(f.name))
			_, f.in.Err = f.in.Stream.Seek(0, io.SeekStart)
		}
		for block := range f.in.Blocks {
			emit(block)
		}
		p.Must(f.in.Err, "error reading %s", f.name)
	}
	if !byName || f.name == "-" {
		return
	}
	named, err := p.Files.Stat(f.name)
	if gnu.IsDenial(err) {
		p.Must(err, "cannot follow %s", f.name)
	}
	if err != nil || !named.Mode().IsRegular() {
		return
	}
	event := "appeared"
	if f.in != nil {
		if open, err := f.in.Stream.Stat(); err == nil && filegate.SameFile(open, named) {
			return
		}
		event = "been replaced"
	}
	f.close()
	f.in, err = p.OpenInput(f.name)
	p.Must(err, "cannot open %s for reading", f.name)
	p.Warnf("%s has %s;  following new file", p.Quote(f.name), event)
}
