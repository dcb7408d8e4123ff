package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"

	"boxwood/bus"
	"boxwood/launcher/internal/discovery"
	"boxwood/launcher/internal/printable"
	"boxwood/services/config"
)

// discoverTools starts the MCP servers and returns their tools. If that fails, as it does while the box
// runs, the tools that it has already seen will do.
func discoverTools(cfg *config.Config) (map[string]*bus.Tools, error) {
	if len(cfg.Servers) == 0 {
		return map[string]*bus.Tools{}, nil
	}
	program, err := sibling("box-launch")
	if err != nil {
		return nil, err
	}
	output, runErr := exec.Command(program, "--discover", "--config="+configFlag).CombinedOutput()
	seen, err := discovery.Seen(cfg)
	if err != nil || runErr == nil {
		return seen, err
	}
	fmt.Fprintln(os.Stderr, printable.Text(string(bytes.TrimSpace(output))))
	for _, server := range cfg.Servers {
		if seen[server.Name] == nil {
			return nil, fmt.Errorf("could not list the tools of MCP server %q; see the cause above", server.Name)
		}
	}
	fmt.Fprintln(os.Stderr, "box: using the tools as the box last accepted them")
	return seen, nil
}
