package variable

import (
	"maps"
	"slices"
	"sync/atomic"
)

var owners atomic.Uint64

// Table is one shell's variables. Level 0 is the global scope, and each
// function call or command with assignments before it adds one.
type Table struct {
	visible map[string]*Variable
	// scopes[n] holds the names declared at level n+1.
	scopes [][]string
	// owner marks the values that no other table can see.
	owner atomic.Uint64
	// waiter is the table of a shell that does nothing until this one ends.
	waiter *Table
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{visible: map[string]*Variable{}}
	t.owner.Store(owners.Add(1))
	return t
}

// Fork copies the table for a subshell. A parent that waits for the subshell
// keeps its values, so `list+=($(command))` in a loop does not copy the list.
func (t *Table) Fork(parentWaits bool) *Table {
	child := &Table{visible: maps.Clone(t.visible), scopes: make([][]string, len(t.scopes))}
	child.owner.Store(owners.Add(1))
	if parentWaits {
		child.waiter = t
		return child
	}
	for sharer := t; sharer != nil; sharer = sharer.waiter {
		sharer.owner.Store(owners.Add(1))
	}
	return child
}

// Get returns the visible variable of a name, or nil.
func (t *Table) Get(name string) *Variable { return t.visible[name] }

// Names lists the visible variables, sorted.
func (t *Table) Names() []string { return slices.Sorted(maps.Keys(t.visible)) }

// Edit returns the visible variable for a change; a new one is global.
func (t *Table) Edit(name string) *Variable {
	if v := t.visible[name]; v != nil {
		return t.EditAt(name, v.level)
	}
	return t.EditAt(name, 0)
}

// EditAt returns the variable of one level for a change, declaring it if need be.
func (t *Table) EditAt(name string, level int) *Variable {
	owner := t.owner.Load()
	head := t.visible[name]
	if head != nil && head.level == level && head.owner == owner {
		return head
	}
	link := &head
	for *link != nil && (*link).level > level {
		*link = (*link).cloneFor(owner)
		link = &(*link).shadowed
	}
	if outer := *link; outer != nil && outer.level == level {
		*link = outer.cloneFor(owner)
	} else {
		*link = &Variable{owner: owner, level: level, shadowed: outer}
		if outer.Is(Exported) {
			(*link).Attributes = Exported
		}
		if level > 0 {
			t.scopes[level-1] = append(t.scopes[level-1], name)
		}
	}
	t.visible[name] = head
	return *link
}

// Level returns the scope in which v was declared.
func (v *Variable) Level() int { return v.level }

// Unset removes the visible variable. A local of the given level stays local.
func (t *Table) Unset(name string, level int) {
	v := t.visible[name]
	switch {
	case v == nil:
	case v.level > 0 && v.level == level:
		t.visible[name] = &Variable{owner: t.owner.Load(), level: level, shadowed: v.shadowed}
	default:
		t.uncover(name, v)
	}
}

func (t *Table) uncover(name string, v *Variable) {
	if v.shadowed == nil {
		delete(t.visible, name)
	} else {
		t.visible[name] = v.shadowed
	}
}

// Push opens a scope and returns its level.
func (t *Table) Push() int {
	t.scopes = append(t.scopes, nil)
	return len(t.scopes)
}

// Pop closes the innermost scope.
func (t *Table) Pop() {
	level := len(t.scopes)
	for _, name := range t.scopes[level-1] {
		if v := t.visible[name]; v != nil && v.level == level {
			t.uncover(name, v)
		}
	}
	t.scopes = t.scopes[:level-1]
}

// Environ lists the exported scalars as NAME=value, sorted by name.
func (t *Table) Environ() []string {
	var names []string
	for name, v := range t.visible {
		if v.Is(Exported) && v.Assigned && !v.IsArray() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for i, name := range names {
		names[i] = name + "=" + t.visible[name].String()
	}
	return names
}
