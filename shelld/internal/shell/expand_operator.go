package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/glob"
	"boxwood/shelld/internal/variable"
)

// operate applies the operator of ${...}, if it has one.
func (s *shell) operate(p parameter, x *syntax.ParamExp) parameter {
	if x.Length {
		n := len(p.items)
		if p.isList() && p.variable != nil {
			n = p.variable.Len()
		} else if !p.isList() && n > 0 {
			n = s.length(p.items[0])
		}
		return parameter{items: []string{strconv.Itoa(n)}}
	}
	if x.Slice != nil {
		return s.slice(p, x.Slice)
	}
	if x.Repl == nil && x.Exp == nil {
		return p
	}
	// The items may be the variable's own, which an operand can change.
	p.items = slices.Clone(p.items)
	var change func(string) string
	switch {
	case x.Repl != nil:
		change = s.replacer(x.Repl)
	case x.Exp.Op == syntax.OtherParamOps:
		return s.transform(p, x.Exp.Word.Lit())
	case x.Exp.Op >= syntax.UpperFirst && x.Exp.Op <= syntax.LowerAll:
		change = s.caseChanger(x.Exp)
	default:
		change = s.trimmer(x.Exp)
	}
	return p.changed(change)
}

func (p parameter) changed(change func(string) string) parameter {
	for i, item := range p.items {
		p.items[i] = change(item)
	}
	return p
}

func (s *shell) trimmer(x *syntax.Expansion) func(string) string {
	pattern := s.expandPattern(x.Word, s.patterns(false))
	op := x.Op.String()
	return func(text string) string {
		if op[0] == '#' {
			return text[max(0, pattern.Prefix(text, len(op) == 2)):]
		}
		if at := pattern.Suffix(text, len(op) == 2); at >= 0 {
			return text[:at]
		}
		return text
	}
}

func (s *shell) replacer(x *syntax.Replace) func(string) string {
	source := s.expandField(x.Orig, tilde).pattern()
	anchor := byte(0)
	if !x.All && source != "" && (source[0] == '#' || source[0] == '%') {
		anchor, source = source[0], source[1:]
	}
	pattern, around := glob.New(source, s.patterns(s.options[nocasematch])), s.replacement(x.With)
	return func(text string) string {
		var out strings.Builder
		for more := source != "" || anchor != 0; more; more = x.All && text != "" {
			start, end := 0, len(text)
			switch anchor {
			case '#':
				end = pattern.Prefix(text, true)
			case '%':
				start = pattern.Suffix(text, true)
			default:
				start, end = pattern.Find(text)
			}
			if start < 0 || end < 0 {
				break
			}
			s.checkSize(out.Len() + len(around)*(end-start))
			out.WriteString(text[:start])
			out.WriteString(strings.Join(around, text[start:end]))
			if text = text[end:]; start == end && x.All {
				_, size := utf8.DecodeRuneInString(text)
				out.WriteString(text[:size])
				text = text[size:]
			}
			s.checkAlive()
		}
		return out.String() + text
	}
}

// replacement gives the pieces between each unquoted &, which stands for the match.
func (s *shell) replacement(word *syntax.Word) []string {
	pieces := []string{""}
	for _, segment := range s.expandField(word, tilde) {
		text := segment.text
		for !segment.quoted && s.options[patsub] {
			at := strings.IndexAny(text, `&\`)
			if at < 0 {
				break
			}
			pieces[len(pieces)-1] += text[:at]
			if text = text[at:]; text[0] == '&' {
				pieces = append(pieces, "")
			} else if strings.HasPrefix(text, `\&`) || strings.HasPrefix(text, `\\`) {
				text = text[1:]
				pieces[len(pieces)-1] += text[:1]
			} else {
				pieces[len(pieces)-1] += `\`
			}
			text = text[1:]
		}
		pieces[len(pieces)-1] += text
	}
	return pieces
}

func (s *shell) mapCase(text string, upper bool) string {
	return s.changeCase(text, upper, true, glob.New("*", glob.Options{}))
}

func (s *shell) caseChanger(x *syntax.Expansion) func(string) string {
	pattern, op := glob.New("*", glob.Options{}), x.Op.String()
	if x.Word != nil {
		pattern = s.expandPattern(x.Word, s.patterns(false))
	}
	return func(text string) string { return s.changeCase(text, op[0] == '^', len(op) == 2, pattern) }
}

func (s *shell) changeCase(text string, upper, all bool, pattern glob.Pattern) string {
	change, wide := unicode.ToLower, s.isUTF8()
	if upper {
		change = unicode.ToUpper
	}
	var out strings.Builder
	for more := text != ""; more; more = all && text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if (r < utf8.RuneSelf || wide && size > 1) && pattern.Match(text[:size]) {
			out.WriteRune(change(r))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String() + text
}

// transform is ${name@letter}.
func (s *shell) transform(p parameter, letter string) parameter {
	switch letter {
	case "E":
		return p.changed(func(text string) string {
			text, _ = escape.Unescape(text, escape.Dollar|s.locale())
			text, _, _ = strings.Cut(text, "\x00")
			return text
		})
	case "P":
		return p.changed(s.expandPrompt)
	case "U", "L", "u":
		return p.changed(func(text string) string {
			return s.changeCase(text, letter != "L", letter != "u", glob.New("*", glob.Options{}))
		})
	case "a":
		if p.variable == nil {
			return p.holding()
		}
		if len(p.items) == 0 {
			p.items = []string{""}
		}
		return p.changed(func(string) string { return p.variable.Attributes.String() })
	case "A":
		return s.asAssignment(p)
	case "K", "k":
		if p.isList() && p.variable.IsArray() {
			return keysAndValues(p, letter == "K")
		}
	}
	return p.changed(escape.Reusable)
}

func (s *shell) asAssignment(p parameter) parameter {
	switch {
	case p.variable == nil || len(p.items) == 0:
		return p.holding()
	case p.isList():
		return p.holding(strings.SplitN(declaration(p.name, p.variable), " ", 3)...)
	case p.variable.Attributes != 0:
		return p.holding("declare -" + p.variable.Attributes.String() + " " + p.name + "=" + escape.Reusable(p.items[0]))
	}
	return p.holding(p.name + "=" + escape.Reusable(p.items[0]))
}

func keysAndValues(p parameter, joined bool) parameter {
	var items []string
	for i, key := range p.variable.Keys() {
		if joined {
			items = append(items, quoteKey(key), escape.Double(p.items[i]))
		} else {
			items = append(items, key, p.items[i])
		}
	}
	if joined && p.variable.Is(variable.Associative) {
		items = append(items, "")
	}
	if joined {
		return p.holding(strings.Join(items, " "))
	}
	return p.holding(items...)
}
