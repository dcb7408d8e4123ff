package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"boxwood/shelld/internal/arith"
	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

func quoteKey(key string) string {
	if escape.Plain(key) && key != "@" {
		return key
	}
	return escape.Double(key)
}

func arrayLiteral(v *variable.Variable) string {
	items, values := v.Keys(), v.Values()
	for i, key := range items {
		items[i] = "[" + quoteKey(key) + "]=" + escape.Double(values[i])
	}
	if v.Is(variable.Associative) && len(items) > 0 {
		items = append(items, "")
	}
	return "(" + strings.Join(items, " ") + ")"
}

// declaration is a line of `declare -p`.
func declaration(name string, v *variable.Variable) string {
	letters := v.Attributes.String()
	if letters == "" {
		letters = "-"
	}
	switch text := "declare -" + letters + " " + name; {
	case !v.Assigned:
		return text
	case v.IsArray():
		return text + "=" + arrayLiteral(v)
	default:
		return text + "=" + escape.Double(v.String())
	}
}

func (s *shell) showVariable(name string) error {
	v := s.lookup(place{name: name, level: visible})
	if v == nil {
		return fmt.Errorf("%s: not found", name)
	}
	s.print(declaration(name, v) + "\n")
	return nil
}

func (s *shell) listVariables(d declaring) int {
	var out strings.Builder
	for _, name := range s.vars.Names() {
		switch v := s.vars.Get(name); {
		case arith.ReferenceLength(name) != len(name), d.on != 0 && !v.Is(d.on), d.builtin == "local" && v.Level() != d.level:
		case d.on != 0 || d.has("p") || d.builtin == "local":
			out.WriteString(declaration(name, v) + "\n")
		case v.IsArray():
			out.WriteString(name + "=" + arrayLiteral(v) + "\n")
		case v.Assigned && v.String() == "":
			out.WriteString(name + "=\n")
		case v.Assigned:
			out.WriteString(name + "=" + escape.Word(v.String()) + "\n")
		}
	}
	return s.print(out.String())
}

func (f *function) definition(name string) string { return name + " " + script.Function(f.body) + "\n" }

func (s *shell) declareFunctions(d declaring, names []string) (result int) {
	all := len(names) == 0
	if all {
		names = slices.Sorted(maps.Keys(s.functions))
	}
	var out strings.Builder
	for _, name := range names {
		f := s.functions[name]
		switch {
		case f == nil && d.on != 0:
			result = s.complain("%s: %s: not a function", d.builtin, name)
		case f == nil:
			result = 1
		case !all && d.on|d.off != 0:
			changed := *f
			changed.attributes = (f.attributes | d.on) &^ (d.off & variable.Exported)
			s.functions[name] = &changed
		case d.on != 0 && f.attributes&d.on == 0:
		case d.has("F") && !all && !d.has("p"):
			out.WriteString(name + "\n")
		default:
			if !d.has("F") {
				out.WriteString(f.definition(name))
			}
			if d.has("F") || all && f.attributes != 0 {
				out.WriteString("declare -f" + f.attributes.String() + " " + name + "\n")
			}
		}
	}
	return max(result, s.print(out.String()))
}
