package printf

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/escape"
)

var (
	integerPrefix = regexp.MustCompile(`^[-+]?(0[xX][[:xdigit:]]+|0[0-7]*|[0-9]+)`)
	floatPrefix   = regexp.MustCompile(`(?i)^[-+]?(0x[[:xdigit:]]+|([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf(inity)?|nan)`)
)

// numeral returns the number that starts the next argument, as C reads it.
func (p *Printer) numeral(prefix *regexp.Regexp) string {
	arg := p.next()
	if arg != "" && (arg[0] == '\'' || arg[0] == '"') {
		r, size := utf8.DecodeRuneInString(arg[1:] + "\x00")
		if size == 1 || p.Locale == escape.ASCII {
			r = rune((arg + "\x00")[1])
		}
		return strconv.Itoa(int(r))
	}
	trimmed := strings.TrimLeft(arg, " \t\n")
	numeral := prefix.FindString(trimmed)
	if numeral != trimmed {
		p.Complain(arg + ": invalid number")
	}
	if numeral == "" {
		return "0"
	}
	return numeral
}

// integer saturates, as C does.
func (p *Printer) integer(signed bool) int64 {
	numeral := p.numeral(integerPrefix)
	if !signed && numeral[0] != '-' {
		n, _ := strconv.ParseUint(strings.TrimPrefix(numeral, "+"), 0, 64)
		return int64(n)
	}
	n, _ := strconv.ParseInt(numeral, 0, 64)
	return n
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (p *Printer) formatInteger(d directive, verb byte) {
	n := p.integer(verb == 'd' || verb == 'i')
	var sign, digits string
	switch verb {
	case 'd', 'i':
		sign, digits = d.sign(n < 0), strings.TrimPrefix(strconv.FormatInt(n, 10), "-")
	case 'u':
		digits = strconv.FormatUint(uint64(n), 10)
	case 'o':
		if digits = strconv.FormatUint(uint64(n), 8); d.has('#') && n != 0 {
			digits = "0" + digits
		}
	default:
		if digits = strconv.FormatUint(uint64(n), 16); d.has('#') && n != 0 {
			sign = "0" + string(verb)
		}
	}
	if verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	if n == 0 && d.precision == 0 {
		digits = ""
	}
	p.pad(d, sign, strings.Repeat("0", max(0, d.precision-len(digits)))+digits, d.precision < 0)
}

// formatFloat keeps the 64 bits of bash's long double, which decide how a
// number such as 2.675 rounds.
func (p *Printer) formatFloat(d directive, verb byte) {
	numeral := p.numeral(floatPrefix)
	rough, _ := strconv.ParseFloat(numeral, 64)
	lower := verb | 0x20
	if d.precision < 0 {
		d.precision = 6
	}
	if lower == 'g' {
		d.precision = max(1, d.precision)
	}
	var digits string
	switch {
	case math.IsNaN(rough):
		digits = "nan"
	case math.IsInf(rough, 0):
		digits = "inf"
	default:
		exact := new(big.Float).SetPrec(64)
		if rough != 0 || strings.ContainsAny(numeral, "xX") {
			_, _, _ = exact.Parse(strings.TrimLeft(numeral, "+-"), 0)
		}
		if digits = exact.Text(lower, d.precision); d.has('#') && lower == 'f' && d.precision == 0 {
			digits += "."
		}
	}
	finite := digits[0] <= '9'
	if verb != lower {
		digits = strings.ToUpper(digits)
	}
	p.pad(d, d.sign(numeral[0] == '-'), digits, finite)
}
