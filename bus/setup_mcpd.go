package bus

import (
	"time"

	"boxwood/services/vocabulary"
)

// AliasSocket is the socket on which the forwarder, run under an MCP server's
// alias, makes its call.
const AliasSocket = "mcp"

// McpdSetup is what mcpd is told at its start.
type McpdSetup struct {
	Servers []MCPServer `json:"servers"`
}

// An MCPServer is a declared server. A remote one has no Alias and no Start.
type MCPServer struct {
	Name    string        `json:"name"`
	Timeout time.Duration `json:"timeout"` // how long it may stay silent about a request
	Alias   string        `json:"alias,omitzero"`
	// Start is the input of the shell:spawn that starts it.
	Start vocabulary.Input `json:"start,omitzero"`
}

// Pins is a frame on ServicePins: some of a server's tools, as it lists them
// now. The answer is a PinsReply.
type Pins struct {
	Server string `json:"server"`
	// Definitions holds each tool's canonical JSON, by name. The launcher only
	// compares and stores it.
	Definitions map[string]string `json:"definitions"`
}

// PinsReply answers Pins.
type PinsReply struct {
	// Changed names the tools that differ from how they were first seen or last accepted.
	Changed []string `json:"changed,omitempty"`
	Error   string   `json:"error,omitzero"`
}
