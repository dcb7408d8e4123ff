package sed

import (
	"bytes"
	"strconv"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// An outcome is how a run of the script ended.
type outcome int

const (
	finished outcome = iota // print the pattern space and read on
	deleted                 // read on
	again                   // run on what is left in the pattern space
)

// edit runs the script on each line of the current input.
func (e *editor) edit() {
	e.number = 0
	for i := range e.code {
		in := &e.code[i]
		in.active = in.from.kind == 'n' && in.from.line == 0 && in.to.kind != 0
		if in.started = in.active; in.name == 'r' && in.from == (address{kind: 'n'}) && !in.active && e.more() {
			e.copyFile(in.text)
		}
	}
	for result := deleted; !e.quitting; {
		if result != again {
			if e.pattern, e.replaced = e.pattern[:0], false; !e.read() {
				return
			}
		}
		if result = e.run(); result == finished && !e.quiet {
			e.out.line(e.pattern, e.ended)
		}
		e.flushAppends()
	}
	e.source.giveBack()
}

func (e *editor) run() outcome {
	for pc := 0; pc < len(e.code); {
		in := &e.code[pc]
		pc++
		if (in.from.kind == 0 || e.selects(in)) == in.negated {
			if in.name == '{' {
				pc = in.number
			}
			continue
		}
		switch in.name {
		case 's':
			e.substitute(in.substitution)
		case 'b', 't', 'T':
			if in.name == 'b' || e.replaced == (in.name == 't') {
				pc = in.number
				e.CheckAlive()
			}
			e.replaced = e.replaced && in.name == 'b'
		case 'c':
			if !in.active {
				e.out.text(in.text)
			}
			return deleted
		case 'd':
			return deleted
		case 'D':
			_, rest, found := bytes.Cut(e.pattern, []byte{e.separator})
			if e.pattern = rest; !found {
				return deleted
			}
			e.CheckAlive()
			return again
		case 'n', 'N':
			if !e.more() {
				return finished
			}
			e.advance(in.name == 'N')
		case 'q':
			e.quitting, e.exitStatus = true, in.number
			return finished
		case 'Q':
			e.quitting, e.exitStatus, e.appends = true, in.number, nil
			return deleted
		default:
			e.perform(in)
		}
	}
	return finished
}

func (e *editor) advance(keep bool) {
	if keep {
		e.pattern = append(e.pattern, e.separator)
	} else {
		if !e.quiet {
			e.out.line(e.pattern, e.ended)
		}
		e.pattern = e.pattern[:0]
	}
	e.flushAppends()
	e.read()
}

// perform runs a command that leaves the flow of the script alone.
func (e *editor) perform(in *instruction) {
	switch in.name {
	case '=':
		e.out.text(strconv.FormatInt(e.number, 10) + "\n")
	case 'a', 'r', 'R':
		e.appends = append(e.appends, in)
		e.Hold(8*len(e.appends), "the text to append")
	case 'e':
		if in.text == "" {
			e.evaluate()
		} else {
			e.out.text(string(e.capture(in.text)))
		}
	case 'F':
		e.out.line([]byte(e.source.name), true)
	case 'g':
		e.pattern, e.ended = append(e.pattern[:0], e.held...), e.heldEnded
	case 'G':
		e.pattern, e.ended = append(append(e.pattern, e.separator), e.held...), e.heldEnded
	case 'h':
		e.held, e.heldEnded = append(e.held[:0], e.pattern...), e.ended
	case 'H':
		e.held = append(append(e.held, e.separator), e.pattern...)
	case 'x':
		e.pattern, e.held, e.ended, e.heldEnded = e.held, e.pattern, e.heldEnded, e.ended
	case 'i':
		e.out.text(in.text)
	case 'l':
		e.list(in.number)
	case 'p':
		e.out.line(e.pattern, e.ended)
	case 'P':
		first, _, found := bytes.Cut(e.pattern, []byte{e.separator})
		e.out.line(first, found || e.ended)
	case 'w':
		in.output.line(e.pattern, e.ended)
	case 'W':
		first, _, found := bytes.Cut(e.pattern, []byte{e.separator})
		in.output.line(first, found || e.ended)
	case 'y':
		e.transliterate(in.mapping)
	case 'z':
		e.pattern = e.pattern[:0]
	}
	e.Hold(max(len(e.pattern), len(e.held)), "the pattern or hold space")
}

func (e *editor) recall(re *regex.Regexp) *regex.Regexp {
	if re != nil {
		e.lastRegexp = re
	} else if e.lastRegexp == nil {
		e.Warnf("-e expression #1, char 0: no previous regular expression")
		e.Exit(1)
	}
	return e.lastRegexp
}

func (e *editor) matches(a *address) bool {
	switch a.kind {
	case 'n':
		return e.number == a.line
	case '~':
		return e.number >= a.line && (e.number-a.line)%a.step == 0
	case '$':
		return !e.more()
	}
	return e.recall(a.re).Match(e.pattern)
}

func (e *editor) selects(in *instruction) bool {
	if in.to.kind == 0 {
		return e.matches(&in.from)
	}
	counted := in.to.kind == 'n' || in.to.kind == '+' || in.to.kind == '*'
	if in.active && counted {
		in.active = e.number < in.last
		return e.number <= in.last || in.to.kind != 'n'
	}
	if in.active {
		in.active = !e.matches(&in.to)
		return true
	}
	if in.from.kind == 'n' { // the line itself may have been passed over
		if in.started || e.number < in.from.line {
			return false
		}
	} else if !e.matches(&in.from) {
		return false
	}
	switch in.started, in.last = true, in.to.line; {
	case in.to.kind == '+':
		in.last = e.number + in.to.step
	case in.to.kind == '*':
		step := max(in.to.step, 1)
		in.last = e.number + step - e.number%step
	case !counted:
		in.active = in.to.kind == '/' || !e.matches(&in.to)
		return true
	}
	in.active = e.number < in.last
	return e.number <= in.last || in.from.kind != 'n' || e.number == in.from.line
}

func (e *editor) flushAppends() {
	for _, in := range e.appends {
		switch in.name {
		case 'a':
			e.out.text(in.text)
		case 'r':
			e.copyFile(in.text)
		default:
			if lines := e.readerOf(in.text); lines != nil {
				if line, ok := lines.Next(); ok {
					e.out.line(line, !lines.Unended)
				}
			}
		}
	}
	e.appends = e.appends[:0]
}

// capture returns the output of a shell command.
func (e *editor) capture(line string) []byte {
	return e.Capture(command.Child{Args: []string{"sh", "-c", line}})
}

func (e *editor) evaluate() {
	e.pattern = bytes.TrimSuffix(e.capture(string(e.pattern)), []byte{e.separator})
}

func (e *editor) list(width int) {
	var text []byte
	column := 0
	for _, b := range e.pattern {
		spelled := string([]byte{b})
		if b == '\\' {
			spelled = `\\`
		} else if b < ' ' || b > '~' {
			spelled = gnu.EscapeByte(b)
		}
		if width > 1 && column+len(spelled) >= width {
			text, column = append(text, "\\\n"...), 0
		}
		text, column = append(text, spelled...), column+len(spelled)
	}
	e.out.text(string(text) + "$\n")
}
