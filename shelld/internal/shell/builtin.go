package shell

import (
	"strconv"
	"strings"
)

// builtins is filled by init, since the builtins run commands that look in it.
var builtins map[string]implementation

func init() {
	succeed := func(*shell, []string) int { return 0 }
	builtins = map[string]implementation{
		":": succeed, "true": succeed, "false": func(*shell, []string) int { return 1 },

		"break": (*shell).leaveLoops, "continue": (*shell).leaveLoops, "return": (*shell).returnBuiltin,
		"exit": (*shell).exitBuiltin, "logout": (*shell).logout, "shift": (*shell).shift,
		"eval": (*shell).eval, ".": (*shell).sourceBuiltin, "source": (*shell).sourceBuiltin, "exec": (*shell).exec,
		"builtin": (*shell).builtin, "command": (*shell).command, "caller": (*shell).caller,

		"declare": (*shell).declare, "typeset": (*shell).declare, "local": (*shell).declare,
		"export": (*shell).declare, "readonly": (*shell).declare, "unset": (*shell).unset, "let": (*shell).let,
		"set": (*shell).set, "shopt": (*shell).shopt, "getopts": (*shell).getopts,
		"umask": (*shell).umaskBuiltin, "ulimit": (*shell).ulimit,

		"echo": (*shell).echo, "printf": (*shell).printf, "read": (*shell).read,
		"mapfile": (*shell).mapfile, "readarray": (*shell).mapfile, "test": (*shell).testBuiltin, "[": (*shell).testBuiltin,

		"cd": (*shell).cd, "pwd": (*shell).pwd, "pushd": (*shell).pushd, "popd": (*shell).popd, "dirs": (*shell).dirs,

		"trap": (*shell).trap, "kill": (*shell).kill, "wait": (*shell).wait, "jobs": (*shell).jobsBuiltin,
		"disown": (*shell).disown, "fg": (*shell).noJobControl, "bg": (*shell).noJobControl,
		"times": func(s *shell, _ []string) int { return s.print("0m0.000s 0m0.000s\n0m0.000s 0m0.000s\n") },

		"alias": (*shell).alias, "unalias": (*shell).unalias, "type": (*shell).typeBuiltin,
		"hash": (*shell).hash, "compgen": (*shell).compgen,

		// These set up a line editor and a history, which a script has none of.
		"complete": succeed, "compopt": succeed, "bind": succeed, "history": succeed,
	}
	processPrograms = map[string]implementation{
		"nohup": (*shell).wrap, "setsid": (*shell).wrap, "ps": (*shell).ps, "pgrep": (*shell).pgrep, "pkill": (*shell).pgrep,
		"nice": (*shell).wrap, "stdbuf": (*shell).wrap,
	}
}

// flags are a builtin's options, with their values.
type flags map[byte]string

func (f flags) has(letter byte) bool {
	_, given := f[letter]
	return given
}

// parseFlags reads the options that spec lists; a colon follows one that takes a
// value. When it is not ok, it has complained.
func (s *shell) parseFlags(args []string, spec string) (given flags, operands []string, ok bool) {
	given, operands = flags{}, args[1:]
	for len(operands) > 0 && len(operands[0]) > 1 && operands[0][0] == '-' {
		letters := operands[0][1:]
		if operands = operands[1:]; letters == "-" {
			break
		}
		for letters != "" {
			letter := letters[0]
			at := strings.IndexByte(spec, letter)
			if at < 0 || letter == ':' {
				s.complain("%s: -%c: invalid option", args[0], letter)
				return nil, nil, false
			}
			if given[letter], letters = "", letters[1:]; !strings.HasPrefix(spec[at+1:], ":") {
				continue
			}
			if letters == "" && len(operands) == 0 {
				s.complain("%s: -%c: option requires an argument", args[0], letter)
				return nil, nil, false
			} else if letters == "" {
				letters, operands = operands[0], operands[1:]
			}
			given[letter], letters = letters, ""
		}
	}
	return given, operands, true
}

func afterDashes(args []string) []string {
	if len(args) > 1 && args[1] == "--" {
		return args[2:]
	}
	return args[1:]
}

func parseInteger(text string) (int64, error) {
	return strconv.ParseInt(strings.Trim(text, " \t\n"), 10, 64)
}

// count reads the one number that exit, shift and their like take.
func (s *shell) count(args []string, fallback int) (n int, ok bool) {
	operands := afterDashes(args)
	if len(operands) == 0 {
		return fallback, true
	}
	number, err := parseInteger(operands[0])
	if err != nil {
		s.complain("%s: %s: numeric argument required", args[0], operands[0])
		return statusUsage, false
	}
	if len(operands) > 1 {
		s.abort("%s: too many arguments", args[0])
	}
	return int(number), true
}
