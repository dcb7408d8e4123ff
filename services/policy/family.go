package policy

import (
	"slices"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

// family is rules whose first gates differ only in thresholds and windows. Its own gate opens whenever
// any of theirs does, so one look-up can pass over them all.
type family struct {
	gate
	source  *syntax.Node
	members []*family
	rule    *rule // in place of members
}

const (
	smallestFamily = 4
	largestFamily  = 32 // a larger one is a family of families
)

// findFamilies must not depend on the tools, because it adds blocks to the program.
func (r *Rules) findFamilies() error {
	var order []string
	alike := map[string][]*family{}
	for _, rule := range r.rules {
		if len(rule.gates) == 0 || len(r.rules) < smallestFamily {
			continue
		}
		leaf := &family{gate: rule.gates[0], rule: rule}
		leaf.source = rule.Blocks[slices.Index(rule.Monitors, leaf.block)]
		name := dogwood.Family(leaf.source, leaf.want)
		if alike[name] = append(alike[name], leaf); len(alike[name]) == smallestFamily {
			order = append(order, name)
		}
	}
	for _, name := range order {
		level := alike[name]
		for len(level) > 1 {
			var parents []*family
			for members := range slices.Chunk(level, largestFamily) {
				parent, err := r.join(members)
				if err != nil {
					return err
				}
				parents = append(parents, parent)
			}
			level = parents
		}
		r.families = append(r.families, level[0])
	}
	return nil
}

func (r *Rules) join(members []*family) (f *family, err error) {
	f = &family{gate: members[0].gate, source: members[0].source, members: members}
	for _, member := range members {
		f.source = dogwood.Loosest(f.source, member.source, f.want)
	}
	f.block, err = r.program.Add(f.source)
	return f, err
}

// branch is the part of a family that one plan finds through it.
type branch struct {
	gate
	branches []branch
	rules    []int
}

// prune keeps the members that are in places, and takes them out of it.
func (f *family) prune(places map[*rule]int) (b branch, kept bool) {
	b.gate = f.gate
	for _, member := range f.members {
		if place, ok := places[member.rule]; ok {
			b.rules = append(b.rules, place)
			delete(places, member.rule)
		} else if part, ok := member.prune(places); ok {
			b.branches = append(b.branches, part)
		}
	}
	return b, b.rules != nil || b.branches != nil
}

func (b *branch) candidates(ids []int, state *monitor.State) []int {
	if truth, _ := state.Holds(b.block); b.opens(truth) == monitor.No {
		return ids
	}
	for i := range b.branches {
		ids = b.branches[i].candidates(ids, state)
	}
	return append(ids, b.rules...)
}
