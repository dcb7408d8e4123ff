package gnu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const unitLetters = "KMGTPEZY"

// CutDigits splits text after its leading digits.
func CutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && IsDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsBlank reports whether c is a space or a tab.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' }

// IsSpace reports whether c is ASCII white space.
func IsSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }

// ParseSize reads a count with an optional unit: b, K, KiB, KB, M and so on. A
// count too large to hold is the largest that can be.
func ParseSize(text string) (int64, bool) {
	digits, unit := CutDigits(strings.TrimPrefix(strings.TrimLeft(text, " \t"), "+"))
	if digits+unit == "" {
		return 0, false
	}
	n, _ := strconv.ParseInt(cmp.Or(digits, "1"), 10, 64)
	factor := 1.0
	if unit == "b" {
		factor = 512
	} else if unit != "" {
		power := strings.Index(unitLetters, strings.ToUpper(unit[:1])) + 1
		base := map[string]float64{"": 1024, "iB": 1024, "B": 1000}[unit[1:]]
		if power == 0 || base == 0 {
			return 0, false
		}
		factor = math.Pow(base, float64(power))
	}
	if float64(n)*factor >= math.MaxInt64 {
		return math.MaxInt64, true
	}
	return n * int64(factor), true
}

// Size is ParseSize for an argument, which it calls "invalid WHAT" if it is none.
func (p *Program) Size(text, what string) int64 {
	n, ok := ParseSize(text)
	if !ok {
		p.Fatalf("invalid %s: %s", what, p.Cite(text))
	}
	return n
}

// Count reads an argument that is a whole number, no less than least.
func (p *Program) Count(text string, least int, what string) int {
	n, err := strconv.Atoi(strings.TrimLeft(text, " \t"))
	if err != nil && !errors.Is(err, strconv.ErrRange) || n < least {
		p.Fatalf("invalid %s: %s", what, p.Cite(text))
	}
	return n
}

// Duration reads a number of seconds, or with a suffix of minutes, hours or days.
func (p *Program) Duration(text string) time.Duration {
	number, unit := text, time.Second
	if i := strings.LastIndexAny(text, "smhd"); i > 0 && i == len(text)-1 {
		number = text[:i]
		unit = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}[text[i]]
	}
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || n < 0 || math.IsNaN(n) {
		p.Usagef("invalid time interval %s", p.Cite(text))
	}
	return time.Duration(math.Ceil(min(n*float64(unit), math.MaxInt64/2)))
}

// Sleep waits, unless the call ends first.
func (p *Program) Sleep(d time.Duration) {
	p.Out.Flush()
	select {
	case <-time.After(d):
	case <-p.Context.Done():
		p.CheckAlive()
	}
}

// HumanSize rounds n up to at most three digits and a unit, as ls -h does. The base is 1024 or 1000.
func HumanSize(n int64, base float64) string {
	value, power := float64(n), 0
	for math.Ceil(value) >= base {
		value /= base
		power++
	}
	if power == 0 {
		return strconv.FormatInt(n, 10)
	}
	unit := unitLetters[power-1 : power]
	if base == 1000 && power == 1 {
		unit = "k"
	}
	if tenths := math.Ceil(value * 10); tenths < 100 {
		return fmt.Sprintf("%.1f%s", tenths/10, unit)
	}
	return fmt.Sprintf("%.0f%s", math.Ceil(value), unit)
}

// NumberPrefix returns the longest start of text that is a decimal number, as strtod reads it.
func NumberPrefix(text string) string {
	digitsFrom := func(i int) int {
		for i < len(text) && IsDigit(text[i]) {
			i++
		}
		return i
	}
	afterSign := func(i int) int {
		if i < len(text) && (text[i] == '+' || text[i] == '-') {
			i++
		}
		return i
	}
	start := afterSign(0)
	end := digitsFrom(start)
	count := end - start
	if end < len(text) && text[end] == '.' {
		end = digitsFrom(end + 1)
		count = end - start - 1
	}
	if count == 0 {
		return ""
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		if exponent := afterSign(end + 1); digitsFrom(exponent) > exponent {
			end = digitsFrom(exponent)
		}
	}
	return text[:end]
}

// CompareVersions orders names as sort -V and ls -v do.
func CompareVersions(a, b string) int {
	rank := func(name string) int {
		switch {
		case name == "" || name == "." || name == "..":
			return len(name)
		case name[0] == '.':
			return 3
		}
		return 4
	}
	if order := cmp.Compare(rank(a), rank(b)); order != 0 {
		return order
	}
	if order := compareRuns(withoutSuffixes(a), withoutSuffixes(b)); order != 0 {
		return order
	}
	return compareRuns(a, b)
}

// withoutSuffixes drops endings such as ".tar.gz".
func withoutSuffixes(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot <= 0 || dot == len(name)-1 || IsDigit(name[dot+1]) {
			return name
		}
		for _, c := range []byte(name[dot+1:]) {
			if !IsLetter(c) && !IsDigit(c) && c != '~' {
				return name
			}
		}
		name = name[:dot]
	}
}

func compareRuns(a, b string) int {
	weight := func(text string) int {
		switch {
		case text == "":
			return -1
		case IsDigit(text[0]):
			return 0
		case IsLetter(text[0]):
			return int(text[0])
		case text[0] == '~':
			return -2
		}
		return int(text[0]) + 256
	}
	for a != "" || b != "" {
		for a != "" && !IsDigit(a[0]) || b != "" && !IsDigit(b[0]) {
			if order := cmp.Compare(weight(a), weight(b)); order != 0 {
				return order
			}
			a, b = a[1:], b[1:]
		}
		var x, y string
		x, a = CutDigits(strings.TrimLeft(a, "0"))
		y, b = CutDigits(strings.TrimLeft(b, "0"))
		if order := cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}
