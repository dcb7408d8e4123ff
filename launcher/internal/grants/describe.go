package grants

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/config"
	"boxwood/services/sandbox"
	"boxwood/services/tooltable"
)

// Describe lists what the processes reach with no decision, a line each. What several share is said once.
func Describe(plans []*Plan) []string {
	var order []string
	callers := map[string][]string{}
	for _, plan := range plans {
		for _, entry := range plan.entries() {
			if callers[entry] == nil {
				order = append(order, entry)
			}
			callers[entry] = append(callers[entry], plan.Process.Caller)
		}
	}
	for i, entry := range order {
		order[i] = fmt.Sprintf("%s  [%s]", entry, strings.Join(callers[entry], ", "))
	}
	return order
}

func (plan *Plan) entries() []string {
	process := plan.Process
	var lines []string
	add := func(key, text string) { lines = append(lines, fmt.Sprintf("%-10s %s", key, text)) }
	add("command", process.Program)
	for _, list := range process.Filesystem.Lists() {
		for _, grant := range list.Grants {
			mediated := covers(process.Filesystem.Mediated, grant.Path)
			if list.Key == "mediated" || mediated && list.Key != "deny" && !plan.grants(grant.Path) {
				continue
			}
			text := grant.Path
			if grant.Written != grant.Path {
				text += " (resolved from " + grant.Written + ")"
			}
			if mediated && list.Key != "deny" {
				text += " (undecided, inside a mediated tree)"
			}
			add(list.Key, text)
		}
	}
	for _, socket := range process.Sockets {
		add("socket", socket.Path)
	}
	if process.NativeEgress {
		add("network", "the host's, past the gateway (contain_egress = false)")
	}
	return lines
}

// Warnings call out the floors that the process's lists lift, and a repository that git cannot reach.
func (plan *Plan) Warnings(c *config.Config) []string {
	var lines []string
	for _, lifted := range plan.Lifted {
		what := "credential store"
		if lifted.Floor.Readable || lifted.Floor.Path == c.StateRoot || lifted.Floor.Path == filepath.Dir(c.DataDir) {
			what = "protected path"
		}
		lines = append(lines, fmt.Sprintf("%s reaches the %s %s, because box.toml names it", plan.Process.Caller, what, c.Spell(lifted.Floor.Path)))
	}
	if filepath.Base(plan.Process.Program) == "git" && !sandbox.Within(c.GitDir, c.Workspace) &&
		!plan.Profile.AccessAt(c.GitDir).Has(sandbox.Read|sandbox.Write) {
		lines = append(lines, fmt.Sprintf("the workspace is a linked worktree, and %s cannot commit without its common directory; "+
			"add %q to its read and write lists", plan.Process.Caller, c.GitDir))
	}
	return lines
}

// Table describes the process to whoever chooses a spawned program's sandbox.
func (plan *Plan) Table(c *config.Config) tooltable.Table {
	process := plan.Process
	table := tooltable.Table{Caller: process.Caller, Command: process.Command, Program: process.Program, Workspace: process.Workspace}
	for _, list := range process.Filesystem.Lists() {
		for _, grant := range list.Grants {
			if grant.Dir && list.Key != "deny" {
				table.Trees = append(table.Trees, grant.Path)
			}
		}
	}
	for _, lifted := range plan.Lifted {
		if !lifted.Floor.Readable && lifted.Access.Has(sandbox.Read) {
			table.CredentialReads = append(table.CredentialReads, c.Spell(lifted.Floor.Path))
		}
	}
	slices.Sort(table.CredentialReads)
	return table
}
