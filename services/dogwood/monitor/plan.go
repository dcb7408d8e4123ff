package monitor

import (
	"slices"

	"boxwood/services/dogwood/syntax"
)

// compiler turns one block into steps. What it adds to the program waits here until the whole block has
// compiled, because a block that cannot use tables is compiled again as a scan.
type compiler struct {
	program *Program
	log     *table // set for a scan
	fresh   []*table
	uses    []use
	meters  map[*node]*meter
	slow    *syntax.Error // why the cost is not constant
	stuck   bool          // some operator has no table
}

func (c *compiler) notConstant(at syntax.Pos, why string) {
	if c.slow == nil {
		c.slow = syntax.Errorf(at, "%s", why)
	}
}

// giveUp sends the block to a scan. The step that it returns never runs.
func (c *compiler) giveUp(at syntax.Pos, why string) step {
	if !c.stuck {
		c.stuck, c.slow = true, syntax.Errorf(at, "%s", why)
	}
	return found
}

// gives returns the slots that are bound after n, and whether n can be evaluated with those bound now.
func (n *node) gives(bound set) (after set, ready bool) {
	switch {
	case n.op == syntax.Match || n.op == syntax.Tp:
	case n.looksBack():
		// Remembered, or each level of nesting would double the work.
		shared := bound.and(n.free)
		if _, known := n.ready[shared]; !known {
			_, _, after = order(n.body, shared)
			n.ready[shared] = n.free.within(after)
		}
		return bound.or(n.free), n.ready[shared]
	case !n.free.within(bound):
		variable, _ := n.binding(bound)
		return bound.or(n.free), variable != nil
	}
	return bound.or(n.free), true
}

// order puts conjuncts in an order in which each needs only what those before it give. As written they
// already are, but a table's producer runs before the request, and so with less bound.
func order(conjuncts []*node, bound set) (ordered, stuck []*node, after set) {
	for _, n := range conjuncts {
		if n.op == syntax.Match || n.op == syntax.Tp {
			ordered, bound = append(ordered, n), bound.or(n.free)
		} else {
			stuck = append(stuck, n)
		}
	}
	for before := -1; before != len(stuck); {
		before = len(stuck)
		stuck = slices.DeleteFunc(stuck, func(n *node) bool {
			after, ready := n.gives(bound)
			if ready {
				ordered, bound = append(ordered, n), after
			}
			return ready
		})
	}
	return ordered, stuck, bound
}

// absorb moves into each temporal operator the later comparisons that only filter its rows. A filter
// that does not read the request is then applied once, when the event arrives.
func absorb(ordered []*node, bound set) (out []*node) {
	host, hostGives := -1, set{}
	for _, n := range ordered {
		switch {
		case n.looksBack():
			host, hostGives = len(out), n.free.minus(bound)
		case host >= 0 && n.free.within(bound) && !n.free.and(hostGives).empty() && n.timeless():
			wider := *out[host]
			wider.body, wider.free = append(slices.Clip(wider.body), n), wider.free.or(n.free)
			wider.ready, out[host] = map[set]bool{}, &wider
			continue
		case !n.free.within(bound):
			host = -1
		}
		out, bound = append(out, n), bound.or(n.free)
	}
	return out
}

// conjunction compiles conjuncts that start with some slots bound. needed holds those that next reads.
func (c *compiler) conjunction(conjuncts []*node, bound, needed set, next step) step {
	ordered, stuck, _ := order(conjuncts, bound)
	if len(stuck) > 0 {
		return c.giveUp(stuck[0].at, "this depends on a value that no match beside it gives")
	}
	ordered = absorb(ordered, bound)
	before := make([]set, len(ordered))
	for i, n := range ordered {
		before[i], bound = bound, bound.or(n.free)
	}
	for i, n := range slices.Backward(ordered) {
		next = c.conjunct(n, before[i], needed, next)
		needed = needed.or(n.free)
	}
	return next
}

func (c *compiler) conjunct(n *node, bound, needed set, next step) step {
	switch n.op {
	case syntax.Match:
		return matchStep(n.match, bound, next)
	case syntax.Tp:
		return unify(n.slot, bound.has(n.slot), position, next)
	case syntax.Compare:
		return c.comparison(n, bound, next)
	case syntax.Not:
		body := c.conjunction(n.body, bound, set{}, found)
		return func(f *frame) bool { return f.and(f.holds(body).Not(), next) }
	}
	// When nothing later reads what the operator gives, one row is as good as all of them.
	given := n.free.minus(bound).and(needed)
	rest := next
	if given.empty() {
		rest = found
	}
	var rows step
	if c.log != nil {
		rows = c.scan(n, bound, given, rest)
	} else {
		rows = c.lookBack(n, bound, given, rest)
	}
	slots := slices.Collect(given.all())
	return func(f *frame) bool {
		switch {
		case f.ghost && len(slots) == 0:
			return f.and(Maybe, next)
		case f.ghost:
			return f.guess(slots, next)
		case len(slots) == 0:
			return f.and(f.holds(rows), next)
		}
		return rows(f)
	}
}
