// Package discovery learns the tools of a box's MCP servers outside an agent's run. It runs the box with
// box-discover as its agent, so the servers start in their sandboxes and the listing is recorded.
package discovery

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"boxwood/bus"
	"boxwood/launcher/internal/pins"
	"boxwood/services/config"
)

// Target is one server, as box-discover reaches it.
type Target struct {
	Server  string
	Command []string // a stdio server's alias and arguments
	URLs    []string // where a remote server may be
	Secret  config.Secret
}

// Permits follow the box's own rules in that run. They are for box-discover alone: the servers keep to
// the box's rules, and so does every forbid.
const Permits = `
permit (principal, action in [Box::Action::"shell:spawn", Box::Action::"mcp:call", Box::Action::"net:connect", Box::Action::"http:request"], resource)
when { context.input.caller == "agent" };
`

// Adapt makes box-discover the agent.
func Adapt(cfg *config.Config, binaries string) error {
	var targets []Target
	for _, server := range cfg.Servers {
		target := Target{Server: server.Name}
		if server.Process != nil {
			target.Command = append([]string{server.Alias}, server.Process.Command[1:]...)
		} else {
			target.URLs, target.Secret = addresses(server.Route), server.Route.Secret
		}
		targets = append(targets, target)
	}
	argument, err := json.Marshal(targets)
	program := filepath.Join(binaries, "box-discover")
	cfg.Agent.Command, cfg.Agent.Program, cfg.Agent.Filesystem = []string{program, string(argument)}, program, config.Filesystem{}
	cfg.Inbound = nil
	return err
}

// addresses guesses a server's URL, since box.toml need give only its host.
func addresses(route *config.Egress) (urls []string) {
	schemes := []string{"https://"}
	if route.Secret.Scheme == "" {
		schemes = append(schemes, "http://")
	}
	for _, d := range route.Destinations {
		host := d.Host
		if d.Port != 0 {
			host = net.JoinHostPort(host, strconv.Itoa(d.Port))
		}
		for _, scheme := range schemes {
			if base := scheme + host + d.Prefix; !d.Subdomains {
				urls = append(urls, strings.TrimSuffix(base, "/mcp")+"/mcp", base+"/", base)
			}
		}
	}
	return urls
}

// Seen returns each server's tools as the box has accepted them. A server that has listed none is absent.
func Seen(cfg *config.Config) (map[string]*bus.Tools, error) {
	seen := map[string]*bus.Tools{}
	for _, server := range cfg.Servers {
		record, err := pins.In(cfg.BoxDir).Read(server.Name)
		if err != nil {
			return nil, err
		}
		listed := &bus.Tools{Server: server.Name}
		for _, name := range slices.Sorted(maps.Keys(record.Accepted)) {
			var members map[string]json.RawMessage
			if err := json.Unmarshal([]byte(record.Accepted[name]), &members); err != nil {
				return nil, fmt.Errorf("the stored tool %q of %s: %w", name, server.Name, err)
			}
			seen[server.Name] = listed
			listed.Tools = append(listed.Tools, bus.Tool{Name: name, Input: string(members["inputSchema"]), Output: string(members["outputSchema"])})
		}
	}
	return seen, nil
}
