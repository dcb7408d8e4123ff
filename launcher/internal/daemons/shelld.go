package daemons

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"boxwood/bus"
	"boxwood/services/config"
	"boxwood/services/sandbox"
)

func init() { Register(string(bus.Shelld), shelld) }

// systemShells are the paths by which agents run a shell, whatever PATH and SHELL say.
var systemShells = []string{"/bin/bash", "/bin/sh", "/usr/bin/bash", "/usr/bin/sh"}

func shelld(b *Box) (*Daemon, error) {
	search := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
	search = append(search, "/usr/bin", "/bin")
	if err := prepareForwarders(b); err != nil {
		return nil, err
	}
	return &Daemon{
		LateProfile:  func() sandbox.Profile { return shelldProfile(b, search) },
		AgentSockets: []string{string(bus.ServiceShell)},
		Setup:        func() (any, error) { return shelldSetup(b, search) },
		Furnish: func(process *config.Process, s *Sandbox) error {
			if process == &b.Config.Agent {
				furnishForwarders(b, s)
				s.Env["PATH"] = forwarderFolder(b) + ":" + s.Env["PATH"]
				if s.Env["SHELL"] == "" {
					s.Env["SHELL"] = forwarderFolder(b) + "/bash"
				}
			}
			return nil
		},
	}, nil
}

func shelldProfile(b *Box, search []string) sandbox.Profile {
	profile := gateProfile(b)
	profile.Libraries, profile.Network = true, sandbox.Loopback
	// To tell a program that no table covers from one that does not exist.
	profile.Grants = append(profile.Grants, sandbox.IfPresent(sandbox.Stat, slices.Concat(search, b.Tables.Exec, []string{"/usr", "/etc/alternatives"})...)...)
	// For the owners' names in a listing.
	profile.Grants = append(profile.Grants, sandbox.IfPresent(sandbox.Read, "/etc/passwd", "/etc/group")...)
	return profile
}

// forwarderNames are the interpreters and the aliases of the MCP servers.
func forwarderNames(c *config.Config) []string {
	names := []string{"sh", "bash", "zsh", "python", "python3"}
	for _, server := range c.Servers {
		if server.Alias != "" && !slices.Contains(names, server.Alias) {
			names = append(names, server.Alias)
		}
	}
	return names
}

func forwarderProgram(b *Box) string { return filepath.Join(b.Binaries, "box-forward") }

func shelldSetup(b *Box, search []string) (bus.ShelldSetup, error) {
	setup := bus.ShelldSetup{
		Files: gateSettings(b), Workspace: b.Config.Workspace, Tables: b.Tables,
		SearchPath: search, Forwarders: forwarderFolder(b),
	}
	for _, server := range b.Config.Servers {
		if server.Alias != "" {
			setup.Aliases = append(setup.Aliases, server.Alias)
		}
	}
	for _, process := range b.Config.Processes() {
		if len(process.Filesystem.Mediated) > 0 {
			setup.Mediated = append(setup.Mediated, process.Caller)
		}
	}
	agent, err := b.Sandbox(&b.Config.Agent)
	if err != nil {
		return setup, err
	}
	setup.Proxy = agent.Env["HTTPS_PROXY"]
	setup.Authority, err = os.ReadFile(filepath.Join(b.Config.BoxDir, "trust", "cert.pem"))
	if errors.Is(err, fs.ErrNotExist) && setup.Proxy == "" {
		err = nil
	}
	return setup, err
}
