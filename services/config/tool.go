package config

import (
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// readTools reads the [tool] tables, those that extend another tool last.
func readTools(root *table) []Process {
	bases := map[string]*Process{"": nil, "agent": &root.config.Agent}
	var tools []Process
	read := func(t *table, base *Process) *Process {
		tool := readProcess(t, roleTool, base)
		if tool.Command == nil {
			return &tool
		}
		if i := slices.IndexFunc(tools, func(other Process) bool { return slices.Equal(other.Command, tool.Command) }); i >= 0 {
			t.fail("command", "is also the command of [%s]; remove one table, or give one more arguments", tools[i].Caller)
		}
		tools = append(tools, tool)
		return &tool
	}
	var extending []*table
	for _, t := range root.tables("tool") {
		if name := t.string("extends", ""); name == "" || name == "agent" {
			bases["tool."+t.label()] = read(t, bases[name])
		} else {
			extending = append(extending, t)
		}
	}
	for _, t := range extending {
		name := t.string("extends", "")
		if bases[name] == nil {
			t.fail("extends", `%q cannot be extended; write "agent", or "tool.NAME" for a tool that does not itself extend a tool`, name)
		}
		read(t, bases[name])
	}
	slices.SortFunc(tools, func(a, b Process) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

// extend adds the lists of another process. A tool may run what it may read, so exec becomes read.
func (f *Filesystem) extend(base Filesystem) {
	add := func(own *[]Grant, inherited ...[]Grant) {
		seen := map[string]bool{}
		*own = slices.DeleteFunc(append(slices.Concat(inherited...), *own...), func(grant Grant) bool {
			repeated := seen[grant.Path]
			seen[grant.Path] = true
			return repeated
		})
	}
	mediated := func(grant Grant) bool {
		return slices.ContainsFunc(f.Mediated, func(tree Grant) bool { return sandbox.Within(grant.Path, tree.Path) })
	}
	f.Mediated = slices.DeleteFunc(slices.Clone(f.Mediated), func(grant Grant) bool {
		return slices.ContainsFunc(base.Mediated, func(tree Grant) bool { return sandbox.Within(grant.Path, tree.Path) })
	})
	add(&f.Mediated, base.Mediated)
	add(&f.Read, base.Read, slices.DeleteFunc(slices.Clone(base.Exec), mediated))
	add(&f.Write, base.Write)
	add(&f.ReadFile, base.ReadFile)
	add(&f.WriteFile, base.WriteFile)
	add(&f.List, base.List)
	add(&f.Deny, base.Deny)
}
