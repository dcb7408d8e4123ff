package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

type kind uint8

const (
	unset kind = iota
	numeric
	textual
	fromInput // text that counts as a number if it looks like one
	isArray
)

type value struct {
	kind   kind
	number float64
	text   string
	// An unset variable that is passed to a function has an array too, in case
	// the function makes it one.
	array *array
}

func num(x float64) value     { return value{kind: numeric, number: x} }
func str(text string) value   { return value{kind: textual, text: text} }
func input(text string) value { return value{kind: fromInput, text: text} }
func whole(n int) value       { return num(float64(n)) }

func truth(b bool) value {
	if b {
		return num(1)
	}
	return num(0)
}

func trimSpace(text string) string {
	for text != "" && gnu.IsSpace(text[0]) {
		text = text[1:]
	}
	return text
}

// parseNumber reads the number at the start of text, and says whether that is all of it.
func parseNumber(text string) (x float64, all bool) {
	n, i := 0, 0
	for ; i < len(text) && i < 15 && gnu.IsDigit(text[i]); i++ {
		n = n*10 + int(text[i]-'0')
	}
	if i == len(text) {
		return float64(n), i > 0
	}
	text = trimSpace(text)
	prefix := gnu.NumberPrefix(text)
	if prefix == "" {
		return 0, false
	}
	x, _ = strconv.ParseFloat(prefix, 64)
	return x, trimSpace(text[len(prefix):]) == ""
}

// asNumber returns a value's number, and whether it compares as one.
func (v value) asNumber() (float64, bool) {
	switch v.kind {
	case fromInput:
		return parseNumber(v.text)
	case textual:
		return 0, false
	}
	return v.number, true
}

func (v value) float() float64 {
	if v.kind == textual || v.kind == fromInput {
		x, _ := parseNumber(v.text)
		return x
	}
	return v.number
}

func (v value) integer() int {
	x := v.float()
	if math.IsNaN(x) {
		return 0
	}
	return int(max(math.MinInt32, min(x, math.MaxInt32)))
}

func (v value) isTrue() bool {
	if x, ok := v.asNumber(); ok {
		return x != 0
	}
	return v.text != ""
}

func (a *awk) text(v value) string { return a.textIn(v, a.convFormat) }

func (a *awk) textIn(v value, format *value) string {
	switch x := v.number; {
	case v.kind == isArray:
		a.fail("attempt to use array in a scalar context")
	case v.kind != numeric:
	case x == float64(int64(x)) && math.Abs(x) < 1<<62:
		return strconv.FormatInt(int64(x), 10)
	case math.IsInf(x, 0) || math.IsNaN(x):
		return gnu.Directive{}.Number('f', x)
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 0, 64)
	case format.text == "%.6g" || strings.Contains(format.text, "s"):
		return strconv.FormatFloat(x, 'g', 6, 64)
	default:
		return a.sprintf(format.text, []value{v})
	}
	return v.text
}

func (a *awk) compare(left, right value) int {
	if x, ok := left.asNumber(); ok {
		if y, ok := right.asNumber(); ok {
			return cmp.Compare(x, y)
		}
	}
	return strings.Compare(a.folded(a.text(left)), a.folded(a.text(right)))
}

func (a *awk) folded(text string) string {
	if a.ignoreCase.isTrue() {
		return a.recase(text, false)
	}
	return text
}
