// Package gnu holds the conventions that the utilities share with the GNU tools:
// how options are read, names quoted, errors worded and lines streamed.
//
// A utility ends early as a C program does, by calling Exit or Fatalf, which
// unwind to Main. So do a failed write and the end of the call's context. Only
// the goroutine that Main started may call a method that can end the utility.
package gnu

import (
	"fmt"
	"path"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/regex"
)

// MaxHeld is the most that a utility keeps in memory of anything that it cannot
// stream: one line, or the whole input of sort, tac, diff, jq and the like.
const MaxHeld = 256 << 20

// A Program is one run of a utility.
type Program struct {
	*command.Call
	Name string
	Out  *Writer
	// Status is the exit status so far, and Trouble what a failure makes it.
	Status, Trouble int
	// UTF8 says that the locale's characters are UTF-8 sequences, not bytes.
	UTF8 bool

	answers *Lines
}

type exit struct{}

// Main makes a command of a utility.
func Main(run func(*Program)) command.Func {
	return func(c *command.Call) int {
		p := &Program{Call: c, Name: path.Base(c.Args[0]), Trouble: 1, UTF8: usesUTF8(c)}
		p.Out = p.NewWriter(c.Stdout)
		p.Attempt(func() { run(p) })
		p.Attempt(p.Out.Flush)
		return p.Status
	}
}

// Attempt runs work, and reports whether it finished without ending the utility.
func (p *Program) Attempt(work func()) (finished bool) {
	defer func() {
		switch problem := recover().(type) {
		case nil, exit:
		case regex.Error:
			p.Attempt(p.Out.Flush)
			p.Failf("%v", problem)
		default:
			panic(problem)
		}
	}()
	work()
	return true
}

func usesUTF8(c *command.Call) bool {
	for _, name := range [...]string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale := strings.ToLower(c.Getenv(name)); locale != "" {
			return strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8")
		}
	}
	return false
}

// Exit ends the utility.
func (p *Program) Exit(status int) {
	p.Status = status
	panic(exit{})
}

// CheckAlive ends the utility if its call has ended.
func (p *Program) CheckAlive() {
	if p.Context.Err() != nil {
		p.Exit(p.Trouble)
	}
}

// Compile is regex.Compile for a pattern whose searches end with the call.
func (p *Program) Compile(how regex.Options, patterns ...string) (*regex.Regexp, error) {
	re, err := regex.Compile(how, patterns...)
	if err == nil {
		re.Alive = p.CheckAlive
	}
	return re, err
}

// Notef writes to standard error as it is given, after any output so far. An
// error among the arguments is worded as the C library would, or as the policy did.
func (p *Program) Notef(format string, args ...any) {
	p.Out.Flush()
	_, _ = p.Stderr.Write([]byte(Sprintf(format, args...)))
}

// Sprintf is fmt.Sprintf with errors worded as for Notef.
func Sprintf(format string, args ...any) string {
	worded := make([]any, len(args))
	for i, arg := range args {
		if worded[i] = arg; arg != nil {
			if err, ok := arg.(error); ok {
				worded[i] = filegate.Reason(err)
			}
		}
	}
	return fmt.Sprintf(format, worded...)
}

// Warnf writes "NAME: message" to standard error.
func (p *Program) Warnf(format string, args ...any) {
	p.Notef("%s: %s\n", p.Name, Sprintf(format, args...))
}

// Failf is Warnf for a failure after which the utility goes on.
func (p *Program) Failf(format string, args ...any) {
	p.Status = p.Trouble
	p.Warnf(format, args...)
}

// Fatalf is Warnf for a failure that ends the utility.
func (p *Program) Fatalf(format string, args ...any) {
	p.Warnf(format, args...)
	p.Exit(p.Trouble)
}

// Usagef ends the utility for a fault in its arguments.
func (p *Program) Usagef(format string, args ...any) {
	p.Fatalf("%s\nTry '%s --help' for more information.", Sprintf(format, args...), p.Name)
}

// Check reports err, if there is one, as "NAME: what: reason", and says whether all is well.
func (p *Program) Check(err error, what string, names ...string) bool {
	if err != nil {
		quoted := make([]any, len(names))
		for i, name := range names {
			quoted[i] = p.Quote(name)
		}
		p.Failf("%s: %v", fmt.Sprintf(what, quoted...), err)
	}
	return err == nil
}

// Must is Check for a failure that ends the utility.
func (p *Program) Must(err error, what string, names ...string) {
	if !p.Check(err, what, names...) {
		p.Exit(p.Status)
	}
}

// Hold ends the utility if it would keep more than MaxHeld bytes of something.
func (p *Program) Hold(size int, what string) {
	if size > MaxHeld || size < 0 {
		p.Fatalf("%s is larger than the limit of %d MiB", what, MaxHeld>>20)
	}
}

// Confirm asks a question on standard error, and reads the answer from standard input.
func (p *Program) Confirm(format string, args ...any) bool {
	p.Notef("%s: %s? ", p.Name, Sprintf(format, args...))
	if p.answers == nil {
		p.answers = p.Input("-", p.Stdin).Lines('\n')
	}
	answer, _ := p.answers.Next()
	return len(answer) > 0 && answer[0]|0x20 == 'y'
}
