// Package starter writes a project's first box.toml and policy.dw, from what it finds in the project and
// on the machine. It runs none of the project's code, and copies no secret into either file.
package starter

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// Options say what to write a box for.
type Options struct {
	Workspace, Home string // with their links followed
	// Agent is one of Agents. If it is empty, Command is the agent.
	Agent   string
	Command []string
	// NoGate is why the file gate cannot be used here, or nil.
	NoGate error
}

// Files are what to put in .box, and what to tell the operator.
type Files struct {
	Config, Policy string
	Notes          []string
}

// plan is what the templates are filled in from.
type plan struct {
	Options
	path []string // where programs are looked for
	grew bool     // path has folders that the operator's PATH lacks

	Argv       []string
	Env        map[string]string
	Exec       []string
	Tools      []tool // with no gate, the programs that get the project
	Data       map[string]string
	Routes     []route
	Models     []endpoint
	Registries []endpoint
	Git        *repository
	EnvFiles   []string // what a .env is a link to
	notes      []string
}

// Write works out both files.
func Write(options Options) (Files, error) {
	p := &plan{
		Options: options, path: filepath.SplitList(os.Getenv("PATH")),
		Env: map[string]string{"XDG_CACHE_HOME": "${BOX_DATA}/cache"}, Data: map[string]string{},
	}
	for _, dir := range []string{"/usr", "/usr/bin", "/bin"} {
		p.allow(dir)
	}
	if err := p.addAgent(); err != nil {
		return Files{}, err
	}
	p.addToolchains()
	p.addRegistries()
	p.protectEnv()
	if err := p.addGit(); err != nil {
		return Files{}, err
	}
	if p.grew {
		p.Env["PATH"] = strings.Join(p.path, ":")
	}
	return p.render()
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// has reports whether the project has one of these files at its top.
func (p *plan) has(patterns ...string) bool { return len(matching(p.Workspace, patterns...)) > 0 }

// matching returns the names in a folder that match a pattern.
func matching(dir string, patterns ...string) (names []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has none
	for _, entry := range entries {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, entry.Name())
			return matched
		}) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// spell writes a path so that it holds in other clones, and for other people.
func (p *plan) spell(path string) string {
	switch {
	case sandbox.Within(path, p.Workspace):
		return "." + strings.TrimPrefix(path, p.Workspace)
	case sandbox.Within(path, p.Home):
		return "~" + strings.TrimPrefix(path, p.Home)
	}
	return path
}

// folder is the one that a variable names, or else one in the operator's home.
func (p *plan) folder(variable, inHome string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(p.Home, inHome))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
