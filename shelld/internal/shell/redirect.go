package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/stream"
)

// redirections holds the files that a command's redirections displaced.
type redirections struct{ displaced []displaced }

type displaced struct {
	descriptor int
	file       *stream.File
}

// undoFor gives nil for a subshell's last statement: `server >log 2>&1 &` must
// not hold on to the caller's output.
func (s *shell) undoFor(statement *syntax.Stmt) *redirections {
	if s.last == statement && s.subshells > 0 && s.traps[exitTrap] == "" {
		return nil
	}
	return &redirections{}
}

func (s *shell) restore(undo *redirections) {
	if undo == nil {
		return
	}
	for _, d := range slices.Backward(undo.displaced) {
		s.fds.Set(d.descriptor, d.file)
	}
}

// keep makes the redirections permanent, as exec does.
func (undo *redirections) keep() {
	if undo == nil {
		return
	}
	for _, d := range undo.displaced {
		d.file.Release()
	}
	undo.displaced = nil
}

func (s *shell) install(descriptor int, file *stream.File, undo *redirections) {
	if undo == nil {
		s.fds.Set(descriptor, file)
	} else {
		undo.displaced = append(undo.displaced, displaced{descriptor, s.fds.Swap(descriptor, file)})
	}
}

func (s *shell) redirect(list []*syntax.Redirect, undo *redirections) bool {
	for _, r := range list {
		if err := s.redirectOne(r, undo); err != nil {
			s.complain("%v", err)
			return false
		}
	}
	return true
}

var openFlags = map[syntax.RedirOperator]int{
	syntax.RdrIn:    os.O_RDONLY,
	syntax.RdrInOut: os.O_RDWR | os.O_CREATE,
	syntax.RdrOut:   os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	syntax.RdrClob:  os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	syntax.RdrAll:   os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	syntax.AppOut:   os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	syntax.AppAll:   os.O_WRONLY | os.O_CREATE | os.O_APPEND,
}

func (s *shell) redirectOne(r *syntax.Redirect, undo *redirections) error {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return s.attach(r, stream.Text(s.expandDocument(r)), undo)
	case syntax.WordHdoc:
		return s.attach(r, stream.Text(s.expandString(r.Word)+"\n"), undo)
	}
	words := s.expandWords([]*syntax.Word{r.Word})
	if len(words) != 1 {
		return fmt.Errorf("%s: ambiguous redirect", script.Text(r.Word))
	}
	op, target := r.Op, words[0]
	if op == syntax.DplIn || op == syntax.DplOut {
		if op == syntax.DplIn || r.N != nil || strings.Trim(target, "0123456789-") == "" {
			return s.duplicate(r, target, undo)
		}
		op = syntax.RdrAll
	}
	file, err := s.openTarget(op, target)
	if err != nil {
		return fmt.Errorf("%s: %s", target, filegate.Reason(err))
	}
	if op == syntax.RdrAll || op == syntax.AppAll {
		s.install(2, file.Hold(), undo)
	}
	return s.attach(r, file, undo)
}

func (s *shell) openTarget(op syntax.RedirOperator, name string) (*stream.File, error) {
	if address, ok := strings.CutPrefix(name, "/dev/tcp/"); ok {
		return s.connectTo(address)
	}
	if !s.options[noclobber] || op != syntax.RdrOut && op != syntax.RdrAll {
		return s.open(name, openFlags[op], 0o666)
	}
	file, err := s.open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if !errors.Is(err, fs.ErrExist) {
		return file, err
	}
	if info, err := s.stat(name); err == nil && !info.Mode().IsRegular() {
		return s.open(name, os.O_WRONLY, 0)
	}
	return nil, errors.New("cannot overwrite existing file")
}

func (s *shell) duplicate(r *syntax.Redirect, target string, undo *redirections) error {
	if target == "-" {
		return s.attach(r, nil, undo)
	}
	number, moves := strings.CutSuffix(target, "-")
	from, err := strconv.Atoi(number)
	if err != nil {
		return fmt.Errorf("%s: ambiguous redirect", target)
	}
	file := s.fds[from]
	if file == nil {
		return fmt.Errorf("%s: Bad file descriptor", script.Text(r.Word))
	}
	if file.Hold(); moves {
		s.install(from, nil, undo)
	}
	return s.attach(r, file, undo)
}

// attach puts a file, or nil to close, at the descriptor that r names.
func (s *shell) attach(r *syntax.Redirect, file *stream.File, undo *redirections) error {
	number := "1"
	if r.N != nil {
		number = r.N.Value
	} else if r.Op.String()[0] == '<' {
		number = "0"
	}
	if name := strings.Trim(number, "{}"); name != number {
		if file != nil {
			return s.assignName(name, strconv.Itoa(s.adopt(file, 10, 1)))
		}
		number, undo = s.expandText("${"+name+"}"), nil
	}
	descriptor, err := strconv.Atoi(number)
	if err != nil || descriptor < 0 || descriptor > maxDescriptor {
		file.Release()
		return fmt.Errorf("%s: Bad file descriptor", number)
	}
	s.install(descriptor, file, undo)
	return nil
}

// adopt puts a file at the first free descriptor from start, going by step.
func (s *shell) adopt(file *stream.File, start, step int) int {
	for n := start; n >= 3 && n <= maxDescriptor; n += step {
		if s.fds[n] == nil {
			s.fds.Set(n, file)
			return n
		}
	}
	if step < 0 {
		return s.adopt(file, start, 1)
	}
	file.Release()
	s.abort("Too many open files")
	return -1
}

func (s *shell) adoptHigh(file *stream.File) int { return s.adopt(file, 63, -1) }
