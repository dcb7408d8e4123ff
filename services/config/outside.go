package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// boxWrites reports whether the box is meant to write at a path, as it is spelled or as it resolves.
func (c *Config) boxWrites(path string) bool {
	trees := []Grant{{Path: c.Workspace}, {Path: c.DataDir}, {Path: c.GitDir}}
	for _, process := range c.Processes() {
		trees = slices.Concat(trees, process.Filesystem.Write, process.Filesystem.WriteFile, process.Filesystem.Mediated)
	}
	path = filepath.Clean(path)
	known := links{}
	spellings := []string{path, known.resolve(path)}
	for dir := range ancestors(path) { // a link in such a tree may lead out of it today, and not tomorrow
		spellings = append(spellings, known.resolve(dir))
	}
	return slices.ContainsFunc(trees, func(tree Grant) bool {
		return tree.Path != "" && slices.ContainsFunc(spellings, func(spelling string) bool { return sandbox.Within(spelling, tree.Path) })
	})
}

// outsideCommand reads a command that the launcher runs in dir, with the operator's authority.
func (t *table) outsideCommand(name, dir string) []string {
	if t.strings(name); !t.has(name) {
		return nil
	}
	command := t.command(name, strings.Join(t.config.outsidePath(), ":"), false)
	for _, file := range filesNamed(command, dir) {
		if t.config.boxWrites(file) {
			t.fail(name, "%q is in the workspace or a write grant, where the box could change what runs outside it; move it out", file)
		}
	}
	return command
}

func filesNamed(command []string, dir string) (files []string) {
	for _, word := range command {
		if !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			files = append(files, filepath.Clean(word))
		}
	}
	return files
}

func (c *Config) outsidePath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) || c.boxWrites(dir) })
}

// OutsideEnv is the operator's environment for a command that runs outside the box, less whatever would
// have it load the box's files: an activated virtual environment, say, or node_modules/.bin on PATH.
func (c *Config) OutsideEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PATH" || name == "PWD" {
			return true
		}
		loads := slices.ContainsFunc(loadsCode, func(pattern string) bool { return strings.HasPrefix(name, strings.TrimSuffix(pattern, "*")) })
		paths := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`:="'`, r) })
		return (loads || name == "NODE_PATH" || name == "VIRTUAL_ENV") &&
			slices.ContainsFunc(append(paths, strings.Fields(value)...), func(path string) bool { return filepath.IsAbs(path) && c.boxWrites(path) })
	})
	return append(env, "PATH="+cmp.Or(strings.Join(c.outsidePath(), ":"), systemPath))
}
