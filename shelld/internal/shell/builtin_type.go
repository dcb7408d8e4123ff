package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/glob"
	"boxwood/shelld/internal/variable"
)

var keywords = strings.Fields("if then else elif fi case esac for select while until do done in function time { } ! [[ ]] coproc")

// meaning is one thing that a command's name stands for.
type meaning struct{ kind, brief, description string }

func (s *shell) lookPath(name string) string {
	switch r, err := s.resolve(name); {
	case err != nil:
		return ""
	case strings.Contains(name, "/"):
		return name
	case r.run != nil:
		return systemFolder + name
	default:
		return r.program.Found
	}
}

func (s *shell) meanings(name string, all bool) (list []meaning) {
	if a, ok := s.aliases[name]; ok && s.options[expandAliases] {
		list = append(list, meaning{"alias", "alias " + name + "=" + escape.Single(a.text), "aliased to `" + a.text + "'"})
	}
	if slices.Contains(keywords, name) {
		list = append(list, meaning{"keyword", name, "a shell keyword"})
	}
	if f := s.functions[name]; f != nil {
		list = append(list, meaning{"function", name, "a function\n" + strings.TrimSuffix(f.definition(name), "\n")})
	}
	if builtins[name] != nil {
		list = append(list, meaning{"builtin", name, "a shell builtin"})
	}
	if len(list) > 0 && !all {
		return list[:1]
	}
	if found := s.lookPath(name); found != "" {
		list = append(list, meaning{"file", found, found})
	}
	return list
}

// identify is command -v and -V.
func (s *shell) identify(names []string, verbose bool) int {
	result := 1
	for _, name := range names {
		switch list := s.meanings(name, false); {
		case len(list) > 0 && verbose:
			result = s.print(name + " is " + list[0].description + "\n")
		case len(list) > 0:
			result = s.print(list[0].brief + "\n")
		case verbose:
			s.complain("command: %s: not found", name)
		}
	}
	return result
}

func (s *shell) typeBuiltin(args []string) (result int) {
	given, names, ok := s.parseFlags(args, "afptP")
	if !ok {
		return statusUsage
	}
	pathsOnly := given.has('p') || given.has('P')
	for _, name := range names {
		list := slices.DeleteFunc(s.meanings(name, true), func(m meaning) bool {
			return given.has('P') && m.kind != "file" || given.has('f') && m.kind == "function"
		})
		if len(list) == 0 {
			if result = 1; !pathsOnly && !given.has('t') {
				s.complain("type: %s: not found", name)
			}
		} else if !given.has('a') {
			list = list[:1]
		}
		for _, m := range list {
			switch {
			case given.has('t'):
				s.print(m.kind + "\n")
			case !pathsOnly:
				s.print(name + " is " + m.description + "\n")
			case m.kind == "file":
				s.print(m.brief + "\n")
			}
		}
	}
	return result
}

// hash remembers nothing, since each name is looked up when it is used.
func (s *shell) hash(args []string) (result int) {
	given, names, ok := s.parseFlags(args, "rdt")
	if !ok {
		return statusUsage
	}
	if len(args) == 1 {
		return s.print("hash: hash table empty\n")
	}
	for _, name := range names {
		if list := s.meanings(name, false); len(list) == 0 {
			result = s.complain("hash: %s: not found", name)
		} else if given.has('t') {
			s.print(list[0].brief + "\n")
		}
	}
	return result
}

func (s *shell) alias(args []string) (result int) {
	_, operands, ok := s.parseFlags(args, "p")
	if !ok {
		return statusUsage
	}
	if len(operands) == 0 {
		operands = slices.Sorted(maps.Keys(s.aliases))
	}
	for _, operand := range operands {
		name, text, defines := strings.Cut(operand, "=")
		switch a, known := s.aliases[name]; {
		case defines && (name == "" || strings.ContainsAny(name, " \t\n/$`'\"\\;&|()<>")):
			result = s.complain("alias: `%s': invalid alias name", name)
		case defines:
			s.aliases[name] = alias{text, s.linesRead}
		case !known:
			result = s.complain("alias: %s: not found", name)
		case name[0] == '-':
			s.print("alias -- " + name + "=" + escape.Single(a.text) + "\n")
		default:
			s.print("alias " + name + "=" + escape.Single(a.text) + "\n")
		}
	}
	return result
}

func (s *shell) unalias(args []string) (result int) {
	given, names, ok := s.parseFlags(args, "a")
	if !ok {
		return statusUsage
	}
	if given.has('a') {
		clear(s.aliases)
	}
	for _, name := range names {
		if _, known := s.aliases[name]; !known {
			result = s.complain("unalias: %s: not found", name)
		}
		delete(s.aliases, name)
	}
	return result
}

func (s *shell) variablesWith(attribute variable.Attributes) []string {
	return slices.DeleteFunc(s.vars.Names(), func(name string) bool {
		v := s.vars.Get(name)
		return !v.Assigned || attribute != 0 && !v.Is(attribute) || !syntax.ValidName(name)
	})
}

// compgen lists names, as scripts use it to.
func (s *shell) compgen(args []string) int {
	given, operands, ok := s.parseFlags(args, "abcdefkvA:G:W:")
	if !ok {
		return statusUsage
	}
	prefix := append(operands, "")[0]
	paths := func(suffix string) []string { return s.globbing().Paths(glob.Quote(prefix) + suffix) }
	var words []string
	known := !given.has('A')
	for _, action := range []struct {
		letter byte
		name   string
		list   func() []string
	}{
		{'a', "alias", func() []string { return slices.Sorted(maps.Keys(s.aliases)) }},
		{'b', "builtin", func() []string { return slices.Sorted(maps.Keys(builtins)) }},
		{'c', "command", func() []string {
			return slices.Concat(slices.Sorted(maps.Keys(s.functions)), slices.Sorted(maps.Keys(builtins)), slices.Sorted(maps.Keys(s.call.Utilities)))
		}},
		{'d', "directory", func() (folders []string) {
			for _, folder := range paths("*/") {
				folders = append(folders, strings.TrimSuffix(folder, "/"))
			}
			return folders
		}},
		{'e', "export", func() []string { return s.variablesWith(variable.Exported) }},
		{'f', "file", func() []string { return paths("*") }},
		{'k', "keyword", func() []string { return keywords }},
		{'v', "variable", func() []string { return s.variablesWith(0) }},
		{0, "arrayvar", func() []string { return s.variablesWith(variable.Indexed | variable.Associative) }},
		{0, "function", func() []string { return slices.Sorted(maps.Keys(s.functions)) }},
		{'G', "-", func() []string { return s.globbing().Paths(given['G']) }},
		{'W', "-", func() []string { return strings.Fields(s.expandText(given['W'])) }},
	} {
		if given.has(action.letter) || given['A'] == action.name {
			words, known = append(words, action.list()...), known || given['A'] == action.name
		}
	}
	if !known {
		s.complain("compgen: %s: invalid action name", given['A'])
		return statusUsage
	}
	if words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) }); len(words) == 0 {
		return 1
	}
	return s.print(strings.Join(words, "\n") + "\n")
}
