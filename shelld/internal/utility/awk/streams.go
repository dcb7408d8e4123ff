package awk

import (
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
)

const maxStreams = 1024

// A stream is a file or command that a redirection or getline has opened.
type stream struct {
	out    *gnu.Writer
	lines  *gnu.Lines
	serial int
	close  func() int
}

func (a *awk) keep(key string, s *stream) *stream {
	a.opened++
	s.serial, a.streams[key] = a.opened, s
	if len(a.streams) > maxStreams {
		a.fail("more files and commands are open than the limit of %d; use close()", maxStreams)
	}
	return s
}

func (a *awk) shell(line string) command.Child {
	a.flushAll()
	child := command.Child{Args: []string{"sh", "-c", line}, Env: []string{}}
	environment := a.arrayIn(a.global("ENVIRON"))
	for _, name := range a.keys(environment, "") {
		child.Env = append(child.Env, name+"="+a.text(environment.elements[name].value))
	}
	return child
}

// launch runs a command on one end of a pipe, and returns a function that closes
// the other end and waits for it.
func (a *awk) launch(child command.Child, ours io.Closer, ended func()) func() int {
	status := make(chan int, 1)
	go func() {
		status <- a.Run(a.Context, child)
		ended()
	}()
	return func() int {
		_ = ours.Close()
		return <-status
	}
}

func (a *awk) writerOf(name, mode string) *gnu.Writer {
	switch s := a.streams[">"+name]; {
	case s != nil:
		return s.out
	case name == "":
		a.fail("expression for `%s' redirection has null string value", mode)
	case mode == "|":
		reader, writer := io.Pipe()
		child := a.shell(name)
		child.Stdin = reader
		wait := a.launch(child, writer, func() { // what a kernel's pipe would have held is not an error
			_, _ = io.CopyN(io.Discard, reader, 64<<10)
			_ = reader.Close()
		})
		return a.keep(">"+name, &stream{out: a.NewWriter(writer), close: wait}).out
	case name == "/dev/stdout" || name == "-":
		return a.Out
	case name == "/dev/stderr":
		return a.errors
	}
	open := a.Create
	if mode == ">>" {
		open = a.Append
	}
	file, err := open(name)
	if err != nil {
		a.fail("cannot redirect to `%s': %v", name, err)
	}
	return a.keep(">"+name, &stream{out: a.NewWriter(file), close: func() int { return -truth(file.Close() != nil).integer() }}).out
}

// readerOf returns nil for a file that cannot be read.
func (a *awk) readerOf(name string, isCommand bool) *stream {
	if s := a.streams["<"+name]; s != nil {
		return s
	}
	if isCommand {
		reader, writer := io.Pipe()
		child := a.shell(name)
		child.Stdout = writer
		wait := a.launch(child, reader, func() { _ = writer.Close() })
		return a.keep("<"+name, &stream{lines: a.Piped(name, reader).Lines('\n'), close: wait})
	}
	in, err := a.OpenInput(name)
	if gnu.IsDenial(err) {
		a.Warnf("warning: cannot open file `%s' for reading: %v", name, err)
	}
	if err != nil || in.Err != nil {
		return nil
	}
	return a.keep("<"+name, &stream{lines: in.Lines('\n'), close: func() int {
		in.Close()
		return 0
	}})
}

func (a *awk) flushAll() {
	a.Out.Flush()
	for _, s := range a.streams {
		if s.out != nil {
			s.out.Flush()
		}
	}
}

func (a *awk) closeStream(key string) int {
	s := a.streams[key]
	if s == nil {
		return -1
	}
	if s.out != nil {
		s.out.Flush()
	}
	delete(a.streams, key)
	return s.close()
}

// closeAll closes the newest stream first, as gawk does.
func (a *awk) closeAll() {
	a.closeFile()
	for _, key := range slices.SortedFunc(maps.Keys(a.streams), func(x, y string) int { return a.streams[y].serial - a.streams[x].serial }) {
		if s := a.streams[key]; !a.Attempt(func() { a.closeStream(key) }) {
			s.close()
		}
	}
}

func (a *awk) printValues(out *gnu.Writer, values []value) {
	if len(values) == 0 {
		out.Text(a.record())
	}
	for i, v := range values {
		if i > 0 {
			out.Text(a.text(*a.outputSeparator))
		}
		out.Text(a.textIn(v, a.outputFormat))
	}
	out.Text(a.text(*a.outputEnding))
}

// assign carries out an argument such as name=value, and reports whether it is one.
func (a *awk) assign(arg string) bool {
	name, text, ok := strings.Cut(arg, "=")
	if ok = ok && name != "" && nameLength(name) == len(name); ok {
		a.store(place{cell: a.global(name)}, input(unescape(text)))
	}
	return ok
}

// openFile moves on to the next file of ARGV, or to standard input if it has had none.
func (a *awk) openFile() bool {
	for args := a.arrayIn(a.global("ARGV")); a.argument+1 < a.global("ARGC").integer(); {
		a.argument++
		a.tick()
		if arg := args.elements[strconv.Itoa(a.argument)]; arg != nil && arg.text != "" && !a.assign(arg.text) && a.begin(arg.text) {
			return true
		}
	}
	return !a.hadFile && a.begin("-")
}

func (a *awk) begin(name string) bool {
	a.hadFile = true
	in, err := a.OpenInput(name)
	if err != nil {
		a.Fatalf("fatal: cannot open file `%s' for reading: %v", name, err)
	}
	if info, err := a.statOf(in); err != nil || info.IsDir() {
		a.Warnf("warning: command line argument `%s' is a directory: skipped", name)
		in.Close()
		return false
	}
	a.file, a.lines = in, in.Lines('\n')
	*a.global("FILENAME"), *a.global("ARGIND"), *a.fileRecords = str(name), whole(a.argument), num(0)
	if a.inPlace {
		a.startDraft(name)
	}
	a.hook("BEGINFILE")
	return true
}

func (a *awk) statOf(in *gnu.Input) (os.FileInfo, error) {
	if in.Stream == nil {
		return nil, in.Err
	}
	return in.Stream.Stat()
}

func (a *awk) hook(when string) {
	if ending := sequence(a.actions[when])(); ending == flowExit {
		panic(skipping(ending))
	}
}

func (a *awk) startDraft(name string) {
	info, err := a.Files.Stat(name)
	a.Must(err, "cannot edit %s", name)
	a.Out.Flush()
	a.draft = a.NewDraft(name, info.Mode())
	a.Out, a.standardOut = a.NewWriter(a.draft), a.Out
}

// endFile finishes with a file that has been read.
func (a *awk) endFile() {
	if a.file.Err != nil {
		a.fail("error reading input file `%s': %v", a.file.Name, a.file.Err)
	}
	if a.hook("ENDFILE"); a.draft != nil {
		a.Out.Flush()
		a.Must(a.draft.Commit(), "cannot write %s", a.file.Name)
	}
	a.closeFile()
}

func (a *awk) closeFile() {
	if a.draft != nil {
		a.draft.Discard()
		a.Out, a.draft = a.standardOut, nil
	}
	if a.file != nil {
		a.file.Close()
		a.file = nil
	}
}

func (a *awk) nextRecord() (string, bool) {
	for a.file != nil || a.openFile() {
		if text, ok := a.readRecord(a.lines); ok {
			*a.records, *a.fileRecords = num(a.records.float()+1), num(a.fileRecords.float()+1)
			return text, true
		}
		a.endFile()
	}
	return "", false
}
