package shell

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/arith"
	"boxwood/shelld/internal/variable"
)

// visible stands for the level of whichever variable a name means now.
const visible = -1

// place is a variable, or one element of it, with name references followed.
type place struct {
	name  string
	level int
	key   variable.Key
	// subscript is "" for the bare name, and may be @ or *.
	subscript string
}

func (p place) isList() bool { return p.subscript == "@" || p.subscript == "*" }

func (s *shell) lookup(p place) *variable.Variable {
	if v := s.peek(p); v != nil {
		return v
	}
	return s.dynamic(p.name)
}

// get reads a variable that the shell itself consults.
func (s *shell) get(name string) string { return s.vars.Get(name).String() }

func (s *shell) integer(name string) int {
	if text := s.get(name); text != "" {
		n, _ := strconv.Atoi(text)
		return n
	}
	return 0
}

func (s *shell) setGlobal(name, value string) *variable.Variable {
	v := s.vars.Edit(name)
	v.Set(variable.First, value)
	return v
}

func (s *shell) setArray(name string, values []string) *variable.Variable {
	v := s.vars.Edit(name)
	v.Attributes = v.Attributes&^variable.Associative | variable.Indexed
	v.Reset(values)
	return v
}

func splitReference(reference string) (name, subscript string, valid bool) {
	name, subscript, _ = strings.Cut(reference, "[")
	valid = reference != "" && arith.ReferenceLength(reference) == len(reference) && subscript != "]"
	return name, strings.TrimSuffix(subscript, "]"), valid
}

// follow gives the reference at the end of a chain of name references.
// After `local -n list=$1` with "list" for $1, that is the global.
func (s *shell) follow(name string) place {
	p := place{name: name, level: visible, key: first}
	for range 8 {
		v := s.vars.Get(p.name)
		if !v.Is(variable.NameRef) || v.String() == "" {
			break
		} else if v.String() == p.name {
			p.level = 0
			break
		}
		p.name = v.String()
	}
	return p
}

// resolveReference reads `name` or `name[subscript]`, whose subscript has yet to be expanded.
func (s *shell) resolveReference(reference string) (place, error) {
	name, subscript, valid := splitReference(reference)
	if !valid {
		return place{}, fmt.Errorf("`%s': not a valid identifier", reference)
	}
	if subscript == "" {
		return s.placeOf(name)
	}
	defer s.descendSubscript()()
	return s.elementOf(name, s.expandSubscript(subscript))
}

func (s *shell) placeOf(name string) (place, error) {
	p := s.follow(name)
	if !strings.Contains(p.name, "[") {
		return p, nil
	}
	return s.resolveReference(p.name)
}

func (s *shell) elementOf(name, subscript string) (place, error) {
	p := s.follow(name)
	return s.subscripted(p, s.lookup(p), subscript)
}

func (s *shell) subscripted(p place, v *variable.Variable, subscript string) (place, error) {
	p.subscript, p.key = subscript, variable.Key{Name: subscript}
	if v.Is(variable.Associative) && subscript == "" {
		return p, fmt.Errorf("%s[]: %w", p.name, errSubscript)
	}
	if v.Is(variable.Associative) || p.isList() {
		return p, nil
	}
	index, err := s.arithmetic(subscript)
	if index < 0 {
		if index += v.End(); index < 0 {
			err = fmt.Errorf("%s[%s]: %w", p.name, subscript, errSubscript)
		}
	}
	p.key.Index, p.subscript = index, strconv.FormatInt(index, 10)
	return p, err
}

var errSubscript = errors.New("bad array subscript")

func (s *shell) peek(p place) *variable.Variable {
	if p.level == visible {
		return s.vars.Get(p.name)
	}
	return s.vars.EditAt(p.name, p.level)
}

func (s *shell) edit(p place) (*variable.Variable, error) {
	if s.peek(p).Is(variable.ReadOnly) {
		return nil, fmt.Errorf("%s: readonly variable", p.name)
	}
	if p.level == visible {
		return s.vars.Edit(p.name), nil
	}
	return s.vars.EditAt(p.name, p.level), nil
}

// convert applies a variable's attributes to a value for it. For an integer, it gives the sum.
func (s *shell) convert(v *variable.Variable, key variable.Key, value string, appends bool) (string, error) {
	old := ""
	if appends {
		old, _ = v.Get(key)
	}
	if v.Is(variable.Integer) {
		base, err := s.arithmetic(old)
		if err != nil {
			return "", err
		}
		n, err := s.arithmetic(value)
		return strconv.FormatInt(base+n, 10), err
	}
	s.checkSize(len(old) + len(value))
	switch {
	case v.Is(variable.Lower):
		return s.mapCase(value, false), nil
	case v.Is(variable.Upper):
		return s.mapCase(value, true), nil
	}
	return value, nil
}

func (s *shell) store(p place, value string, appends bool) error {
	old := s.peek(p)
	if old == nil && s.storeDynamic(p.name, value) {
		return nil
	}
	if p.isList() && !old.Is(variable.Associative) {
		return fmt.Errorf("%s[%s]: %w", p.name, p.subscript, errSubscript)
	}
	value, err := s.convert(old, p.key, value, appends)
	if err != nil {
		return err
	}
	v, err := s.edit(p)
	if err != nil {
		return err
	}
	if p.subscript != "" && !v.IsArray() {
		v.Attributes |= variable.Indexed
	}
	if s.options[allexport] {
		v.Attributes |= variable.Exported
	}
	if p.name == "OPTIND" {
		s.optionOffset = 0
	}
	s.proc.Group.Charge.Add(int64(len(value)) + 16)
	if appends && !v.Is(variable.Integer) {
		v.Append(p.key, value)
	} else {
		v.Set(p.key, value)
	}
	return nil
}

func (s *shell) storeDynamic(name, value string) bool {
	switch name {
	case "SECONDS":
		n, _ := strconv.Atoi(value)
		s.started = time.Now().Add(-time.Duration(n) * time.Second)
	case "RANDOM":
		n, _ := strconv.ParseUint(value, 10, 64)
		s.random = rand.New(rand.NewPCG(n, 0))
	case "_", "LINENO", "BASHPID", "FUNCNAME", "PIPESTATUS":
	default:
		return false
	}
	return true
}

// assignName assigns to a reference that a builtin was given.
func (s *shell) assignName(reference, value string) error {
	p, err := s.resolveReference(reference)
	if err != nil {
		return err
	}
	return s.store(p, value, false)
}

// assignLoopVariable points a name reference at each item, rather than assign through it.
func (s *shell) assignLoopVariable(name, value string) bool {
	if !syntax.ValidName(name) {
		s.abort("`%s': not a valid identifier", name)
	}
	if err := s.store(place{name: name, level: visible, key: variable.First}, value, false); err != nil {
		s.abort("%v", err)
	}
	return true
}

// isUTF8 reports whether the locale counts characters rather than bytes.
func (s *shell) isUTF8() bool {
	for _, name := range []string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if locale := s.get(name); locale != "" {
			return locale != "C" && locale != "POSIX"
		}
	}
	return false
}
