// Package config reads box.toml. What Load returns is checked and resolved: every path is absolute with
// its links followed, every default is filled in, and every list of tables is sorted by name. Load only
// reads; it creates nothing and opens no secret.
package config

import (
	"os"
	"strings"
)

// Config is one box.
type Config struct {
	File string // box.toml itself
	Dir  string // the folder in which it was named, which policy and agent.workspace start from
	Text string // its content, as loaded

	Name      string
	BoxDir    string // may not exist yet
	Policy    string // the policy file; empty when there is none, and everything is denied
	Workspace string // the agent's, which relative paths start from
	Home      string // the operator's

	// StateRoot holds the default BoxDir of every box of this operator, and the accepted configs.
	StateRoot string
	// DataDir is what ${BOX_DATA} stands for: this clone's own folder for caches and agent settings.
	DataDir string
	// GitDir is what ${BOX_GIT_DIR} stands for: the workspace's .git, or a linked worktree's common folder.
	GitDir string
	// Create lists the folders that MakeFolders makes.
	Create []string
	// Data is the [data] table: the first content of files in DataDir, by relative path.
	Data map[string]string

	Agent     Process
	Tools     []Process
	Servers   []Server
	Egress    []Egress
	Tunnels   []Tunnel
	Inbound   []Port
	Telemetry []Telemetry
	History   History
	Approval  Approval
	Fleet     *Fleet // nil without a [fleet] table

	// Notes are for the operator at start-up: entries that were skipped, and why.
	Notes []string

	names *strings.Replacer // of ${BOX_DATA} and the like
}

// Processes returns the agent, the tools and the stdio MCP servers.
func (c *Config) Processes() []*Process {
	all := []*Process{&c.Agent}
	for i := range c.Tools {
		all = append(all, &c.Tools[i])
	}
	for _, server := range c.Servers {
		if server.Process != nil {
			all = append(all, server.Process)
		}
	}
	return all
}

// ReadPolicy returns the text of the policy file, which is empty when there is none.
func (c *Config) ReadPolicy() (string, error) {
	if c.Policy == "" {
		return "", nil
	}
	text, err := os.ReadFile(c.Policy)
	return string(text), err
}
