package shell

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

// element is one item of name=(...), expanded.
type element struct {
	subscript, value string
	keyed            bool
}

func (s *shell) assign(a *syntax.Assign) {
	var p place
	var err error
	target := a.Name.Value
	if a.Index != nil {
		subscript := s.arithmeticText(a.Index)
		p, err = s.elementOf(a.Name.Value, subscript)
		target += "[" + subscript + "]"
	} else {
		p, err = s.placeOf(a.Name.Value)
	}
	switch {
	case err != nil:
	case a.Array != nil:
		elements := s.expandElements(a.Array)
		if s.options[xtrace] {
			s.trace(script.Text(a))
		}
		err = s.storeElements(p, elements, a.Append)
	default:
		value := s.expandValue(a.Value)
		s.traceAssignment(target+assignmentOperator(a), value)
		err = s.store(p, value, a.Append)
	}
	if err != nil {
		s.abort("%v", err)
	}
}

func assignmentOperator(a *syntax.Assign) string {
	if a.Append {
		return "+="
	}
	return "="
}

func (s *shell) expandElements(array *syntax.ArrayExpr) []element {
	elements := []element{}
	for _, item := range array.Elems {
		if item.Index != nil {
			elements = append(elements, element{s.arithmeticText(item.Index), s.expandValue(item.Value), true})
			continue
		}
		for _, value := range s.expandWords([]*syntax.Word{item.Value}) {
			elements = append(elements, element{value: value})
		}
		s.checkCount(len(elements))
	}
	return elements
}

func (s *shell) storeElements(p place, elements []element, appends bool) error {
	v, err := s.edit(p)
	if err != nil {
		return err
	}
	if v.Assigned = true; !v.IsArray() {
		v.Attributes |= variable.Indexed
	}
	if !appends {
		v.Reset(nil)
	}
	paired := v.Is(variable.Associative) && len(elements) > 0 && !elements[0].keyed
	next := v.End()
	for i := 0; i < len(elements); i++ {
		e, target := elements[i], p
		if paired {
			e = element{subscript: e.value, keyed: true}
			if i++; i < len(elements) {
				e.value = elements[i].value
			}
		}
		if target.key.Index = next; e.keyed {
			target, err = s.subscripted(p, s.peek(p), e.subscript)
		} else if v.Is(variable.Associative) {
			err = fmt.Errorf("%s: %s: must use subscript when assigning associative array", p.name, e.value)
		}
		if err == nil {
			err = s.store(target, e.value, false)
		}
		if err != nil {
			return err
		}
		next = target.key.Index + 1
	}
	return nil
}

// storeList replaces an indexed array, for read -a and mapfile.
func (s *shell) storeList(name string, values []string) error {
	if !syntax.ValidName(name) {
		return fmt.Errorf("`%s': not a valid identifier", name)
	}
	p, err := s.placeOf(name)
	if err != nil {
		return err
	}
	if s.peek(p).Is(variable.Associative) {
		return fmt.Errorf("%s: not an indexed array", name)
	}
	elements := make([]element, len(values))
	for i, value := range values {
		elements[i].value = value
	}
	return s.storeElements(p, elements, false)
}

// expandDeclaration gives the arguments of declare and its like, in which an
// assignment is not split. Arrays come apart, under the text of their argument.
func (s *shell) expandDeclaration(c *syntax.DeclClause) (args []string, literals map[string][]element) {
	args = []string{c.Variant.Value}
	for _, a := range c.Args {
		if a.Name == nil {
			args = append(args, s.expandWords([]*syntax.Word{a.Value})...)
			continue
		}
		arg := a.Name.Value
		if a.Index != nil {
			arg += "[" + protectSubscript(s.arithmeticText(a.Index)) + "]"
		}
		switch {
		case a.Array != nil:
			arg = script.Text(a)
			if literals == nil {
				literals = map[string][]element{}
			}
			literals[arg] = s.expandElements(a.Array)
		case !a.Naked:
			arg += assignmentOperator(a) + s.expandValue(a.Value)
		}
		args = append(args, arg)
	}
	return args, literals
}

// parseElements reads the (...) that declare was given as one quoted word.
func (s *shell) parseElements(text string) ([]element, bool) {
	lines, err := script.Parse("_="+text, true)
	if err != nil || len(lines) != 1 || len(lines[0]) != 1 {
		return nil, false
	}
	c, ok := lines[0][0].Cmd.(*syntax.CallExpr)
	if !ok || len(c.Assigns) != 1 || c.Assigns[0].Array == nil {
		return nil, false
	}
	return s.expandElements(c.Assigns[0].Array), true
}
