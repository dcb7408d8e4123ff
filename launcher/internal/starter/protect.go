package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// protect keeps the agent from changing a path that git would run or obey.
func (p *plan) protect(from, path string) {
	if !strings.HasPrefix(path, "~") {
		p.Git.Runs = p.withTargets(p.Git.Runs, absolute(from, path))
	}
}

// protectHooks covers the hooks that are links to the project's scripts, and hook managers' settings.
func (p *plan) protectHooks() {
	if hooks := p.ask(p.Workspace, "git", "rev-parse", "--git-path", "hooks"); hooks != "" {
		hooks = absolute(p.Workspace, hooks)
		p.Git.Runs = p.withTargets(p.Git.Runs, hooks)
		for _, name := range matching(hooks, "*") {
			p.Git.Runs = p.withTargets(p.Git.Runs, filepath.Join(hooks, name))
		}
	}
	for _, name := range matching(p.Workspace, ".pre-commit-config.yaml", "lefthook*.*", ".lefthook*") {
		p.protect(p.Workspace, name)
	}
}

// protectEnv covers the files that a .env is a link to, since a rule sees a path with its links followed.
func (p *plan) protectEnv() {
	for _, name := range matching(p.Workspace, ".env", ".env.*", ".envrc") {
		path := filepath.Join(p.Workspace, name)
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path && !slices.Contains([]string{".example", ".sample", ".template"}, filepath.Ext(name)) {
			p.EnvFiles = p.withTargets(p.EnvFiles, path)
		}
	}
}

// withTargets adds a path, and each that its links lead through, if it is among the project's own files.
func (p *plan) withTargets(paths []string, path string) []string {
	add := func(path string) {
		spelled := p.spell(path)
		if sandbox.Within(path, p.Workspace) && path != p.Workspace && !sandbox.Within(spelled, "./.git/hooks") &&
			!slices.ContainsFunc(paths, func(other string) bool { return sandbox.Within(spelled, other) }) {
			paths = append(paths, spelled)
		}
	}
	const maxLinks = 40
	for range maxLinks {
		add(path)
		for dir := filepath.Dir(path); sandbox.Within(dir, p.Workspace); dir = filepath.Dir(dir) {
			if _, err := os.Readlink(dir); err == nil {
				add(dir)
			}
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
			add(path)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = absolute(filepath.Dir(path), target)
	}
	return paths
}

// gitSecret matches a key, a newline and a value that hold a credential.
var gitSecret = regexp.MustCompile(`(?i)://[^/@\s]*:[^/@\s]+@|https?://[\w-]{32,}@|^.*(extraheader|token|password|\.(smtp)?pass|secret|apikey)\n.|password=[\w-]`)

// secretSetting names the first setting in a git config that holds a credential, or is "".
func (p *plan) secretSetting(source ...string) string {
	for setting := range strings.SplitSeq(p.ask(p.Workspace, "git", append([]string{"config", "--null", "--list"}, source...)...), "\x00") {
		if key, _, _ := strings.Cut(setting, "\n"); gitSecret.MatchString(setting) {
			return regexp.MustCompile(`//.*@`).ReplaceAllString(key, "//...@")
		}
	}
	return ""
}

// checkGitSecrets keeps credentials from git, which would print them for the agent.
func (p *plan) checkGitSecrets() error {
	if key := p.secretSetting("--local"); key != "" && p.has(".git") {
		return fmt.Errorf("this repository's git setting %s holds a credential, which the agent could read; "+
			"take it out with `git config --edit`, run `box init` again, and give the host an [egress] table (docs/secrets.md)", key)
	}
	for _, file := range []string{".gitconfig", ".config/git/config"} {
		if key := p.secretSetting("--file", filepath.Join(p.Home, file)); key != "" {
			p.Git.NoSettings = true
			p.note("%s in ~/%s holds a credential, so git in the box does not get your settings. "+
				"Set the author for this repository with `git config user.name NAME` and `git config user.email ADDRESS`.", key, file)
		}
	}
	return nil
}
