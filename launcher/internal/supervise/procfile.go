package supervise

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"boxwood"
	"boxwood/services/config"
)

// A Command is a daemon's line of a Procfile.
type Command struct {
	Args []string // the first is an absolute path
	// Swapped says that the line is the operator's.
	Swapped bool
}

// ReadProcfile returns the built-in Procfile, with the lines of file, if one is named, in place of its own.
func ReadProcfile(file, binaries string) (map[string]Command, error) {
	commands, err := parseProcfile("Procfile", boxwood.Procfile, binaries, nil)
	if err != nil || file == "" {
		return commands, err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%w; give --procfile a file of NAME: COMMAND lines", err)
	}
	if file, err = filepath.Abs(file); err != nil {
		return nil, err
	}
	swapped, err := parseProcfile(file, string(text), binaries, commands)
	for name, command := range swapped {
		commands[name] = command
	}
	return commands, err
}

// parseProcfile reads the built-in lines when known is nil, and otherwise the operator's.
func parseProcfile(file, text, binaries string, known map[string]Command) (map[string]Command, error) {
	commands := map[string]Command{}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		refuse := func(format string, args ...any) (map[string]Command, error) {
			return nil, fmt.Errorf("%s:%d: %s", file, i+1, fmt.Sprintf(format, args...))
		}
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, rest, _ := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		args, closed := words(rest)
		switch {
		case len(args) == 0 || !closed:
			return refuse("write NAME: COMMAND, with quotes around a word that holds a space")
		case commands[name].Args != nil:
			return refuse("%s has a line already; remove one", name)
		case known != nil && known[name].Args == nil:
			return refuse("%q is not a daemon; see `box status` for their names", name)
		}
		program := filepath.Join(binaries, args[0])
		if known != nil {
			if program = locate(args[0], filepath.Dir(file), binaries); program == "" {
				return refuse("%q is not a program; name one by its path, which may start from this file's folder", args[0])
			}
		}
		commands[name] = Command{Args: append([]string{program}, args[1:]...), Swapped: known != nil}
	}
	return commands, nil
}

// locate looks for a bare name beside box-launch and then on PATH, and for a path from the Procfile's folder.
func locate(name, dir, binaries string) string {
	if !strings.Contains(name, "/") {
		return config.LookPath(name, binaries+":"+os.Getenv("PATH"))
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if info, err := os.Stat(name); err != nil || info.IsDir() || info.Mode()&0o111 == 0 {
		return ""
	}
	return name
}

// words splits at spaces outside quotes, and says whether every quote was closed. Nothing is expanded.
func words(line string) (all []string, closed bool) {
	var word []byte
	var quote byte
	for _, c := range []byte(line + " ") {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, word = c, append([]byte{}, word...)
		case quote == 0 && (c == ' ' || c == '\t'):
			if word != nil {
				all, word = append(all, string(word)), nil
			}
		default:
			word = append(word, c)
		}
	}
	return all, quote == 0
}
