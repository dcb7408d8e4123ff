// Package grants turns a process's lists in box.toml into its sandbox profile. Whatever a deny entry or
// a floor closes stays closed under every grant, or the config is refused.
package grants

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"boxwood/services/config"
	"boxwood/services/filegate"
	"boxwood/services/sandbox"
)

// A Planner plans the processes of one box.
type Planner struct {
	Config *config.Config
	// Floors returns the paths that no grant opens unless it names them.
	Floors func() []filegate.Floor
	// Mounts says that grants are kept by mounts, as on Linux, and so only whole folders can be masked.
	Mounts bool
	// Gate returns the reason why no tree can be served on this machine, if there is one.
	Gate func() error
}

// A Plan is one process's reach.
type Plan struct {
	Process *config.Process
	Profile sandbox.Profile
	// Lifted are the floors that the process's lists name.
	Lifted []Lifted
}

// Lifted is a floor that an entry opens.
type Lifted struct {
	Floor  filegate.Floor
	Access sandbox.Access
}

var listAccess = map[string]sandbox.Access{
	"read": sandbox.Read, "read_file": sandbox.Read, "write": sandbox.Write, "write_file": sandbox.Write,
	"list": sandbox.List, "metadata": sandbox.Stat, "exec": sandbox.Exec,
}

// Plan returns a process's profile, before the daemons furnish it.
func (p *Planner) Plan(process *config.Process) (*Plan, error) {
	if err := p.check(process); err != nil {
		return nil, err
	}
	agent := process == &p.Config.Agent
	plan := &Plan{Process: process, Profile: sandbox.Profile{
		System: true, Proc: true, Fork: true, Scratch: sandbox.SharedScratch, RunScratch: !agent || runsWhatItWrites(process), Network: sandbox.Loopback,
	}}
	if process.NativeEgress {
		plan.Profile.Network = sandbox.HostNetwork
	}
	if slices.ContainsFunc(p.Config.Servers, func(s config.Server) bool { return s.Process == process }) {
		plan.Profile.Scratch = sandbox.OwnScratch
	}
	plan.grant(agent)
	if err := p.close(plan); err != nil {
		return nil, err
	}
	return plan, nil
}

// grant adds the lists, with one grant to a path.
func (plan *Plan) grant(agent bool) {
	process, profile := plan.Process, &plan.Profile
	lists := process.Filesystem
	mediated := func(path string) bool { return covers(lists.Mediated, path) }
	access := map[string]sandbox.Access{}
	if !mediated(process.Program) {
		access[process.Program] = sandbox.Exec
	}
	named := []string{process.Command[0], process.Env["HOME"]}
	for _, list := range lists.Lists() {
		for _, grant := range list.Grants {
			if grant.Written != grant.Path && list.Key != "deny" {
				named = append(named, grant.Written)
			}
			given, direct := listAccess[list.Key]
			if !agent && given == sandbox.Read {
				given = sandbox.Exec
			}
			// A mediated tree already allows running, under the policy.
			if direct && (list.Key != "exec" || !mediated(grant.Path)) {
				access[grant.Path] |= given
			}
		}
	}
	for _, socket := range process.Sockets {
		access[socket.Path] |= sandbox.Connect
	}
	for _, tree := range lists.Mediated {
		delete(access, tree.Path)
		if !covers(lists.Deny, tree.Path) {
			profile.Served = append(profile.Served, sandbox.Served{Path: tree.Path, Access: sandbox.Exec | sandbox.Write, Mediated: true})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(access)) {
		if !covers(lists.Deny, path) {
			profile.Grants = append(profile.Grants, sandbox.Grant{Path: path, Access: access[path]})
		}
	}
	for _, path := range named {
		profile.Links = append(profile.Links, LinksOn(path)...)
	}
}

// runsWhatItWrites reports whether the agent's lists already let it run a file of its own making. Its
// scratch folder, where compilers put their test programs, is then no different.
func runsWhatItWrites(agent *config.Process) bool {
	lists := agent.Filesystem
	return len(lists.Mediated) > 0 || slices.ContainsFunc(lists.Write, func(grant config.Grant) bool { return covers(lists.Exec, grant.Path) })
}

func covers(grants []config.Grant, path string) bool {
	return slices.ContainsFunc(grants, func(grant config.Grant) bool { return sandbox.Within(path, grant.Path) })
}

// maxLinks is the kernel's limit on the links in one path.
const maxLinks = 40

// LinksOn returns each symbolic link that is followed on the way to an absolute path.
func LinksOn(path string) []sandbox.Link {
	var links []sandbox.Link
	for end := 1; end <= len(path) && len(links) < maxLinks; end++ {
		if end < len(path) && path[end] != '/' {
			continue
		}
		target, err := os.Readlink(path[:end])
		if err != nil {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path[:end]), target)
		}
		links = append(links, sandbox.Link{Path: filepath.Clean(path[:end]), Target: target})
		path, end = filepath.Join(target, path[end:]), 0
	}
	return links
}

// check refuses the lists that no sandbox on this machine could keep.
func (p *Planner) check(process *config.Process) error {
	// Before Landlock ABI 9, any socket that a process can see is one that it can connect to.
	runtimeFolders := []string{"/run", "/tmp", "/dev/shm", "/proc", cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run")}
	secrets := p.Config.SecretFiles()
	for _, list := range process.Filesystem.Lists() {
		refuse := func(problem string) error { return p.Config.Refuse(process.Caller+".filesystem."+list.Key, problem) }
		for _, grant := range list.Grants {
			if list.Key == "deny" {
				continue
			}
			if slices.Contains(secrets, grant.Path) {
				return refuse(quote(grant.Written) + " holds one of this box's secrets, which only the gateway may read; remove the entry")
			}
			for _, folder := range runtimeFolders {
				if p.Mounts && (sandbox.Within(folder, grant.Path) || sandbox.Within(grant.Path, "/proc")) {
					return refuse(quote(grant.Written) + " covers a runtime folder, where the host's sockets and processes are; " +
						"grant the folders that you need inside it (the box has its own /tmp, /dev/shm and /proc)")
				}
			}
			if list.Key == "mediated" {
				if err := p.Gate(); err != nil {
					return refuse("needs the file gate, and " + err.Error() + "; write `list` here so that the agent works " +
						"through its shell, and give each tool `read` and `write`")
				}
			}
		}
	}
	return nil
}

func quote(path string) string { return `"` + path + `"` }
