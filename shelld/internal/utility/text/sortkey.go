package text

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// A sortKey is one -k: a part of the line, and how to compare it.
type sortKey struct {
	field, char       int // where it starts, from 0
	endField, endChar int // a negative field is the line's end, and char 0 the field's
	tab               int // the byte between fields, or -1 for runs of blanks
	skipStart         bool
	skipEnd           bool
	method            byte // one of gMhnRV, or 0
	ignore            byte // d or i
	fold, reverse     bool
	seed              maphash.Seed
}

func (k *sortKey) apply(p *gnu.Program, letters string, atEnd bool) (ok bool) {
	for _, c := range []byte(letters) {
		switch c {
		case 'b':
			k.skipStart, k.skipEnd = k.skipStart || !atEnd, k.skipEnd || atEnd
		case 'd', 'i':
			k.ignore = c
		case 'f':
			k.fold = true
		case 'r':
			k.reverse = true
		case 'g', 'M', 'h', 'n', 'R', 'V':
			if k.method != 0 && k.method != c {
				p.Fatalf("options '-%c%c' are incompatible", min(c, k.method), max(c, k.method))
			}
			k.method, k.seed = c, maphash.MakeSeed()
		default:
			return false
		}
	}
	return true
}

// parseKey reads a -k. A key with no letters of its own takes those of global.
func parseKey(p *gnu.Program, text string, global sortKey) sortKey {
	k, letters := sortKey{endField: -1, tab: global.tab}, ""
	fault := func(what string) { p.Fatalf("%s: invalid field specification %s", what, p.Cite(text)) }
	number := func(from, where string) (int, string) {
		digits, rest := gnu.CutDigits(from)
		if digits == "" {
			p.Fatalf("invalid number %s: invalid count at start of %s", where, p.Cite(from))
		}
		n, _ := strconv.ParseInt(digits, 10, 32)
		return int(n), rest
	}
	for i, part := range strings.SplitN(text, ",", 2) {
		field, rest := number(part, []string{"at field start", "after ','"}[i])
		char := 1 - i
		if strings.HasPrefix(rest, ".") {
			char, rest = number(rest[1:], "after '.'")
		}
		switch letters += rest; {
		case field == 0:
			fault("field number is zero")
		case char == 0 && i == 0:
			fault("character offset is zero")
		case !k.apply(p, rest, i == 1):
			fault("stray character in field spec")
		case i == 0:
			k.field, k.char = field-1, char-1
		default:
			k.endField, k.endChar = field-1, char
		}
	}
	if letters != "" {
		return k
	}
	global.field, global.char, global.endField, global.endChar = k.field, k.char, k.endField, k.endChar
	return global
}

// fieldStart returns where the line's nth field starts.
func (k *sortKey) fieldStart(line []byte, n int) (at int) {
	if k.tab < 0 {
		return skipFields(line, 0, n)
	}
	for ; n > 0; n-- {
		i := bytes.IndexByte(line[at:], byte(k.tab))
		if i < 0 {
			return len(line)
		}
		at += i + 1
	}
	return at
}

func (k *sortKey) text(line []byte) []byte {
	start, end := k.fieldStart(line, k.field), len(line)
	if k.skipStart {
		start = skipBlanks(line, start)
	}
	if k.endField >= 0 {
		end = k.fieldStart(line, k.endField)
		switch {
		case k.endChar > 0 && k.skipEnd:
			end = skipBlanks(line, end) + k.endChar
		case k.endChar > 0:
			end += k.endChar
		case k.tab < 0:
			end = skipFields(line, end, 1)
		default:
			field, _, _ := bytes.Cut(line[end:], []byte{byte(k.tab)})
			end += len(field)
		}
	}
	end = min(end, len(line))
	text := line[min(start+k.char, end):end]
	if k.ignore == 0 {
		return text
	}
	return slices.DeleteFunc(bytes.Clone(text), func(b byte) bool {
		if k.ignore == 'd' {
			return !gnu.IsLetter(b) && !gnu.IsDigit(b) && !gnu.IsBlank(b)
		}
		return b < ' ' || b > '~'
	})
}

func (k *sortKey) compare(a, b []byte) int {
	if a, b = k.text(a), k.text(b); k.reverse {
		a, b = b, a
	}
	switch k.method {
	case 'n':
		return parseDecimal(a).compare(parseDecimal(b))
	case 'h':
		x, y := parseDecimal(a), parseDecimal(b)
		return cmp.Or(cmp.Compare(x.sign*x.unit, y.sign*y.unit), x.compare(y))
	case 'g':
		return cmp.Compare(parseGeneral(a), parseGeneral(b))
	case 'M':
		return cmp.Compare(parseMonth(a), parseMonth(b))
	case 'R':
		return cmp.Or(cmp.Compare(maphash.Bytes(k.seed, a), maphash.Bytes(k.seed, b)), bytes.Compare(a, b))
	case 'V':
		if k.fold {
			a, b = bytes.ToUpper(a), bytes.ToUpper(b)
		}
		return gnu.CompareVersions(string(a), string(b))
	}
	if k.fold {
		return compareFolded(a, b)
	}
	return bytes.Compare(a, b)
}

// A decimal is a number of any length, without leading or trailing zeros.
type decimal struct {
	sign, unit      int
	whole, fraction []byte
}

func parseDecimal(text []byte) decimal {
	d, at := decimal{sign: 1}, skipBlanks(text, 0)
	digits := func() []byte {
		start := at
		for at < len(text) && gnu.IsDigit(text[at]) {
			at++
		}
		return text[start:at]
	}
	if at < len(text) && text[at] == '-' {
		d.sign, at = -1, at+1
	}
	d.whole = bytes.TrimLeft(digits(), "0")
	if at < len(text) && text[at] == '.' {
		at++
		d.fraction = bytes.TrimRight(digits(), "0")
	}
	if len(d.whole)+len(d.fraction) == 0 {
		d.sign = 0
	}
	if at < len(text) {
		d.unit = max(strings.IndexByte("KMGTPEZY", text[at]), strings.IndexByte("k", text[at])) + 1
	}
	return d
}

func (d decimal) compare(e decimal) int {
	if d.sign != e.sign {
		return d.sign - e.sign
	}
	return d.sign * cmp.Or(len(d.whole)-len(e.whole), bytes.Compare(d.whole, e.whole), bytes.Compare(d.fraction, e.fraction))
}

// parseGeneral returns NaN, which sorts first, for what is not a number.
func parseGeneral(text []byte) float64 {
	word := strings.ToLower(string(text[skipBlanks(text, 0):]))
	number := gnu.NumberPrefix(word)
	if before, _, found := strings.Cut(word, "inf"); found && len(before) <= 1 && number == "" {
		number = before + "inf"
	}
	if x, err := strconv.ParseFloat(number, 64); err == nil || x != 0 {
		return x
	}
	return math.NaN()
}

func parseMonth(text []byte) int {
	text = text[skipBlanks(text, 0):]
	if len(text) < 3 {
		return -1
	}
	return strings.Index(" JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC", " "+strings.ToUpper(string(text[:3])))
}
