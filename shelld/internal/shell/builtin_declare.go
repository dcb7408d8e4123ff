package shell

import (
	"fmt"
	"strings"

	"boxwood/shelld/internal/arith"
	"boxwood/shelld/internal/variable"
)

// declaring is one run of declare, typeset, local, export or readonly.
type declaring struct {
	builtin string
	on, off variable.Attributes
	// letters are the options that name no attribute.
	letters string
	level   int
}

func (d declaring) has(letters string) bool { return strings.ContainsAny(d.letters, letters) }

func (s *shell) parseDeclaring(args []string) (d declaring, operands []string, ok bool) {
	d = declaring{builtin: args[0], level: visible}
	allowed := "aAfFgiIlnprtux"
	switch d.builtin {
	case "export":
		d.on, allowed = variable.Exported, "aAfnp"
	case "readonly":
		d.on, allowed = variable.ReadOnly, "aAfp"
	default:
		if level := s.function().level; level > 0 {
			d.level = level
		}
	}
	for operands = args[1:]; len(operands) > 0 && len(operands[0]) > 1 && strings.ContainsAny(operands[0][:1], "-+"); operands = operands[1:] {
		if operands[0] == "--" {
			return d, operands[1:], true
		}
		for _, letter := range []byte(operands[0][1:]) {
			switch attribute := variable.Attribute(letter); {
			case strings.IndexByte(allowed, letter) < 0:
				s.complain("%s: %c%c: invalid option", d.builtin, operands[0][0], letter)
				return d, nil, false
			case letter == 'n' && d.builtin == "export":
				d.on, d.off = 0, variable.Exported
			case letter == 'g':
				d.level = 0
			case attribute == 0:
				d.letters += string(letter)
			case operands[0][0] == '+':
				d.off |= attribute
			default:
				d.on |= attribute
			}
		}
	}
	return d, operands, true
}

func (s *shell) declare(args []string) (result int) {
	d, operands, ok := s.parseDeclaring(args)
	switch {
	case !ok:
		return statusUsage
	case d.builtin == "local" && s.function().level == 0:
		return s.complain("local: can only be used in a function")
	case d.has("fF"):
		return s.declareFunctions(d, operands)
	case len(operands) == 0:
		return s.listVariables(d)
	}
	for _, operand := range operands {
		var err error
		if d.has("p") && d.builtin != "export" && d.builtin != "readonly" {
			err = s.showVariable(operand)
		} else {
			err = s.declareOne(d, operand)
		}
		if err != nil {
			result = s.complain("%s: %v", d.builtin, err)
		}
	}
	return result
}

func (s *shell) declareOne(d declaring, operand string) error {
	if operand == "-" && d.builtin == "local" {
		s.saveOptions()
		return nil
	}
	size := arith.ReferenceLength(operand)
	name, subscript, valid := splitReference(operand[:size])
	rest, appends := strings.CutPrefix(operand[size:], "+")
	value, assigns := strings.CutPrefix(rest, "=")
	if !valid || !assigns && size < len(operand) {
		return fmt.Errorf("`%s': not a valid identifier", operand)
	}
	p, err := s.declaredPlace(d, name)
	if err != nil {
		return err
	}
	elements, isArray := s.literals[operand]
	if assigns && !isArray && (d.builtin == "export" || d.builtin == "readonly") {
		s.traceAssignment(strings.TrimSuffix(operand, value), value)
	}
	if !isArray && subscript == "" && strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") &&
		(d.on&(variable.Indexed|variable.Associative) != 0 || s.peek(p).IsArray()) {
		elements, isArray = s.parseElements(value)
	}
	if s.peek(p).Is(variable.ReadOnly) && !assigns && d.off&variable.ReadOnly == 0 {
		s.vars.Edit(p.name).Attributes = s.peek(p).Attributes&^d.off | d.on&variable.Exported
		return nil
	}
	if err := s.applyAttributes(d, p); err != nil {
		return err
	}
	if subscript != "" {
		p, err = s.subscripted(p, s.peek(p), s.expandSubscript(subscript))
	}
	if err == nil && isArray {
		err = s.storeElements(p, elements, appends)
	} else if err == nil && assigns {
		err = s.store(p, value, appends)
	}
	if v, locked := s.edit(p); locked == nil {
		v.Attributes |= d.on & variable.ReadOnly
	}
	return err
}

func (s *shell) declaredPlace(d declaring, name string) (place, error) {
	outer := s.vars.Get(name)
	shadows := d.level > 0 && (outer == nil || outer.Level() < d.level)
	switch {
	case shadows && outer.Is(variable.ReadOnly) && outer.Level() == 0:
		return place{}, fmt.Errorf("%s: readonly variable", name)
	case shadows, d.level == 0:
		return place{name: name, level: d.level, key: first}, nil
	case (d.on|d.off)&variable.NameRef != 0:
		return place{name: name, level: visible, key: first}, nil
	}
	return s.placeOf(name)
}

func (s *shell) applyAttributes(d declaring, p place) error {
	v, err := s.edit(p)
	switch {
	case err != nil:
		return err
	case d.on&variable.Associative != 0 && v.Is(variable.Indexed):
		return fmt.Errorf("%s: cannot convert indexed to associative array", p.name)
	case d.on&variable.Indexed != 0 && v.Is(variable.Associative):
		return fmt.Errorf("%s: cannot convert associative to indexed array", p.name)
	case v.Is(d.off & (variable.Indexed | variable.Associative)):
		return fmt.Errorf("%s: cannot destroy array variables in this way", p.name)
	}
	if d.on&(variable.Lower|variable.Upper) != 0 {
		v.Attributes &^= variable.Lower | variable.Upper
	}
	scalar, wasScalar := v.Get(first)
	becomesMap := d.on&variable.Associative != 0 && !v.IsArray()
	if v.Attributes = (v.Attributes | d.on&^variable.ReadOnly) &^ d.off; becomesMap && wasScalar {
		v.Reset(nil)
		v.Set(first, scalar)
	}
	return nil
}

func (s *shell) unset(args []string) (result int) {
	given, operands, ok := s.parseFlags(args, "fvn")
	if !ok {
		return statusUsage
	}
	for _, name := range operands {
		var err error
		switch f := s.functions[name]; {
		case given.has('f') || len(given) == 0 && f != nil && s.vars.Get(name) == nil:
			if f != nil && f.attributes&variable.ReadOnly != 0 {
				err = fmt.Errorf("%s: cannot unset: readonly function", name)
			} else {
				delete(s.functions, name)
			}
		case given.has('n'):
			if s.vars.Get(name).Is(variable.NameRef) {
				err = s.unsetPlace(place{name: name})
			}
		default:
			var p place
			if _, _, valid := splitReference(name); !valid && len(given) == 0 {
				continue
			}
			if p, err = s.resolveReference(name); err == nil {
				err = s.unsetPlace(p)
			}
		}
		if err != nil {
			result = s.complain("unset: %v", err)
		}
	}
	return result
}

func (s *shell) unsetPlace(p place) error {
	switch v := s.vars.Get(p.name); {
	case v == nil:
	case v.Is(variable.ReadOnly):
		return fmt.Errorf("%s: cannot unset: readonly variable", p.name)
	case p.isList() && v.Is(variable.Indexed):
		s.vars.Edit(p.name).Reset(nil)
	case p.subscript != "" && v.IsArray():
		s.vars.Edit(p.name).Delete(p.key)
	case p.key.Index == 0:
		s.vars.Unset(p.name, s.function().level)
	}
	return nil
}
