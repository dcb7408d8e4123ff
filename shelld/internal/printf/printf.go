// Package printf formats as bash's printf does.
package printf

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"boxwood/shelld/internal/escape"
)

// MaxWidth bounds a width or a precision.
const MaxWidth = 64 << 20

// flushSize keeps the output of a long run from gathering in memory.
const flushSize = 64 << 10

// Printer formats one call.
type Printer struct {
	// Write takes the output in pieces, and returns false to stop.
	Write func([]byte) bool
	// Complain hears of each bad argument or directive.
	Complain func(message string)
	// Locale is escape.ASCII or 0.
	Locale escape.Dialect
	// Zone gives the time zone of %(...)T.
	Zone func() *time.Location

	args    []string
	out     []byte
	stopped bool
}

// directive is what lies between % and the verb. A missing precision is -1.
type directive struct {
	flags            string
	width, precision int
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

// Print applies the format until the arguments run out.
func (p *Printer) Print(format string, args []string) {
	p.args = args
	for {
		before := len(p.args)
		for rest := format; rest != "" && !p.stopped; {
			rest = p.step(rest)
			if len(p.out) >= flushSize {
				p.flush()
			}
		}
		if p.stopped || len(p.args) == 0 || len(p.args) == before {
			p.flush()
			return
		}
	}
}

func (p *Printer) flush() {
	if len(p.out) > 0 && !p.Write(p.out) {
		p.stopped = true
	}
	p.out = p.out[:0]
}

func (p *Printer) refuse(format string, args ...any) {
	p.flush()
	p.Complain(fmt.Sprintf(format, args...))
	p.stopped = true
}

func (p *Printer) next() (arg string) {
	if len(p.args) > 0 {
		arg, p.args = p.args[0], p.args[1:]
	}
	return arg
}

// step formats the start of format and returns the rest.
func (p *Printer) step(format string) string {
	switch {
	case format[0] == '\\':
		var used int
		p.out, used, _ = escape.Append(p.out, format[1:], escape.Format|p.Locale)
		return format[1+used:]
	case format[0] != '%':
		p.out = append(p.out, format[0])
		return format[1:]
	case strings.HasPrefix(format, "%%"):
		p.out = append(p.out, '%')
		return format[2:]
	}
	rest := strings.TrimLeft(format[1:], "-+ #0'")
	d := directive{flags: format[1 : len(format)-len(rest)], precision: -1}
	if d.width, rest = p.size(rest); d.width < 0 {
		d.flags, d.width = d.flags+"-", -d.width
	}
	if after, ok := strings.CutPrefix(rest, "."); ok {
		d.precision, rest = p.size(after)
	}
	switch rest = strings.TrimLeft(rest, "hjlLtz"); {
	case rest == "":
		p.refuse("`%s': missing format character", format)
		return ""
	case d.width < 0 || max(d.width, d.precision) > MaxWidth:
		p.refuse("a width or precision is over the limit of %d", MaxWidth)
		return ""
	}
	if layout, after, ok := strings.Cut(rest[1:], ")T"); ok && rest[0] == '(' {
		p.text(d, p.moment(layout))
		return after
	}
	p.verb(d, rest[0])
	return rest[1:]
}

func (p *Printer) size(format string) (n int, rest string) {
	if rest, ok := strings.CutPrefix(format, "*"); ok {
		return int(p.integer(true)), rest
	}
	rest = strings.TrimLeft(format, "0123456789")
	n, _ = strconv.Atoi(format[:len(format)-len(rest)])
	return n, rest
}

func (p *Printer) verb(d directive, verb byte) {
	switch verb {
	case 's':
		p.text(d, p.next())
	case 'b':
		var text string
		text, p.stopped = escape.Unescape(p.next(), escape.Argument|p.Locale)
		p.text(d, text)
	case 'q':
		p.text(d, escape.Backslashed(p.next()))
	case 'Q':
		p.pad(d, "", escape.Backslashed(d.truncate(p.next())), false)
	case 'c':
		p.pad(d, "", (p.next() + "\x00")[:1], false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		p.formatInteger(d, verb)
	case 'f', 'F', 'e', 'E', 'g', 'G':
		p.formatFloat(d, verb)
	default:
		p.refuse("`%c': invalid format character", verb)
	}
}

func (p *Printer) moment(layout string) string {
	moment := time.Now()
	if len(p.args) > 0 {
		if seconds := p.integer(true); seconds != -1 && seconds != -2 {
			moment = time.Unix(seconds, 0)
		}
	}
	if layout == "" {
		layout = "%X"
	}
	return timefmt.Format(moment.In(p.Zone()), layout)
}

func (d directive) truncate(text string) string {
	if d.precision >= 0 && d.precision < len(text) {
		return text[:d.precision]
	}
	return text
}

func (p *Printer) text(d directive, text string) { p.pad(d, "", d.truncate(text), false) }

func (p *Printer) pad(d directive, sign, body string, zerosAllowed bool) {
	missing := max(0, d.width-len(sign)-len(body))
	switch {
	case d.has('-'):
		body += strings.Repeat(" ", missing)
	case d.has('0') && zerosAllowed:
		sign += strings.Repeat("0", missing)
	default:
		sign = strings.Repeat(" ", missing) + sign
	}
	p.out = append(append(p.out, sign...), body...)
}
