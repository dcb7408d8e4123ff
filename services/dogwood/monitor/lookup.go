package monitor

import (
	"crypto/sha256"
	"slices"

	"boxwood/services/dogwood/syntax"
)

const (
	// anyKey files the rows whose key is not known. They may match any look-up.
	anyKey = "?"
	// A longer key is stored as its hash, so that the agent cannot fill memory with long values.
	maxKey    = 160
	hashedKey = '#'
)

// encodeKey returns the key that some slots make, valid until the next call.
func (f *frame) encodeKey(slots []int) []byte {
	key := f.key[:0]
	for _, slot := range slots {
		if f.env[slot].vague() {
			return append(key[:0], anyKey...)
		}
		key = f.env[slot].append(key)
	}
	if f.key = key; len(key) > maxKey {
		hash := sha256.Sum256(key)
		key = append(append(key[:0], hashedKey), hash[:]...)
	}
	return key
}

// view is a table as one look-up sees it.
type view struct {
	*memory
	f     *frame
	key   []byte
	start int64
	vague bool // the key is not known, so any row might match
}

// open returns false if the table has nothing for the look-up.
func (l *lookup) open(f *frame) (v view, ok bool) {
	v = view{memory: &f.state.memories[l.table.id], f: f, start: l.window.start(f.at.Time)}
	if !v.busy || slices.ContainsFunc(l.key, func(slot int) bool { return f.env[slot].kind == missing }) {
		return v, false
	}
	v.unpack(f.state)
	if len(v.staged) == 0 && (v.store == nil || v.newest < v.start) && (len(v.held) == 0 || !f.live) {
		return v, false
	}
	v.key = f.encodeKey(l.key)
	v.vague = string(v.key) == anyKey
	f.pending = f.pending || v.vague && len(v.held) > 0
	return v, true
}

func (v *view) matches(r *row) bool { return r.key == string(v.key) || r.key == anyKey }

// inFlight returns the outcomes in flight under the key, and those whose key is not known.
func (v *view) inFlight() (groups [2]*heldRows) {
	if v.f.live && len(v.held) > 0 {
		groups = [2]*heldRows{v.held[string(v.key)], v.held[anyKey]}
		v.f.pending = v.f.pending || groups != [2]*heldRows{}
	}
	return groups
}

// cut is what the left side of a since leaves of the right side's rows: those before the position
// possible are out, and those before the position sure are in doubt.
type cut struct{ possible, sure int64 }

func (c cut) leaves(position int64) Truth {
	return min(truthOf(position >= c.possible), max(Maybe, truthOf(position >= c.sure)))
}

func (c cut) and(d cut) cut { return cut{max(c.possible, d.possible), max(c.sure, d.sure)} }

// last returns the positions of the last sure row and of the last possible one, or -1.
func (l *lookup) last(f *frame) (sure, possible int64) {
	v, ok := l.open(f)
	switch {
	case !ok:
		return -1, -1
	case v.vague:
		return -1, f.at.position
	}
	sure, possible = -1, -1
	if store, ok := v.store.(*seriesStore); ok {
		sure, possible = store.last(&v)
	}
	if v.inFlight() != [2]*heldRows{} {
		possible = f.at.position
	}
	for i := range v.staged {
		if r := &v.staged[i]; v.matches(r) {
			f.saw(f.at.Time)
			if possible = f.at.position; r.truth == Yes {
				sure = possible
			}
		}
	}
	return sure, possible
}

// lookBack compiles a temporal operator to a look-up in its tables.
func (c *compiler) lookBack(n *node, bound, given set, next step) step {
	perRow := freeIn(n.left).and(n.free).minus(bound)
	r := request{body: n.body, bound: bound, wanted: given.or(perRow), window: n.window, summed: -1}
	if n.op == syntax.Previous {
		r.shape = adjacent
	}
	l := c.table(r)
	if l == nil {
		return c.giveUp(n.at, "this operator compares the request with something other than a field that it matches")
	}
	c.uses = append(c.uses, use{l, n.op == syntax.Since})
	afterRow := bound.or(setOf(l.columns...))
	cutOf := c.cut(n, bound.or(perRow))
	next = c.conjunction(l.residual, afterRow, given, next)
	switch l.table.shape {
	case adjacent:
		return func(f *frame) bool { return l.previous(f, next) }
	case latest:
		return func(f *frame) bool {
			sure, possible := l.last(f)
			if possible < 0 {
				return false
			}
			cut := cutOf(f)
			return f.and(max(cut.leaves(sure), min(Maybe, cut.leaves(possible))), next)
		}
	}
	if !given.empty() || !perRow.empty() || !l.seeksAnother() {
		c.notConstant(n.at, "this operator's values are gone through one by one")
	}
	if perRow.empty() {
		return func(f *frame) bool { return l.each(f, cutOf(f), nil, next) }
	}
	return func(f *frame) bool { return l.each(f, cut{}, cutOf, next) }
}

// seeksAnother reports whether the look-up wants any value but one, which the second row at most supplies.
func (l *lookup) seeksAnother() bool {
	if len(l.columns) != 1 || len(l.residual) != 1 || l.residual[0].operator != "!=" {
		return false
	}
	sides := l.residual[0].args
	return sides[0].op == syntax.Var && sides[1].op == syntax.Var
}

// cut compiles the left side of a since. A negated conjunct cuts at its last match; the others must
// have held together at every event.
func (c *compiler) cut(n *node, bound set) func(*frame) cut {
	var breakers, streaks []*lookup
	add := func(list *[]*lookup, body []*node, shape shape) {
		l := c.table(request{body: body, bound: bound, shape: shape, window: n.window, summed: -1})
		if l == nil || len(l.residual) > 0 {
			c.giveUp(n.at, "the left side of this `since` compares the request with something other than a field that it matches")
			return
		}
		*list, c.uses = append(*list, l), append(c.uses, use{l, true})
	}
	breaking, holding := n.splitLeft()
	for _, negation := range breaking {
		add(&breakers, negation.body, latest)
	}
	if holding != nil {
		add(&streaks, holding, streak)
	}
	return func(f *frame) (total cut) {
		for _, l := range breakers {
			sure, possible := l.last(f)
			total = total.and(cut{sure, possible})
		}
		for _, l := range streaks {
			total = total.and(l.streak(f))
		}
		return total
	}
}

// splitLeft separates the negations that stand alone on the left of a since from the other conjuncts.
func (n *node) splitLeft() (breaking, holding []*node) {
	for _, conjunct := range n.left {
		if conjunct.op == syntax.Not && conjunct.free.within(n.free) {
			breaking = append(breaking, conjunct)
		} else {
			holding = append(holding, conjunct)
		}
	}
	return breaking, holding
}
