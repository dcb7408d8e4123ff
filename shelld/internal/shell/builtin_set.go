package shell

import (
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"boxwood/shelld/internal/process"
)

// applyOptions applies the options of set, or of bash itself, whose own letters
// it returns. Closed reports a -- at their end.
func (s *shell) applyOptions(args []string, own string) (rest []string, given string, closed, ok bool) {
	for len(args) > 0 && args[0] != "" && strings.ContainsAny(args[0][:1], "-+") {
		word := args[0]
		if args = args[1:]; word == "--" || word == "-" {
			return args, given, word == "--", true
		}
		on := word[0] == '-'
		for _, letter := range []byte(word[1:]) {
			o, known := findOption(func(e optionEntry) bool { return e.letter == letter })
			switch isOwn := strings.IndexByte(own, letter) >= 0; {
			case letter == 'o' && len(args) == 0:
				s.listOptions(false, !on, func(option) bool { return true })
				continue
			case letter == 'o' || letter == 'O' && isOwn && len(args) > 0:
				if o, known = optionNamed(args[0], letter == 'O'); !known {
					s.complain("set: %s: invalid option name", args[0])
					return nil, "", false, false
				}
				args = args[1:]
			case isOwn:
				given += string(letter)
				continue
			case !known:
				s.complain("set: %c%c: invalid option", word[0], letter)
				return nil, "", false, false
			}
			s.options[o] = on
		}
	}
	return args, given, false, true
}

func (s *shell) set(args []string) int {
	if len(args) == 1 {
		s.listVariables(declaring{})
		return s.declareFunctions(declaring{}, nil)
	}
	rest, _, closed, ok := s.applyOptions(args[1:], "")
	if !ok {
		return statusUsage
	}
	if closed || len(rest) > 0 {
		if s.params = rest; s.function().level == 0 {
			s.paramSets++
		}
	}
	return 0
}

func (s *shell) listOptions(isShopt, reusable bool, wanted func(option) bool) int {
	var out strings.Builder
	for i, entry := range optionTable {
		if entry.isShopt != isShopt || !wanted(option(i)) {
			continue
		}
		forms := []string{"%-15s\toff\n", "%-15s\ton\n"}
		if reusable && isShopt {
			forms = []string{"shopt -u %s\n", "shopt -s %s\n"}
		} else if reusable {
			forms = []string{"set +o %s\n", "set -o %s\n"}
		}
		fmt.Fprintf(&out, forms[status(!s.options[i])], entry.name)
	}
	return s.print(out.String())
}

func (s *shell) shopt(args []string) (result int) {
	given, names, ok := s.parseFlags(args, "supqo")
	if !ok {
		return statusUsage
	}
	isShopt, changes := !given.has('o'), given.has('s') || given.has('u')
	if len(names) == 0 && !given.has('q') {
		return s.listOptions(isShopt, given.has('p'), func(o option) bool { return !changes || s.options[o] == given.has('s') })
	}
	for _, name := range names {
		o, known := optionNamed(name, isShopt)
		switch {
		case !known:
			result = s.complain("shopt: %s: invalid shell option name", name)
		case changes:
			s.options[o] = given.has('s')
		default:
			if result = max(result, status(s.options[o])); !given.has('q') {
				s.listOptions(isShopt, given.has('p'), func(other option) bool { return other == o })
			}
		}
	}
	return result
}

func (s *shell) getopts(args []string) int {
	if len(args) < 3 {
		s.warn("getopts: usage: getopts optstring name [arg ...]\n")
		return statusUsage
	}
	words := args[3:]
	if len(words) == 0 {
		words = s.params
	}
	spec, quiet := strings.CutPrefix(args[1], ":")
	index, offset := max(1, s.integer("OPTIND")), s.optionOffset
	s.vars.Unset("OPTARG", 0)
	answer := func(letter string, result int) int {
		if s.setGlobal("OPTIND", strconv.Itoa(index)); s.assignName(args[2], letter) != nil {
			return s.complain("getopts: `%s': not a valid identifier", args[2])
		}
		s.optionOffset = offset
		return result
	}
	if index > len(words) || len(words[index-1]) < 2 || words[index-1][0] != '-' {
		index, offset = min(index, len(words)+1), 0
		return answer("?", 1)
	}
	word := words[index-1]
	if word == "--" {
		index++
		return answer("?", 1)
	}
	if offset == 0 || offset >= len(word) {
		offset = 1
	}
	letter, value := word[offset:offset+1], word[offset+1:]
	at := strings.Index(spec, letter)
	takesValue := at >= 0 && strings.HasPrefix(spec[at+1:], ":")
	if offset++; value == "" || takesValue {
		index, offset = index+1, 0
	}
	problem, quietLetter := "illegal option", "?"
	switch {
	case at < 0 || letter == ":":
	case !takesValue:
		return answer(letter, 0)
	case value == "" && index > len(words):
		problem, quietLetter = "option requires an argument", ":"
	default:
		if value == "" {
			value, index = words[index-1], index+1
		}
		s.setGlobal("OPTARG", value)
		return answer(letter, 0)
	}
	if quiet {
		s.setGlobal("OPTARG", letter)
		return answer(quietLetter, 0)
	}
	if s.get("OPTERR") != "0" {
		s.warn(fmt.Sprintf("%s: %s -- %s\n", s.name, problem, letter))
	}
	return answer("?", 0)
}

var modeClause = regexp.MustCompile(`^([ugoa]*)([-+=])([rwx]*)$`)

func (s *shell) umaskBuiltin(args []string) int {
	given, operands, ok := s.parseFlags(args, "pS")
	if !ok {
		return statusUsage
	}
	if len(operands) > 0 {
		mask, ok := parseMask(operands[0], s.umask)
		if !ok {
			return s.complain("umask: %s: invalid mode", operands[0])
		}
		if s.umask = mask; !given.has('S') {
			return 0
		}
	}
	text := fmt.Sprintf("%04o", uint32(s.umask))
	if allowed := (0o777 &^ s.umask).String(); given.has('S') {
		text = strings.ReplaceAll("u="+allowed[1:4]+",g="+allowed[4:7]+",o="+allowed[7:], "-", "")
	} else if given.has('p') {
		text = "umask " + text
	}
	return s.print(text + "\n")
}

func parseMask(text string, mask fs.FileMode) (fs.FileMode, bool) {
	if n, err := strconv.ParseUint(text, 8, 12); err == nil {
		return fs.FileMode(n) & 0o777, true
	}
	bits := func(letters string) (mode fs.FileMode) {
		for _, letter := range letters {
			mode |= map[rune]fs.FileMode{'u': 0o700, 'g': 0o70, 'o': 0o7, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}[letter]
		}
		return mode
	}
	for clause := range strings.SplitSeq(text, ",") {
		match := modeClause.FindStringSubmatch(clause)
		if match == nil {
			return 0, false
		}
		who := bits(match[1])
		if who == 0 {
			who = 0o777
		}
		switch what := who & bits(match[3]); match[2] {
		case "+":
			mask &^= what
		case "-":
			mask |= what
		default:
			mask = (mask | who) &^ what
		}
	}
	return mask, true
}

// ulimit reports the shell's own limits. Its commands share one process, so it
// cannot set a limit for some of them, and says so unless nothing would change.
func (s *shell) ulimit(args []string) int {
	given, operands, ok := s.parseFlags(args, "SHacdfmnstuv")
	if !ok {
		return statusUsage
	}
	if len(given) == 0 {
		given['f'] = ""
	}
	var out strings.Builder
	for _, limit := range []struct {
		letter      byte
		name, value string
	}{
		{'c', "core file size", "0"}, {'d', "data seg size", "unlimited"}, {'f', "file size", "unlimited"},
		{'m', "max memory size", "unlimited"}, {'n', "open files", strconv.Itoa(maxDescriptor + 1)},
		{'s', "stack size", "8192"}, {'t', "cpu time", "unlimited"},
		{'u', "max user processes", strconv.Itoa(process.MaxPerGroup)}, {'v', "virtual memory", "unlimited"},
	} {
		switch {
		case given.has('a'):
			fmt.Fprintf(&out, "%-28s (-%c) %s\n", limit.name, limit.letter, limit.value)
		case !given.has(limit.letter):
		case len(operands) == 0:
			out.WriteString(limit.value + "\n")
		case operands[0] != limit.value:
			return s.complain("ulimit: %s: cannot modify limit: the box's shell sets no limits", limit.name)
		}
	}
	return s.print(out.String())
}
