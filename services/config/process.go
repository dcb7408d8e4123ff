package config

// Process is the agent, a tool or a stdio MCP server.
type Process struct {
	Name   string // the table's label; empty for the agent
	Caller string // "agent", "tool.NAME" or "mcp.NAME", which is also the table's key

	// Command is the program and its fixed arguments. Command[0] is absolute, but its links are not
	// followed, since a program such as a virtual environment's python depends on the name it runs by.
	// ${OTEL_EXPORTER_OTLP_*} in the arguments is left for the launcher.
	Command []string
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
