package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"boxwood/bus"
	"boxwood/services/policy"
)

// Digest tells one recorded policy from another.
func Digest(p *bus.Policy) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(p) // it holds only text and flags
	return hex.EncodeToString(hash.Sum(nil))
}

// Inputs gives what policy.Load takes for a policy as it is recorded, with the
// MCP tools known so far.
func Inputs(p *bus.Policy, servers map[string]*bus.Tools) ([]policy.Source, policy.Options) {
	sources := make([]policy.Source, len(p.Sources))
	for i, source := range p.Sources {
		sources[i] = policy.Source(source)
	}
	tools := map[string][]policy.Tool{}
	for name, server := range servers {
		tools[name] = make([]policy.Tool, len(server.Tools))
		for i, tool := range server.Tools {
			tools[name][i] = policy.Tool(tool)
		}
	}
	return sources, policy.Options{
		Home: p.Home, Workspace: p.Workspace, Folders: p.Folders,
		Fields: p.Fields, Servers: p.Servers, Tools: tools, Observe: p.Observe,
	}
}
