package gnu

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
)

// ReadSize is the size of the blocks in which input is read.
const ReadSize = 128 << 10

var blocks = sync.Pool{New: func() any { return new([ReadSize]byte) }}

// An Input is a file operand or standard input. A failed read ends it, and is kept in Err.
type Input struct {
	Name   string
	Stream command.Stream // nil for a directory that could not be opened as a file
	Err    error
	// Frugal makes it read a byte at a time, and so leave the rest of a pipe for the next command.
	Frugal bool

	program *Program
	owned   bool
	block   *[ReadSize]byte
}

// Input wraps a stream that the caller keeps the ownership of.
func (p *Program) Input(name string, stream command.Stream) *Input {
	return &Input{Name: name, Stream: stream, program: p}
}

// OpenInput opens an operand, where "-" is standard input.
func (p *Program) OpenInput(name string) (*Input, error) {
	if name == "-" {
		return p.Input(name, p.Stdin), nil
	}
	stream, err := p.Open(name, os.O_RDONLY, 0)
	return p.own(name, stream, err)
}

func (p *Program) own(name string, stream command.Stream, err error) (*Input, error) {
	if errors.Is(err, syscall.EISDIR) { // the GNU tools learn of it when they read
		return &Input{Name: name, Err: err, program: p}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Input{Name: name, Stream: stream, program: p, owned: true}, nil
}

type plainFile struct{ *os.File }

func (plainFile) IsTerminal() bool { return false }

// Adopt is OpenInput for what the gate has answered in a batch. alone opens a name that the batch left out.
func (p *Program) Adopt(name string, opened filegate.Result[*os.File], alone func(string) (*Input, error)) (*Input, error) {
	if errors.Is(opened.Err, filegate.ErrAlone) {
		return alone(name)
	}
	return p.own(name, plainFile{opened.Value}, opened.Err)
}

// OpenFile is OpenInput for a name that is always a file's, relative to the gate's folder.
func (p *Program) OpenFile(name string) (*Input, error) {
	file, err := p.Files.Open(name)
	return p.own(name, plainFile{file}, err)
}

// pipe is a stream that can only be read.
type pipe struct{ io.Reader }

func (pipe) Write([]byte) (int, error)      { return 0, syscall.EBADF }
func (pipe) Seek(int64, int) (int64, error) { return 0, syscall.ESPIPE }
func (pipe) Stat() (fs.FileInfo, error)     { return nil, syscall.EBADF }
func (pipe) Close() error                   { return nil }
func (pipe) IsTerminal() bool               { return false }

// Piped makes an Input of a reader.
func (p *Program) Piped(name string, reader io.Reader) *Input {
	return p.Input(name, pipe{reader})
}

// MustOpen is OpenInput for an operand without which the utility cannot go on.
func (p *Program) MustOpen(name string) *Input {
	in, err := p.OpenInput(name)
	if err != nil {
		p.Fatalf("%s: %v", p.QuoteIfNeeded(name), err)
	}
	return in
}

// Finish closes an input, and reports a failed read of it.
func (in *Input) Finish() {
	if in.Close(); in.Err != nil {
		in.program.Failf("%s: %v", in.program.QuoteIfNeeded(in.Name), in.Err)
	}
}

// Close releases the input, and any slice that it has handed out.
func (in *Input) Close() {
	if in.owned {
		_ = in.Stream.Close()
	}
	if in.block != nil {
		blocks.Put(in.block)
	}
	in.owned, in.block = false, nil
}

// Wording is how a utility names a file that it cannot open or read: formats with
// a %s for the name, or a %q where it is always quoted. Empty is the name alone.
type Wording struct{ Open, Read string }

// fewOperands are opened one at a time. After them a utility opens no more ahead than it has read, since
// the history counts a file as read even if the utility ends before it.
const fewOperands = 8

// Each calls use with each operand in turn, or with standard input if there are
// none, and reports those that fail.
func (p *Program) Each(names []string, wording Wording, use func(*Input)) {
	names = OrStdin(names)
	for done, n := 0, 1; done < len(names); done += n {
		if done >= fewOperands {
			n = min(done, len(names)-done)
		}
		p.OpenAll(names[done:done+n], func(name string, in *Input, err error) {
			if err != nil {
				p.failOn(wording.Open, name, err)
			} else if use(in); in.Err != nil {
				p.failOn(wording.Read, name, in.Err)
			}
		})
	}
}

func (p *Program) failOn(format, name string, err error) {
	switch {
	case format == "":
		format = p.QuoteIfNeeded(name)
	case strings.Contains(format, "%q"):
		format = strings.Replace(format, "%q", p.Quote(name), 1)
	default:
		format = strings.Replace(format, "%s", p.QuoteIfNeeded(name), 1)
	}
	p.Failf("%s: %v", format, err)
}

// OrStdin returns the operands, or "-" if there are none.
func OrStdin(names []string) []string {
	if len(names) == 0 {
		return []string{"-"}
	}
	return names
}

// Read first flushes the output, so that nothing is held back while it waits.
func (in *Input) Read(data []byte) (int, error) {
	in.program.CheckAlive()
	if in.Err != nil {
		return 0, io.EOF
	}
	if in.program.Out.Flush(); in.Frugal {
		data = data[:min(1, len(data))]
	}
	n, err := in.Stream.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		in.program.CheckAlive()
		in.Err, err = err, io.EOF
	}
	return n, err
}

func (in *Input) buffer() []byte {
	if in.block == nil {
		in.block = blocks.Get().(*[ReadSize]byte)
	}
	return in.block[:]
}

// Blocks yields the input as it arrives. Each block overwrites the last.
func (in *Input) Blocks(yield func([]byte) bool) {
	for block := in.buffer(); ; {
		n, err := in.Read(block)
		if n > 0 && !yield(block[:n]) || err != nil {
			return
		}
	}
}

// All reads the rest of the input, which may be no larger than MaxHeld.
func (in *Input) All() []byte {
	size, _ := in.Size()
	data := make([]byte, 0, min(size, MaxHeld))
	for block := range in.Blocks {
		in.program.Hold(len(data)+len(block), "the input")
		data = append(data, block...)
	}
	return data
}

// Size returns the size of an input that is a regular file.
func (in *Input) Size() (size int64, regular bool) {
	if in.Stream != nil {
		if info, err := in.Stream.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

// Unread gives the last n bytes back to a file that can seek, for the next command to read.
func (in *Input) Unread(n int) {
	if n > 0 && !in.owned {
		_, _ = in.Stream.Seek(-int64(n), io.SeekCurrent)
	}
}

// Skip passes over n bytes, and returns how many there were.
func (in *Input) Skip(n int64) int64 {
	if size, regular := in.Size(); regular {
		if at, err := in.Stream.Seek(0, io.SeekCurrent); err == nil {
			n = max(0, min(n, size-at))
			_, in.Err = in.Stream.Seek(n, io.SeekCurrent)
			return n
		}
	}
	skipped, _ := io.CopyN(io.Discard, in, n)
	return skipped
}

// ReadAll returns the content of an operand.
func (p *Program) ReadAll(name string) ([]byte, error) {
	in, err := p.OpenInput(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := in.All()
	return data, in.Err
}

// SplitLines cuts text into lines, without their separators.
func SplitLines(text []byte, separator byte) []string {
	if len(text) == 0 {
		return nil
	}
	return strings.Split(string(bytes.TrimSuffix(text, []byte{separator})), string(separator))
}

// IsGzip reports whether gzip's data comes next.
func IsGzip(source *bufio.Reader) bool {
	magic, _ := source.Peek(2)
	return string(magic) == "\x1f\x8b"
}
