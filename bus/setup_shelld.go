package bus

import "boxwood/services/tooltable"

// ShelldSetup is shelld's setup. Its listener is Daemon.Files[string(ServiceShell)].
type ShelldSetup struct {
	Files     FileSettings
	Workspace string
	Tables    tooltable.Tables
	// SearchPath is the operator's PATH.
	SearchPath []string
	// Forwarders is the folder in which the agent finds sh, bash and python3.
	Forwarders string
	// Aliases are the names that start the stdio MCP servers.
	Aliases []string
	// Mediated names the callers whose file operations fsd decides.
	Mediated []string
	// Proxy is the gateway's URL for the agent, and Authority its certificate in PEM.
	Proxy     string
	Authority []byte
}
