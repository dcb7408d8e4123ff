package monitor

import (
	"math"
	"slices"

	"boxwood/services/dogwood/syntax"
)

// meter is a count or a sum that one table keeps up to date.
type meter struct {
	*lookup
	cutOf func(*frame) cut
	plain bool // it has no since
}

// tally gathers the rows of an aggregate that has no meter.
type tally struct {
	seen  map[string]bounds
	total bounds
}

func (c *compiler) aggregate(n *node, bound set) func(*frame) Value {
	unbounded := anyCount
	if n.op == syntax.Sum {
		unbounded = anySum
	}
	if m := c.meter(n, bound); m != nil {
		c.meters[n] = m
		return func(f *frame) Value {
			if total, ok := m.total(f); ok {
				return total.value()
			}
			return unbounded.value()
		}
	}
	counter := &table{summed: -1}
	if n.op == syntax.Sum {
		counter.summed = slices.Index(n.columns, n.slot)
	}
	body := c.conjunction(n.body, bound, setOf(n.columns...), func(f *frame) bool {
		r := row{truth: f.truth, many: f.open}
		for _, slot := range n.columns {
			r.values = append(r.values, f.env[slot])
		}
		f.tally.add(counter, &r)
		return false
	})
	return func(f *frame) Value {
		outer, truth, open := f.tally, f.truth, f.open
		f.tally, f.truth, f.open = tally{}, Yes, false
		body(f)
		total := f.tally.total
		f.tally, f.truth, f.open = outer, truth, open
		return total.value()
	}
}

// add counts a row once, at the best truth that it has come with.
func (t *tally) add(counter *table, r *row) {
	if r.vague() {
		r.truth = Maybe
		t.total = t.total.plus(counter.weight(r))
		return
	}
	name := r.name()
	if old, seen := t.seen[name]; !seen || r.truth == Yes {
		if t.seen == nil {
			t.seen = map[string]bounds{}
		}
		t.seen[name] = counter.weight(r)
		t.total = t.total.minus(old).plus(t.seen[name])
	}
}

// meter returns nil unless the aggregate's body is one operator whose rows are exactly what is counted.
func (c *compiler) meter(n *node, bound set) *meter {
	body, stuck, _ := order(n.body, bound)
	if body = absorb(body, bound); c.log != nil || len(stuck) > 0 || len(body) != 1 {
		return nil
	}
	past, columns := body[0], setOf(n.columns...)
	if past.op != syntax.Formerly && past.op != syntax.Since || !freeIn(past.left).and(past.free).within(bound) {
		return nil
	}
	r := request{body: past.body, bound: bound, wanted: columns, shape: distinct, window: past.window, summed: -1}
	if n.op == syntax.Sum {
		r.summed = n.slot
	}
	if slices.ContainsFunc(past.body, func(n *node) bool { return n.op == syntax.Tp && columns.has(n.slot) }) {
		r.shape = series
	}
	if _, residual, _ := order(past.body, set{}); len(residual) > 0 || r.shape == distinct && past.op == syntax.Since {
		return nil
	}
	m := &meter{lookup: c.table(r), cutOf: c.cut(past, bound), plain: past.op == syntax.Formerly}
	c.uses = append(c.uses, use{m.lookup, past.op == syntax.Since})
	return m
}

// total returns false if nothing bounds the aggregate.
func (m *meter) total(f *frame) (bounds, bool) {
	if f.ghost {
		return bounds{}, false
	}
	cut := m.cutOf(f)
	v, ok := m.open(f)
	switch {
	case !ok:
		return bounds{}, true
	case v.vague:
		return bounds{}, false
	case m.table.shape == distinct:
		return v.distinctTotal(), true
	}
	var total bounds
	if store, ok := v.store.(*seriesStore); ok {
		total = store.total(&v, cut.possible)
		if cut.sure > cut.possible {
			if v.negative >= v.start && v.negative != math.MinInt64 {
				return bounds{}, false
			}
			total.low = store.total(&v, cut.sure).low
		}
	}
	for _, held := range v.inFlight() {
		if held != nil {
			total = total.plus(held.total)
		}
	}
	for i := range v.staged {
		if r := &v.staged[i]; v.matches(r) {
			f.saw(f.at.Time)
			total = total.plus(m.table.weight(r))
		}
	}
	return total, true
}
