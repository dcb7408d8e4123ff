package gnu

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// maxWidth bounds a directive's width and precision, as package fmt does.
const maxWidth = 1_000_000

// A Directive is the flags, width and precision of a printf conversion.
type Directive struct {
	Flags     string
	Width     int
	Precision int // negative if absent
}

// CutDirective reads what stands between a % and its conversion letter. If star
// is not nil, it supplies a width or precision given as "*".
func (p *Program) CutDirective(text string, star func() int) (d Directive, rest string) {
	rest = strings.TrimLeft(text, "-+ #0'")
	d.Flags, d.Precision = strings.ReplaceAll(text[:len(text)-len(rest)], "'", ""), -1
	number := func() int {
		var digits string
		digits, rest = CutDigits(rest)
		n, _ := strconv.Atoi(digits)
		if digits == "" && star != nil && strings.HasPrefix(rest, "*") {
			n, rest = star(), rest[1:]
		}
		if n > maxWidth || n < -maxWidth {
			p.Fatalf("a field's width or precision is larger than the limit of %d", maxWidth)
		}
		return n
	}
	if d.Width = number(); d.Width < 0 {
		d.Flags, d.Width = d.Flags+"-", -d.Width
	}
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		d.Precision = number()
	}
	return d, rest
}

// Pad fills text, which is length columns wide, to the directive's width.
func (d Directive) Pad(text string, length int) string {
	switch {
	case length >= d.Width:
		return text
	case strings.Contains(d.Flags, "-"):
		return text + strings.Repeat(" ", d.Width-length)
	}
	return strings.Repeat(" ", d.Width-length) + text
}

// Text formats bytes as %s does.
func (d Directive) Text(text string) string {
	if d.Precision >= 0 {
		text = text[:min(len(text), d.Precision)]
	}
	return d.Pad(text, len(text))
}

// Number formats an integer or a float under a verb that C and Go share.
func (d Directive) Number(verb byte, value any) string {
	if x, ok := value.(float64); ok {
		if math.IsInf(x, 0) || math.IsNaN(x) {
			d.Precision = -1
			return d.Text(strings.ToLower(fmt.Sprintf("%+f", x)))
		}
		if d.Precision < 0 {
			d.Precision = 6
		}
	}
	format := "%" + d.Flags
	if d.Width > 0 {
		format += strconv.Itoa(d.Width)
	}
	if d.Precision >= 0 {
		format += "." + strconv.Itoa(d.Precision)
	}
	return fmt.Sprintf(format+string(verb), value)
}
