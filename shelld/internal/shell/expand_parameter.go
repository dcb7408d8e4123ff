package shell

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

// parameter is the value of $name: no item if it is unset, one, or a list.
type parameter struct {
	place
	items []string
	// variable is nil for a positional or special parameter.
	variable *variable.Variable
}

func (p parameter) label() string {
	switch {
	case p.subscript != "" && p.name != p.subscript:
		return p.name + "[" + p.subscript + "]"
	case !syntax.ValidName(p.name):
		return "$" + p.name
	}
	return p.name
}

func (p parameter) holding(items ...string) parameter {
	p.items = items
	return p
}

func (s *shell) specialParameter(name string) (parameter, bool) {
	p := parameter{place: place{name: name}}
	switch name {
	case "@", "*":
		p.subscript = name
		return p.holding(s.params...), true
	case "#":
		return p.holding(strconv.Itoa(len(s.params))), true
	case "?":
		return p.holding(strconv.Itoa(s.status)), true
	case "$":
		return p.holding(strconv.Itoa(s.pid)), true
	case "-":
		return p.holding(s.flags()), true
	case "!":
		if s.lastJobPID != 0 {
			p.items = []string{strconv.Itoa(s.lastJobPID)}
		}
		return p, true
	}
	if name == "" || name[0] < '0' || name[0] > '9' {
		return p, false
	}
	if n, err := strconv.Atoi(name); err == nil && n == 0 {
		p.items = []string{s.name}
	} else if err == nil && n <= len(s.params) {
		p.items = s.params[n-1 : n]
	}
	return p, true
}

func (s *shell) parameterAt(at place, err error) parameter {
	if errors.Is(err, errSubscript) {
		s.complain("%v", err)
		return parameter{place: at}
	} else if err != nil {
		s.abort("%v", err)
	}
	p := parameter{place: at, variable: s.lookup(at)}
	if at.isList() {
		p.items = p.variable.Values()
	} else if value, set := p.variable.Get(at.key); set {
		p.items = []string{value}
	}
	return p
}

func (s *shell) directParameter(x *syntax.ParamExp) parameter {
	name := x.Param.Value
	if p, ok := s.specialParameter(name); ok {
		return p
	}
	if x.Index == nil {
		return s.parameterAt(s.placeOf(name))
	}
	at, err := s.elementOf(name, s.arithmeticText(x.Index))
	if word, ok := x.Index.(*syntax.Word); at.isList() && (!ok || word.Lit() != at.subscript) {
		// A key that merely expands to @ or * names one element.
		at.subscript = `\` + at.subscript
	} else if v := s.lookup(at); at.isList() && x.Length {
		// Counting must not sort the keys.
		return parameter{place: at, variable: v}
	}
	return s.parameterAt(at, err)
}

// parameter looks a parameter up, through any ${!...}.
func (s *shell) parameter(x *syntax.ParamExp) parameter {
	name := x.Param.Value
	if x.Names != 0 {
		names := slices.DeleteFunc(s.vars.Names(), func(candidate string) bool {
			return !strings.HasPrefix(candidate, name) || !s.vars.Get(candidate).Assigned
		})
		return parameter{place: place{name: name, subscript: x.Names.String()}, items: names}
	}
	p := s.directParameter(x)
	switch {
	case !x.Excl:
		return p
	case x.Index != nil && p.isList():
		return p.holding(p.variable.Keys()...)
	case x.Index == nil && s.vars.Get(name).Is(variable.NameRef):
		return p.holding(s.follow(name).name)
	case len(p.items) == 0 && p.variable == nil && syntax.ValidName(name):
		s.abort("%s: invalid indirect expansion", name)
	case len(p.items) == 0:
		return p
	}
	if special, ok := s.specialParameter(p.items[0]); ok {
		return special
	}
	if _, _, valid := splitReference(p.items[0]); !valid {
		s.abort("%s: invalid variable name", p.items[0])
	}
	return s.parameterAt(s.resolveReference(p.items[0]))
}

func (f *fields) addParameter(x *syntax.ParamExp, where setting) {
	s := f.s
	switch {
	case x.Param == nil:
		s.abort("bad substitution")
	case x.Param.Value == script.BadSubstitution && x.Exp != nil:
		s.abort("%s: bad substitution", s.expandString(x.Exp.Word))
	case !x.Dollar.IsValid():
		// name[subscript] within arithmetic, which the evaluator reads.
		f.add(x.Param.Value+"["+protectSubscript(s.arithmeticText(x.Index))+"]", true)
		return
	}
	p := s.parameter(x)
	if x.Exp != nil && x.Exp.Op >= syntax.AlternateUnset && x.Exp.Op <= syntax.AssignUnsetOrNull {
		if f.addFallback(&p, x.Exp, where) {
			return
		}
	} else if len(p.items) == 0 && !p.isList() && s.options[nounset] {
		s.die("%s: unbound variable", p.label())
	} else {
		p = s.operate(p, x)
	}
	if p.isList() {
		f.addList(p.items, p.subscript == "*", where&quoted != 0)
	} else if len(p.items) > 0 {
		f.addExpansion(p.items[0], where&quoted != 0)
	}
}

// addFallback applies - + = and ?, and reports whether it added the operand.
func (f *fields) addFallback(p *parameter, x *syntax.Expansion, where setting) bool {
	s, op := f.s, x.Op.String()
	missing := len(p.items) == 0 || op[0] == ':' && len(p.items) == 1 && p.items[0] == ""
	if where = where&(quoted|document) | operand; where&quoted == 0 {
		where |= tilde
	}
	switch sign := op[len(op)-1]; {
	case sign == '-' && missing, sign == '+' && !missing:
		if x.Word != nil {
			f.addParts(x.Word.Parts, where)
		}
		return true
	case sign == '=' && missing:
		if !syntax.ValidName(p.name) {
			s.abort("%s: cannot assign in this way", p.label())
		}
		if err := s.store(p.place, s.expandAs(x.Word, where), false); err != nil {
			s.abort("%v", err)
		}
		*p = s.parameterAt(p.place, nil)
	case sign == '?' && missing:
		standard := "parameter not set"
		if op[0] == ':' {
			standard = "parameter null or not set"
		}
		s.die("%s: %s", strings.TrimPrefix(p.label(), "$"), cmp.Or(s.expandAs(x.Word, where), standard))
	}
	return false
}

func (s *shell) length(text string) int {
	if s.isUTF8() {
		return utf8.RuneCountInString(text)
	}
	return len(text)
}

// offset gives the position in bytes of a character.
func (s *shell) offset(text string, characters int) int {
	if !s.isUTF8() {
		return characters
	}
	for at := range text {
		if characters--; characters < 0 {
			return at
		}
	}
	return len(text)
}

func (s *shell) slice(p parameter, x *syntax.Slice) parameter {
	start, count := s.expandArithmetic(x.Offset), int64(1<<62)
	if x.Length != nil {
		count = s.expandArithmetic(x.Length)
	}
	if p.isList() && (p.variable.IsArray() || p.name == p.subscript) {
		return p.holding(s.sliceList(p, start, count)...)
	}
	if len(p.items) == 0 {
		return p
	}
	text := p.items[0]
	size := int64(s.length(text))
	if start < 0 {
		start += size
	}
	if start < 0 || start > size {
		return p.holding("")
	}
	end := start + min(count, size-start)
	if count < 0 {
		if end = size + count; end < start {
			s.abort("%d: substring expression < 0", count)
		}
	}
	return p.holding(text[s.offset(text, int(start)):s.offset(text, int(end))])
}

func (s *shell) sliceList(p parameter, start, count int64) []string {
	items, end := p.items, p.variable.End()
	if p.name == p.subscript {
		items = append([]string{s.name}, items...)
		end = int64(len(items))
	}
	if count < 0 {
		s.abort("%d: substring expression < 0", count)
	}
	if start < 0 {
		start += end
	}
	if start < 0 {
		return nil
	}
	at := int(min(start, int64(len(items))))
	if p.variable.Is(variable.Indexed) {
		at = p.variable.Position(start)
	}
	return items[at:][:min(count, int64(len(items)-at))]
}
