// Package tooltable chooses the sandbox of a spawned program. The shell uses it to word its request,
// and the launcher to act on the permit, so the two cannot disagree.
package tooltable

import (
	"slices"

	"boxwood/services/sandbox"
)

// Table is a [tool.NAME] table, or the agent's own lists.
type Table struct {
	Caller    string   // "tool.NAME", or "agent"
	Command   []string // the program as declared, and its fixed arguments
	Program   string   // Command[0] with every link followed
	Workspace string
	// Trees are the folders of its own lists.
	Trees []string
	// CredentialReads are the credential stores that it can read, as policies spell them.
	CredentialReads []string
}

// Tables are all the ways to run a program in one box.
type Tables struct {
	Tools []Table
	Agent Table
	// Exec are the agent's exec entries: files and trees.
	Exec []string
	// Scratch is the scratch folder, if the agent may run what is in it.
	Scratch string
}

// Choice is how a program will run.
type Choice struct {
	Table *Table
	// Path is the name to execute it by, which matters to a virtual environment's Python.
	Path string
	// Dir is the folder in which it starts.
	Dir string
}

// Choose picks the tool table with the same program and the longest fixed arguments that begin args;
// else the agent's lists, if an exec entry covers the program. named is the absolute path by which the
// program was called, program is that path with every link followed, and args leave out the name.
// Between equal tables, the one that declares named wins.
func (t *Tables) Choose(named, program string, args []string, dir string) (Choice, bool) {
	var best *Table
	for i := range t.Tools {
		table := &t.Tools[i]
		fixed := table.Command[1:]
		if table.Program != program || len(fixed) > len(args) || !slices.Equal(fixed, args[:len(fixed)]) {
			continue
		}
		if best == nil || len(table.Command) > len(best.Command) ||
			len(table.Command) == len(best.Command) && table.Command[0] == named {
			best = table
		}
	}
	if best != nil {
		return Choice{best, best.Command[0], t.start(best, dir)}, true
	}
	if covers(t.Exec, program) || t.Scratch != "" && sandbox.Within(program, t.Scratch) {
		return Choice{&t.Agent, program, t.start(&t.Agent, dir)}, true
	}
	return Choice{}, false
}

// start keeps the shell's folder where the table's process has it too.
func (t *Tables) start(table *Table, dir string) string {
	if sandbox.Within(dir, table.Workspace) || covers(table.Trees, dir) {
		return dir
	}
	return table.Workspace
}

func covers(trees []string, path string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return sandbox.Within(path, tree) })
}
