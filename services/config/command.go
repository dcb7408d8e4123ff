package config

import (
	"os"
	"path/filepath"
	"strings"
)

const systemPath = "/usr/bin:/bin"

// command reads a program and its arguments, and makes the program absolute. A bare name is looked up
// on searchPath, the operator's PATH and the system's. With optional, a missing program gives nil and
// no refusal.
func (t *table) command(name, searchPath string, optional bool) []string {
	words := t.strings(name)
	if len(words) == 0 || words[0] == "" {
		if t.has(name) {
			t.fail(name, `names no program; write ["program", "argument"]`)
		}
		return nil
	}
	var program string
	written := words[0]
	switch {
	case !strings.Contains(written, "/"):
		program = LookPath(written, searchPath+":"+os.Getenv("PATH")+":"+systemPath)
	case isRelative(written):
		program = t.absolute(name, written, t.config.Workspace)
	default:
		program = t.absolute(name, written, "")
	}
	if !isProgram(program) {
		if !optional {
			t.failEntry(name, written, "%q is not an executable file, here or on PATH; install it or correct the name, and make each argument a string of its own", written)
		}
		return nil
	}
	words[0] = program
	for i := 1; i < len(words); i++ {
		words[i] = t.config.expand(words[i])
	}
	return words
}

// LookPath finds a program in the absolute folders of a search path, or returns "".
func LookPath(name, searchPath string) string {
	for _, dir := range filepath.SplitList(searchPath) {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && isProgram(path) {
			return path
		}
	}
	return ""
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
