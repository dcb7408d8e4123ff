package text

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
)

// A splitter writes to one piece after another. A piece is created when it is first written to.
type splitter struct {
	*gnu.Program
	options  gnu.Options
	in       *gnu.Input
	prefix   string
	alphabet string
	suffix   []int
	widens   bool // the suffix grows rather than runs out
	started  bool
	piece    command.Stream
	name     string
}

// Split is split.
func Split(p *gnu.Program) {
	options, operands := p.Parse("a|suffix-length: additional-suffix: b|bytes: C|line-bytes: d numeric-suffixes? x hex-suffixes? " +
		"e|elide-empty-files l|lines: n|number: verbose #")
	p.Need(operands, 0, 2)
	name := gnu.OrStdin(operands)[0]
	in, err := p.OpenInput(name)
	p.Must(err, "cannot open %s for reading", name)
	defer in.Finish()
	s := newSplitter(p, options, append(gnu.OrStdin(operands), "x")[1])
	s.in = in
	defer s.end()
	mode := options.Last("b", "C", "l", "#", "n")
	if mode == "n" {
		s.chunks(options.Value("n", ""))
		return
	}
	what := map[bool]string{true: "number of bytes", false: "number of lines"}[mode == "b" || mode == "C"]
	size := p.Size(options.Value(mode, "1000"), what)
	if size == 0 {
		p.Fatalf("invalid %s: %s: Numerical result out of range", what, p.Cite("0"))
	}
	if mode == "C" {
		s.lineBytes(int(size))
		return
	}
	e := extent{count: size, bytes: mode == "b", separator: '\n'}
	for block := range in.Blocks {
		for len(block) > 0 {
			n := e.take(block)
			_, _ = s.Write(block[:n])
			if block = block[n:]; e.count == 0 {
				s.end()
				e.count = size
			}
		}
	}
}

func newSplitter(p *gnu.Program, options gnu.Options, prefix string) *splitter {
	s := &splitter{Program: p, options: options, prefix: prefix, alphabet: "abcdefghijklmnopqrstuvwxyz"}
	style := options.Last("d", "numeric-suffixes", "x", "hex-suffixes")
	if style != "" {
		s.alphabet = "0123456789abcdef"[:map[bool]int{true: 16, false: 10}[strings.Contains("hex-suffixes", style)]]
	}
	s.suffix = make([]int, min(p.Count(options.Value("a", "2"), 1, "suffix length"), 255))
	s.widens = !options.Has("a") && options.Value(style, "") == ""
	for i, n := len(s.suffix)-1, p.Count(options.Value(style, "0"), 0, "start value"); n > 0; i, n = i-1, n/len(s.alphabet) {
		if i < 0 {
			p.Usagef("numerical suffix start value is too large for the suffix length")
		}
		s.suffix[i] = n % len(s.alphabet)
	}
	return s
}

func (s *splitter) nextName() string {
	last := len(s.alphabet) - 1
	for i := len(s.suffix) - 1; s.started; i-- {
		if i < 0 {
			s.Fatalf("output file suffixes exhausted")
		}
		if s.suffix[i] = (s.suffix[i] + 1) % len(s.alphabet); s.suffix[i] != 0 {
			break
		}
	}
	if s.started = true; s.widens && s.suffix[0] == last {
		s.prefix, s.suffix = s.prefix+s.alphabet[last:], make([]int, len(s.suffix)+1)
	}
	name := s.prefix
	for _, digit := range s.suffix {
		name += s.alphabet[digit : digit+1]
	}
	return name + s.options.Value("additional-suffix", "")
}

// Write returns only when it has succeeded.
func (s *splitter) Write(data []byte) (int, error) {
	if s.piece == nil {
		s.name = s.nextName()
		if old, err := s.Files.Stat(s.name); err == nil {
			if source, err := s.in.Stream.Stat(); err == nil && filegate.SameFile(old, source) {
				s.Fatalf("%s would overwrite input; aborting", s.Quote(s.name))
			}
		}
		if s.options.Has("verbose") {
			s.Out.Printf("creating file %s\n", s.Quote(s.name))
		}
		piece, err := s.Create(s.name)
		s.Must(err, "%s", s.name)
		s.piece = piece
	}
	n, err := s.piece.Write(data)
	s.Must(err, "%s", s.name)
	return n, nil
}

func (s *splitter) end() {
	if s.piece != nil {
		s.Check(s.piece.Close(), "%s", s.name)
	}
	s.piece = nil
}

func (s *splitter) lineBytes(size int) {
	out, used := s.NewWriter(s), 0
	lines := s.in.Lines('\n')
	for line := range lines.All {
		if !lines.Unended {
			line = line[:len(line)+1]
		}
		for len(line) > 0 {
			if used+len(line) > size {
				out.Flush()
				s.end()
				used = 0
			}
			n := min(len(line), size)
			out.Bytes(line[:n])
			line, used = line[n:], used+n
		}
	}
	out.Flush()
}

// chunks makes N pieces, of whole lines if the text is l/N.
func (s *splitter) chunks(text string) {
	digits, wholeLines := strings.CutPrefix(text, "l/")
	count, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || count <= 0 {
		s.Fatalf("invalid number of chunks: %s", s.Cite(text))
	}
	size, regular := s.in.Size()
	if !regular {
		s.Fatalf("%s: cannot determine file size", s.QuoteIfNeeded(s.in.Name))
	}
	for s.widens && math.Pow(float64(len(s.alphabet)), float64(len(s.suffix))) < float64(count) {
		s.suffix = append(s.suffix, 0)
	}
	s.widens = false
	source, done := bufio.NewReader(s.in), int64(0)
	for i := int64(1); i <= count; i++ {
		s.CheckAlive()
		end := i * max(1, size/count)
		if i == count {
			end = max(end, size)
		}
		if !s.options.Has("e") {
			_, _ = s.Write(nil)
		}
		if end > done && done < size {
			n, _ := io.CopyN(s, source, end-done-1)
			rest, _ := source.Peek(1)
			if wholeLines {
				rest, _ = source.ReadBytes('\n')
			} else {
				_, _ = source.Discard(1)
			}
			_, _ = s.Write(rest)
			done += n + int64(len(rest))
		}
		s.end()
	}
}
