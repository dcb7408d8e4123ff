package shell

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/variable"
)

// record is a line for read. Escaped marks the bytes that a backslash quoted.
type record struct {
	text    []byte
	escaped map[int]bool
}

// numericFlags reads the options that are counts, leaving each other one as it is.
func (s *shell) numericFlags(builtin string, given flags, into map[byte]*int) bool {
	for letter, target := range into {
		if !given.has(letter) {
			continue
		}
		n, err := strconv.ParseUint(given[letter], 10, 31)
		if err != nil {
			s.complain("%s: %s: invalid number", builtin, given[letter])
			return false
		}
		*target = int(n)
	}
	return true
}

func delimiterOf(given flags) byte {
	if given.has('d') {
		return (given['d'] + "\x00")[0]
	}
	return '\n'
}

func (s *shell) read(args []string) int {
	given, names, ok := s.parseFlags(args, "a:d:ei:n:N:p:rst:u:")
	if !ok {
		return statusUsage
	}
	descriptor, limit := 0, -1
	if !s.numericFlags("read", given, map[byte]*int{'u': &descriptor, 'n': &limit, 'N': &limit}) {
		return 1
	}
	if s.fds[descriptor] == nil {
		return s.complain("read: %d: invalid file descriptor: Bad file descriptor", descriptor)
	}
	ctx := s.ctx()
	if given.has('t') {
		seconds, err := strconv.ParseFloat(given['t'], 64)
		if err != nil || !(seconds >= 0) {
			return s.complain("read: %s: invalid timeout specification", given['t'])
		} else if seconds == 0 {
			return status(s.fds[descriptor].Ready())
		}
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Duration(min(seconds, 1e9)*float64(time.Second)))
		defer cancel()
	}
	if given.has('p') && s.fds[descriptor].IsTerminal() {
		s.warn(given['p'])
	}
	in := s.newInput(ctx, descriptor)
	line, problem := s.readRecord(in, given, limit)
	in.giveBack()
	s.checkAlive()
	if err := s.distribute(line, given, names); err != nil {
		return s.complain("read: %v", err)
	}
	switch {
	case problem == nil:
		return 0
	case errors.Is(problem, context.DeadlineExceeded):
		return statusSignal + int(syscall.SIGALRM)
	case errors.Is(problem, io.EOF):
		return 1
	}
	return s.complain("read: read error: %d: %s", descriptor, filegate.Reason(problem))
}

func (s *shell) readRecord(in *input, given flags, limit int) (line record, err error) {
	delimiter, delimited, raw := delimiterOf(given), !given.has('N'), given.has('r')
	wide := limit > 0 && s.isUTF8()
	// start is where the character being read begins.
	for start := 0; limit != 0; {
		c, err := in.next()
		if err == nil && c == '\\' && !raw {
			if c, err = in.next(); err == nil && c == '\n' {
				continue
			}
			if line.escaped == nil {
				line.escaped = map[int]bool{}
			}
			line.escaped[len(line.text)] = true
		} else if err == nil && c == delimiter && delimited {
			break
		}
		if err != nil {
			return line, err
		}
		if c == 0 {
			continue
		}
		if line.text = append(line.text, c); !wide || utf8.FullRune(line.text[start:]) {
			start, limit = len(line.text), limit-1
		}
		s.checkSize(len(line.text))
	}
	return line, nil
}

func (s *shell) distribute(line record, given flags, names []string) error {
	separators := s.separators()
	if given.has('N') {
		separators = ""
	}
	if given.has('a') {
		return s.storeList(given['a'], line.split(separators, -1))
	}
	if len(names) == 0 {
		return s.assignName("REPLY", string(line.text))
	}
	values := line.split(separators, len(names))
	for i, name := range names {
		value := ""
		if i < len(values) {
			value = values[i]
		}
		if err := s.assignName(name, value); err != nil {
			return err
		}
	}
	return nil
}

// split gives at most so many fields, of which the last takes the rest.
func (r record) split(separators string, most int) (values []string) {
	text, end := string(r.text), len(r.text)
	separatorAt := func(at int) int {
		if at >= end || r.escaped[at] {
			return 0
		}
		if _, size := utf8.DecodeRuneInString(text[at:]); strings.Contains(separators, text[at:at+size]) && utf8.RuneStart(text[at]) {
			return size
		}
		return 0
	}
	skipBlanks := func(at int) int {
		for separatorAt(at) > 0 && isBlank(text[at]) {
			at++
		}
		return at
	}
	for end > 0 && isBlank(text[end-1]) && separatorAt(end-1) > 0 {
		end--
	}
	for start := skipBlanks(0); start < end; {
		stop := start
		for stop < end && separatorAt(stop) == 0 {
			stop++
		}
		next := skipBlanks(stop)
		next = skipBlanks(next + separatorAt(next))
		if len(values) == most-1 && next < end {
			return append(values, text[start:end])
		}
		values, start = append(values, text[start:stop]), next
	}
	return values
}

func (s *shell) mapfile(args []string) int {
	given, names, ok := s.parseFlags(args, "d:n:O:s:tu:")
	if !ok {
		return statusUsage
	}
	var descriptor, limit, origin, skip int
	if !s.numericFlags(args[0], given, map[byte]*int{'u': &descriptor, 'n': &limit, 'O': &origin, 's': &skip}) {
		return 1
	}
	in, delimiter := s.newInput(s.ctx(), descriptor), delimiterOf(given)
	defer in.giveBack()
	if limit == 0 {
		in.buffer = make([]byte, 64<<10)
	}
	var lines []string
	for limit == 0 || len(lines) < limit {
		line, err := in.until(delimiter)
		if err != nil && !errors.Is(err, io.EOF) {
			return s.complain("%s: %d: %s", args[0], descriptor, filegate.Reason(err))
		} else if len(line) == 0 {
			break
		}
		if err == nil && given.has('t') {
			line = line[:len(line)-1]
		}
		if skip--; skip < 0 {
			text, _, _ := strings.Cut(string(line), "\x00")
			lines = append(lines, text)
			s.proc.Group.Charge.Add(int64(len(text)))
			s.checkCount(len(lines))
		}
	}
	if err := s.storeLines(append(names, "MAPFILE")[0], lines, origin, given.has('O')); err != nil {
		return s.complain("%s: %v", args[0], err)
	}
	return 0
}

func (s *shell) storeLines(name string, lines []string, origin int, keeps bool) error {
	if !keeps {
		return s.storeList(name, lines)
	}
	p, err := s.resolveReference(name + "[0]")
	for i := 0; i < len(lines) && err == nil; i++ {
		p.key = variable.Key{Index: int64(origin + i)}
		err = s.store(p, lines[i], false)
	}
	return err
}
