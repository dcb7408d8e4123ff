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
	// Scratch is the shared scratch folder, and HostTmp the host's trees that are mounted in it.
	Scratch string
	HostTmp []string
	// RunScratch says that the agent may run what is in the scratch folder.
	RunScratch bool
}

// Choice is how a program will run.
type Choice struct {
	Table *Table
	// Path is the name to execute it by, which matters to a virtual environment's Python.
	Path string
	// Dir is the folder in which it starts.
	Dir string
	// Unseen says that its sandbox lacks that folder, so it must not start.
	Unseen bool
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
		return t.choice(best, best.Command[0], dir), true
	}
	if covers(t.Exec, program) || t.RunScratch && t.inScratch(program) {
		return t.choice(&t.Agent, program, dir), true
	}
	return Choice{}, false
}

// choice keeps the shell's folder. A command meant for one folder must never run in another, so only a table
// with a workspace of its own moves, and only from the agent's.
func (t *Tables) choice(table *Table, path, dir string) Choice {
	switch {
	case sandbox.Within(dir, table.Workspace) || covers(table.Trees, dir) || t.inScratch(dir):
		return Choice{Table: table, Path: path, Dir: dir}
	case sandbox.Within(dir, t.Agent.Workspace):
		return Choice{Table: table, Path: path, Dir: table.Workspace}
	}
	return Choice{Table: table, Path: path, Dir: dir, Unseen: true}
}

func (t *Tables) inScratch(path string) bool {
	return t.Scratch != "" && sandbox.Within(path, t.Scratch) && !covers(t.HostTmp, path)
}

func covers(trees []string, path string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return sandbox.Within(path, tree) })
}
