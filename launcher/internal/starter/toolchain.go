package starter

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// tool is a [tool] table.
type tool struct{ Name, Program string }

// toolchains are the programs that are looked for outside the system's folders.
var toolchains = []string{
	"node", "npm", "npx", "pnpm", "yarn", "bun", "deno", "go", "gofmt", "cargo", "rustc", "python3", "pip", "uv",
	"make", "cc", "java", "mvn", "gradle", "ruby", "bundle", "rg", "git",
}

func (p *plan) addToolchains() {
	for _, name := range toolchains {
		program := p.find(name)
		if program == "" {
			continue
		}
		p.allowProgram(program)
		// The box has a Python of its own, and git has its own table.
		if name != "python3" && name != "git" {
			p.Tools = append(p.Tools, tool{name, name})
		}
	}
	if p.has(pythonMarkers...) {
		p.Tools = append(p.Tools, tool{"venv-python", "./.venv/bin/python"}, tool{"venv-pip", "./.venv/bin/pip"})
		if p.NoGate != nil && !p.has(".venv") {
			p.note("For pip, run `python3 -m venv .venv` outside the box first: with no file gate, only a program that is there at the start reaches the project.")
		}
	}
	if p.find("cargo") != "" {
		p.allow(p.folder("RUSTUP_HOME", ".rustup"))
		if home := os.Getenv("RUSTUP_HOME"); home != "" {
			p.Env["RUSTUP_HOME"] = home
		}
	}
}

// find looks on PATH, and then where installers put programs without changing the PATH of every shell.
func (p *plan) find(name string) string {
	outside := slices.DeleteFunc(slices.Clone(p.path), func(dir string) bool { return sandbox.Within(dir, p.Workspace) })
	if program := config.LookPath(name, strings.Join(outside, ":")); program != "" {
		return program
	}
	usual := []string{p.nvm(), filepath.Join(p.folder("CARGO_HOME", ".cargo"), "bin"), filepath.Join(p.Home, ".local/bin"), "/usr/local/go/bin"}
	program := config.LookPath(name, strings.Join(usual, ":"))
	if program != "" {
		p.path, p.grew = append(p.path, filepath.Dir(program)), true
	}
	return program
}

// nvm returns the programs of the newest Node that nvm has, or that matches the project's .nvmrc.
func (p *plan) nvm() string {
	versions := filepath.Join(p.folder("NVM_DIR", ".nvm"), "versions", "node")
	entries, _ := os.ReadDir(versions)                             // nvm may not be installed
	pinned, _ := os.ReadFile(filepath.Join(p.Workspace, ".nvmrc")) // nor the project have a wish
	wanted, number := "v"+strings.Trim(string(pinned), "v \r\n")+".", regexp.MustCompile(`\d+`)
	rank := func(version string) string {
		padded := number.ReplaceAllStringFunc(version, func(n string) string { return strings.Repeat("0", max(8-len(n), 0)) + n })
		if strings.HasPrefix(version+".", wanted) {
			return "z" + padded
		}
		return padded
	}
	if len(entries) == 0 {
		return ""
	}
	best := slices.MaxFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(rank(a.Name()), rank(b.Name())) })
	return filepath.Join(versions, best.Name(), "bin")
}

// allowProgram lets the box run a program, by the name that it was found under too.
func (p *plan) allowProgram(program string) {
	real, err := filepath.EvalSymlinks(program)
	if err != nil {
		return
	}
	p.allow(p.installation(real))
	if real != program {
		p.allow(p.installation(program))
	}
}

// installation is the narrowest folder that holds what a program needs to run.
func (p *plan) installation(program string) string {
	// Managers that keep every version in one folder, so that an upgrade needs no new grant.
	for _, marker := range []string{"/.nvm/versions/", "/.pyenv/", "/.rbenv/", "/.asdf/", "/.volta/", "/mise/", "/claude/versions/", "/opt/homebrew/", "/.linuxbrew/", "/nix/store/", "/node_modules/"} {
		if before, _, found := strings.Cut(program, marker); found {
			return filepath.Clean(before + marker)
		}
	}
	bin := filepath.Dir(program)
	prefix := filepath.Dir(bin)
	switch {
	case filepath.Base(bin) != "bin":
		return program
	case sandbox.Within(p.Home, prefix), sandbox.Within(p.Workspace, prefix), filepath.Base(prefix)[0] == '.', exists(filepath.Join(bin, "rustup")):
		// Folders such as ~/.local and cargo's, wherever that is, also hold tokens and data.
		return bin
	}
	return prefix
}

// allow adds an exec entry, unless another covers it.
func (p *plan) allow(path string) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || sandbox.Within(path, p.Workspace) || sandbox.Within(p.Workspace, path) ||
		slices.ContainsFunc(p.Exec, func(other string) bool { return sandbox.Within(path, other) }) {
		return
	}
	p.Exec = append(slices.DeleteFunc(p.Exec, func(other string) bool { return sandbox.Within(other, path) }), path)
}
