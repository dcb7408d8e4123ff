package monitor

import (
	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/syntax"
)

// A step finds the rows of one condition and runs the rest of its conjunction on each. It returns true
// to stop the search.
type step func(*frame) bool

// frame is one evaluation.
type frame struct {
	state *State
	at    *moment // the event that matches read
	env   []Value
	truth Truth // of the row in hand
	best  Truth // of the rows found for holds
	tally tally
	rows  []row // what a table's producer has found
	key   []byte

	live    bool // outcomes in flight count; false while an event is put in the history
	ghost   bool // at is an outcome in flight, whose own past is not known
	open    bool // the row in hand stands for any number of rows
	pending bool // an outcome in flight was consulted
	witness func(time int64)
}

// and continues with a row that is no truer than t.
func (f *frame) and(t Truth, next step) bool {
	if t >= f.truth {
		return next(f)
	}
	if t == No {
		return false
	}
	f.truth = t
	stop := next(f)
	f.truth = Yes
	return stop
}

// found ends a conjunction that is run by holds.
func found(f *frame) bool {
	f.best = max(f.best, f.truth)
	return f.best == Yes
}

// holds reports whether a conjunction has a row.
func (f *frame) holds(conjunction step) Truth {
	truth, best := f.truth, f.best
	f.truth, f.best = Yes, No
	conjunction(f)
	result := f.best
	f.truth, f.best = truth, best
	return result
}

// guess continues with one row that stands for any number of rows that cannot be listed.
func (f *frame) guess(slots []int, next step) bool {
	for _, slot := range slots {
		f.env[slot] = Unknown()
	}
	open := f.open
	f.open = true
	stop := f.and(Maybe, next)
	f.open = open
	return stop
}

func (f *frame) saw(time int64) {
	if f.witness != nil {
		f.witness(time)
	}
}

// admits tests an event against the parts of the match that need no variable.
func (m *match) admits(e *Event) Truth {
	truth := Yes
	switch {
	case e.Logged == anything{}:
		return Maybe
	case e.Action != m.action || e.Kind != m.kind && e.OrKind != m.kind:
		return No
	case e.OrKind != "":
		truth = Maybe
	}
	for i := range m.fields {
		if p := &m.fields[i]; p.slot < 0 {
			if truth = min(truth, p.admits(e.Logged.Field(p.path))); truth == No {
				break
			}
		}
	}
	return truth
}

func (p *pattern) admits(v Value) Truth {
	switch {
	case v.kind == unknown:
		return Maybe
	case p.like != nil:
		return truthOf(v.kind == text && p.glob.Match(types.String(v.text)))
	case p.value.kind != missing:
		return equal(v, p.value)
	}
	return truthOf(v.kind != missing)
}

// unify makes a step that binds a slot to a value or, if the slot is bound, tests it.
func unify(slot int, bound bool, value func(*frame) Value, next step) step {
	if bound {
		return func(f *frame) bool { return f.and(equal(f.env[slot], value(f)), next) }
	}
	return func(f *frame) bool {
		v := value(f)
		f.env[slot] = v
		if v.kind == unknown {
			return f.and(Maybe, next)
		}
		return v.kind != missing && next(f)
	}
}

func matchStep(m *match, bound set, next step) step {
	var variables func(fields []pattern, bound set) step
	variables = func(fields []pattern, bound set) step {
		if len(fields) == 0 {
			return func(f *frame) bool {
				f.saw(f.at.Time)
				return next(f)
			}
		}
		p := fields[0]
		if p.slot < 0 {
			return variables(fields[1:], bound)
		}
		rest := variables(fields[1:], bound.or(setOf(p.slot)))
		return unify(p.slot, bound.has(p.slot), func(f *frame) Value { return f.at.Logged.Field(p.path) }, rest)
	}
	rest := variables(m.fields, bound)
	return func(f *frame) bool { return f.and(m.admits(&f.at.Event), rest) }
}

func position(f *frame) Value { return Value{kind: timepoint, low: f.at.position, high: f.at.position} }

func (c *compiler) comparison(n *node, bound set, next step) step {
	if variable, value := n.binding(bound); variable != nil {
		return unify(variable.slot, false, c.term(value, bound), next)
	}
	left, right := c.term(n.args[0], bound), c.term(n.args[1], bound)
	return func(f *frame) bool { return f.and(compare(n.operator, left(f), right(f)), next) }
}

// binding splits an equality that gives a variable its value.
func (n *node) binding(bound set) (variable, value *node) {
	if n.op != syntax.Compare || n.operator != "==" {
		return nil, nil
	}
	for i, side := range n.args {
		if other := n.args[1-i]; side.op == syntax.Var && !bound.has(side.slot) && other.free.within(bound) {
			return side, other
		}
	}
	return nil, nil
}

func (c *compiler) term(n *node, bound set) func(*frame) Value {
	switch n.op {
	case syntax.Var:
		return func(f *frame) Value { return f.env[n.slot] }
	case syntax.Arith:
		left, right := c.term(n.args[0], bound), c.term(n.args[1], bound)
		return func(f *frame) Value { return calculate(n.operator, left(f), right(f)) }
	case syntax.Count, syntax.Sum:
		return c.aggregate(n, bound)
	}
	return func(*frame) Value { return n.value }
}
