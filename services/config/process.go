package config

import (
	"io/fs"
	"os"
	"strings"
)

// Process is the agent, a tool or a stdio MCP server.
type Process struct {
	Name   string // the table's label; empty for the agent
	Caller string // "agent", "tool.NAME" or "mcp.NAME", which is also the table's key

	// Command is the program and its fixed arguments. Command[0] is absolute, but its links are not
	// followed, since a program such as a virtual environment's python depends on the name it runs by.
	// ${OTEL_EXPORTER_OTLP_*} in the arguments is left for the launcher.
	Command []string
	Named   string // Command[0] as box.toml writes it
	Program string // Command[0] with every link followed

	Workspace  string            // the agent's, unless the table names one
	Env        map[string]string // always holds HOME and PATH
	Filesystem Filesystem

	NativeEgress bool     // network.contain_egress = false
	Sockets      []Socket // network.sockets
}

// Socket is a Unix socket of the host that one tool or server may connect to.
type Socket struct {
	Path string
	Env  string // for an env://NAME entry, NAME; the process's Env already maps it to Path
}

type role int

const (
	roleAgent role = iota
	roleTool
	roleServer
)

// readProcess reads the keys that every process has, on top of the env and the lists of base, if there
// is one. Command is nil for a tool that is left out.
func readProcess(t *table, role role, base *Process) Process {
	p := Process{Caller: strings.Join(t.key, "."), Workspace: t.config.Workspace, Env: readEnv(t, base)}
	t.callers = append(t.callers, p.Caller)
	t.require("command", `["program", "argument"] under [`+t.key.String()+"]")
	if p.Command = t.command("command", p.Env["PATH"], role == roleTool && t.skipMissing); p.Command != nil {
		p.Named, p.Program = t.strings("command")[0], t.links.resolve(p.Command[0])
	}
	p.Filesystem = readFilesystem(t.table("filesystem"), role)
	if role == roleAgent {
		t.forbid("is for tools and MCP servers: the agent always goes through the gateway", "network")
		return p
	}
	if p.Name = t.label(); base != nil {
		p.Filesystem.extend(base.Filesystem)
	}
	if workspace := t.path("workspace", t.config.Workspace); workspace != "" {
		checkWorkspace(t, workspace)
		p.Workspace = workspace
	}
	network := t.table("network")
	p.NativeEgress = !network.bool("contain_egress", true)
	p.Sockets = readSockets(network, p.Env)
	return p
}

// readSockets reads network.sockets. An env://NAME entry whose socket is not there is left out, since
// an ssh-agent runs in some terminals and not in others.
func readSockets(t *table, env map[string]string) []Socket {
	var sockets []Socket
	for _, written := range t.strings("sockets") {
		variable, fromEnv := strings.CutPrefix(written, "env://")
		path := os.Getenv(variable)
		if !fromEnv {
			variable, path = "", t.absolute("sockets", written, "")
		} else if problem := variableProblem(variable); problem != "" {
			t.failEntry("sockets", written, "%q %s; name another", variable, problem)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Type() != fs.ModeSocket || path[0] != '/' {
			if !fromEnv {
				t.failEntry("sockets", written, "%q is not a Unix socket; start its server, or correct the path", written)
			} else if path != "" {
				t.note("%s: %s names no socket, so it is left out", t.child("sockets"), variable)
			}
			continue
		}
		socket := Socket{Path: resolve(path), Env: variable}
		if fromEnv {
			env[variable] = socket.Path
		}
		sockets = append(sockets, socket)
	}
	return sockets
}
