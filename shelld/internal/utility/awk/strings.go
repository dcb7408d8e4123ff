package awk

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

func (a *awk) size(v value) int {
	if v.array != nil {
		return len(v.array.elements)
	}
	return a.length(a.text(v))
}

func (a *awk) concatenate(texts []string) string {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	a.Hold(size, "a string")
	return gnu.Concatenate(&a.grower, texts...)
}

func (a *awk) substr(args []value) value {
	text := a.text(args[0])
	text = text[a.seek(text, args[1].integer()-1):]
	if len(args) == 3 {
		text = text[:a.offset(text, args[2].integer())]
	}
	return str(text)
}

func (a *awk) recase(text string, upper bool) string {
	if a.UTF8 && utf8.ValidString(text) {
		if upper {
			return strings.ToUpper(text)
		}
		return strings.ToLower(text)
	}
	changed := []byte(text)
	for i, b := range changed {
		if gnu.IsLetter(b) && upper {
			changed[i] &^= 0x20
		} else if gnu.IsLetter(b) {
			changed[i] |= 0x20
		}
	}
	return string(changed)
}

func (a *awk) regexOptions(ignoreCase bool) regex.Options {
	return regex.Options{Syntax: regex.Extended, Dialect: regex.Awk, UTF8: a.UTF8, IgnoreCase: ignoreCase}
}

func (a *awk) regexp(source string) *regex.Regexp {
	ignoreCase := a.ignoreCase.isTrue()
	if re := a.regexps[source]; re != nil && re.IgnoreCase == ignoreCase {
		return re
	}
	re, err := a.Compile(a.regexOptions(ignoreCase), source)
	if err != nil {
		a.fail("invalid regexp: %s: /%s/", err.Error(), source)
	}
	if len(a.regexps) == 512 {
		clear(a.regexps)
	}
	a.regexps[source] = re
	return re
}

// replace changes the nth match, or every one if n is 0. With groups, \1 and the like name them.
func (a *awk) replace(re *regex.Regexp, text, replacement string, n int, groups bool) (result string, count int) {
	var out []byte
	copied := 0
	for start, end := range re.All(regex.View(text)) {
		if count++; count < n {
			continue
		}
		out, copied = append(out, text[copied:start]...), end
		for i := 0; i < len(replacement); i++ {
			c, escaped := replacement[i], replacement[min(i+1, len(replacement)):]
			switch {
			case c == '&':
				out = append(out, text[start:end]...)
			case c != '\\' || escaped == "":
				out = append(out, c)
			case groups && gnu.IsDigit(escaped[0]):
				if spans, g := re.Submatches(regex.View(text), start, end), 2*int(escaped[0]-'0'); g < len(spans) && spans[g] >= 0 {
					out = append(out, text[spans[g]:spans[g+1]]...)
				}
				i++
			case groups || escaped[0] == '&' || strings.HasPrefix(escaped, `\&`) || strings.HasPrefix(escaped, `\\`):
				out, i = append(out, escaped[0]), i+1
				if !groups && strings.HasPrefix(escaped, `\\\`) {
					out, i = append(out, '\\'), i+2
				}
			default:
				out = append(out, c)
			}
		}
		if a.Hold(len(out), "a string"); n > 0 {
			break
		}
	}
	if count < max(n, 1) {
		return text, 0
	}
	return string(append(out, text[copied:]...)), count
}

func (p *parser) substitution(pattern func() *regex.Regexp, replacement func() value, subject expression, global bool) expression {
	a, n := p.awk, truth(!global).integer()
	if !subject.assignable() {
		subject.cell = func() *value { return new(subject.eval()) }
	}
	target := subject.place()
	return computed(func() value {
		re, with, at := pattern(), a.text(replacement()), target()
		result, count := a.replace(re, a.text(a.load(at)), with, n, false)
		if count > 0 {
			a.store(at, str(result))
		}
		return whole(count)
	})
}

func (a *awk) gensub(re *regex.Regexp, replacement string, how value, text string) value {
	n := max(1, how.integer())
	if strings.IndexAny(how.text, "gG") == 0 {
		n = 0
	}
	result, _ := a.replace(re, text, replacement, n, true)
	return str(result)
}

func (p *parser) match(args []expression) expression {
	a, pattern, position, length := p.awk, p.regexpOf(args[1]), p.global("RSTART"), p.global("RLENGTH")
	var groups func() *array
	if len(args) == 3 {
		groups = p.arrayOf(args[2])
	}
	return computed(func() value {
		text, re := a.text(args[0].eval()), pattern()
		start, end := re.Find(regex.View(text), 0)
		if *position, *length = num(0), num(-1); start >= 0 {
			*position, *length = whole(a.length(text[:start])+1), whole(a.length(text[start:end]))
		}
		if groups == nil {
			return *position
		}
		in := groups()
		if clear(in.elements); start < 0 {
			return *position
		}
		for i, spans := 0, re.Submatches(regex.View(text), start, end); i < len(spans); i += 2 {
			if key, separator := strconv.Itoa(i/2), a.global("SUBSEP").text; spans[i] >= 0 {
				group := text[spans[i]:spans[i+1]]
				*a.cell(in, key) = input(group)
				*a.cell(in, key+separator+"start") = whole(a.length(text[:spans[i]]) + 1)
				*a.cell(in, key+separator+"length") = whole(a.length(group))
			}
		}
		return *position
	})
}

func (p *parser) splitting(args []expression, byContent bool) expression {
	a, into := p.awk, p.arrayOf(args[1])
	separator := append(args, p.variable(map[bool]string{true: "FPAT", false: "FS"}[byContent]))[2]
	pattern := p.regexpOf(separator)
	return computed(func() value {
		var fields []value
		switch text := a.text(args[0].eval()); {
		case byContent:
			fields = findAll(nil, text, pattern())
		case separator.pattern != nil:
			fields = a.splitAt(nil, text, pattern())
		default:
			fields = a.split(nil, text, a.text(separator.eval()))
		}
		a.fill(into(), fields)
		return whole(len(fields))
	})
}

func (a *awk) sprintf(format string, args []value) string {
	var out strings.Builder
	next := func() value {
		if len(args) == 0 {
			a.fail("not enough arguments to satisfy format string")
		}
		v := args[0]
		args = args[1:]
		return v
	}
	for {
		before, after, found := strings.Cut(format, "%")
		if out.WriteString(before); !found {
			return out.String()
		}
		d, rest := a.CutDirective(after, func() int { return next().integer() })
		switch rest = strings.TrimLeft(rest, "hlL"); {
		case strings.HasPrefix(rest, "%"):
			out.WriteByte('%')
			format = rest[1:]
		case strings.IndexAny(rest, "cdieEfFgGosuxX") == 0:
			out.WriteString(a.convert(d, rest[0], next()))
			format = rest[1:]
		default:
			out.WriteByte('%')
			format = after
		}
		a.Hold(out.Len(), "a string")
	}
}

func (a *awk) convert(d gnu.Directive, verb byte, v value) string {
	switch verb {
	case 's', 'c':
		text := a.text(v)
		if x, isNumber := v.asNumber(); verb == 'c' && isNumber && a.UTF8 {
			text = string(rune(x))
		} else if verb == 'c' && isNumber {
			text = string([]byte{byte(int(x))})
		}
		if verb == 'c' {
			d.Precision = 1
		}
		if d.Precision >= 0 {
			text = text[:a.offset(text, d.Precision)]
		}
		return d.Pad(text, a.length(text))
	case 'd', 'i', 'o', 'u', 'x', 'X':
		x := math.Trunc(v.float())
		switch signed := verb == 'd' || verb == 'i'; {
		case !(math.Abs(x) < 1<<63):
			d.Precision = 0
			return d.Number('f', x)
		case signed:
			return d.Number('d', int64(x))
		case verb == 'u':
			verb = 'd'
		}
		return d.Number(verb, uint64(int64(x)))
	}
	return d.Number(verb, v.float())
}
