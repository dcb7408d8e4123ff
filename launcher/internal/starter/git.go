package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// repository is what git needs beyond the project, and what in the project git would run.
type repository struct {
	Env       map[string]string
	HTTP, SSH []endpoint
	Local     []string // remotes on this machine
	Runs      []string // folders of hooks and included settings, in the project
	// NoSettings keeps the operator's own settings from git.
	NoSettings bool
}

func (p *plan) addGit() error {
	if p.find("git") == "" {
		return nil
	}
	p.Git = &repository{Env: map[string]string{}}
	if p.has(".git") {
		p.note("Commit .box now and after each edit: git cannot change it in the box, so `git stash` would stop halfway.")
	} else if top := p.ask(p.Workspace, "git", "rev-parse", "--show-toplevel"); top != "" {
		p.note("git will not work in this box, since the repository starts above it. For git, run `box init` in %s instead.", top)
	} else {
		p.note("This folder is not a git repository. For git, run `git init` outside the box.")
	}
	settings := p.ask(p.Workspace, "git", "config", "--null", "--get-regexp", `^(remote\..*\.(push)?url|core\.hookspath|include\.path)$`)
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		switch key {
		case "":
		case "core.hookspath":
			// husky's stubs in .husky/_ run the scripts in .husky.
			p.protect(p.Workspace, strings.TrimSuffix(value, "/_"))
		case "include.path":
			p.protect(filepath.Join(p.Workspace, ".git"), value)
		default:
			p.addRemote(value)
		}
	}
	p.protectHooks()
	return p.checkGitSecrets()
}

func absolute(from, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(from, path)
}

func (p *plan) addRemote(address string) {
	git := p.Git
	if host, _, short := strings.Cut(address, ":"); short && !strings.Contains(host, "/") && !strings.Contains(address, "://") {
		address = "ssh://" + host
	}
	remote, ok := parseEndpoint(address)
	switch {
	case !ok:
		path, err := filepath.EvalSymlinks(absolute(p.Workspace, strings.TrimPrefix(address, "file://")))
		if err == nil && exists(filepath.Join(path, "objects")) && !sandbox.Within(path, p.Workspace) && !slices.Contains(git.Local, p.spell(path)) {
			git.Local = append(git.Local, p.spell(path))
		}
		return
	case slices.Contains(git.HTTP, remote):
		return
	case remote.Scheme == "ssh":
		if server := (endpoint{remote.Scheme, remote.Host, remote.Port, ""}); !slices.Contains(git.SSH, server) {
			git.SSH = append(git.SSH, server)
		}
		return
	}
	git.HTTP = append(git.HTTP, remote)
	switch {
	case remote.Host == config.HostLoopback && !strings.Contains(address, "@"):
		n := len(git.Env) / 2
		git.Env[fmt.Sprint("GIT_CONFIG_KEY_", n)], git.Env[fmt.Sprint("GIT_CONFIG_VALUE_", n)] = "url."+remote.url()+".insteadOf", address
		git.Env["GIT_CONFIG_COUNT"] = strconv.Itoa(n + 1)
	case remote.Host == "github.com" && remote.Scheme == "https" && config.LookPath("gh", os.Getenv("PATH")) != "" && exists(filepath.Join(p.folder("GH_CONFIG_DIR", ".config/gh"), "hosts.yml")):
		p.Routes = append(p.Routes, route{
			Name: fmt.Sprint("github-", len(git.HTTP)), Destination: remote.destination(),
			GitLogin: []string{"sh", "-c", `token=$(gh auth token) && echo "x-access-token:$token"`},
		})
	default:
		p.note("If %s needs a password, give it an [egress] table: git's credential helpers do not run in the box.", remote.destination())
	}
}
