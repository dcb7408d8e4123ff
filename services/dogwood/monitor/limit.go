package monitor

import (
	"encoding/hex"
	"strings"

	"boxwood/services/dogwood/syntax"
)

// limit is a block read as a budget: meter + others OPERATOR bound.
type limit struct {
	meter    *meter
	operator string
	bound    int64
	// adjusted counts the other terms: +1 for one that adds the request's own amount, and -1 for one
	// that takes the current event back out.
	adjusted int64
	alone    bool // the block says nothing else
}

var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}

// findLimit looks for a comparison of one meter with a number.
func findLimit(conjuncts []*node, bound set, meters map[*node]*meter) *limit {
	named := map[int]*node{}
	for _, n := range conjuncts {
		if variable, value := n.binding(bound); variable != nil {
			named[variable.slot] = value
		} else if mirrored[n.operator] != "" {
			for side, operator := range []string{n.operator, mirrored[n.operator]} {
				l := &limit{operator: operator, alone: len(conjuncts) == len(named)+1}
				if l.add(n.args[side], 1, named, meters) && l.add(n.args[1-side], -1, named, meters) && l.meter != nil {
					return l
				}
			}
		}
		bound = bound.or(n.free)
	}
	return nil
}

func (l *limit) add(n *node, sign int64, named map[int]*node, meters map[*node]*meter) bool {
	switch {
	case n.op == syntax.Var && named[n.slot] != nil:
		return l.add(named[n.slot], sign, named, meters)
	case n.operator == "+":
		return l.add(n.args[0], sign, named, meters) && l.add(n.args[1], sign, named, meters)
	case n.operator == "-":
		return l.add(n.args[0], sign, named, meters) && l.add(n.args[1], -sign, named, meters)
	case meters[n] != nil:
		first := l.meter == nil && sign > 0
		l.meter = meters[n]
		return first
	case n.value.kind == long:
		l.bound = widen(l.bound).minus(widen(times(sign, n.value.low))).clamp()
	case n.op == syntax.Var && sign > 0:
		l.adjusted++
	case (n.op == syntax.Count || n.op == syntax.Sum) && sign < 0 && horizonOf(n.body) == window{}:
		l.adjusted--
	default:
		return false
	}
	return true
}

// Budget is a block that bounds a count or a sum.
type Budget struct {
	Window int64 // in ticks; 0 for the run
	Limit  int64 // the most that the window can come to hold
	// Over is the block's answer when the budget is exhausted.
	Over bool
	// Portable says that the block is the budget and no more, and that each event's share of it depends
	// on that event alone, so that it can be kept outside a State.
	Portable bool
}

// Budget reads the block as one, if it is. decided is the kind of the events that are decided.
func (b *Block) Budget(decided string) (Budget, bool) {
	l := b.limit
	if l == nil {
		return Budget{}, false
	}
	t := l.meter.table
	budget := Budget{Window: l.meter.window.ticks, Limit: l.bound, Over: l.operator[0] == '>'}
	budget.Portable = l.alone && t.shape == series && !t.nested && !t.everyday && !t.window.run && l.meter.plain
	exceeded := l.operator == ">" || l.operator == "<="
	countsItself := l.adjusted > 0 || l.adjusted == 0 && !t.everyday && t.triggers[0].kind == decided
	switch {
	case countsItself && !exceeded:
		budget.Limit--
	case !countsItself && exceeded && t.summed < 0:
		budget.Limit++
	}
	return budget, true
}

// Usage is an amount under one key of a budget.
type Usage struct {
	Key      string
	Amount   int64 // at most
	InFlight int64
}

// Usage reports a budget's most recently used keys.
func (s *State) Usage(b *Block, now int64, most int) (usage []Usage) {
	meter := b.limit.meter
	m := &s.memories[meter.table.id]
	m.unpack(s)
	keys := []string{""}
	if meter.table.keys > 0 {
		if keys = nil; m.store != nil {
			keys = m.store.keys(most)
		}
	}
	s.probing = true
	defer s.Discard()
	for _, key := range keys {
		v := view{memory: m, f: s.begin(&moment{Event: Event{Time: now}}, false, false), key: []byte(key), start: meter.window.start(now)}
		u := Usage{Key: describeKey(key)}
		var cut cut
		if len(b.inputs) == 0 {
			cut = meter.cutOf(v.f)
		}
		if store, ok := m.store.(*seriesStore); ok {
			u.Amount = store.total(&v, cut.possible).high.clamp()
		} else if meter.table.shape == distinct {
			u.Amount = v.distinctTotal().high.clamp()
		}
		if held := m.held[key]; held != nil {
			u.InFlight = held.total.high.clamp()
		}
		usage = append(usage, u)
	}
	return usage
}

// Shares returns the most that an event adds to a Portable budget.
func (p *Program) Shares(b *Block, e Event) (shares []Usage) {
	t := b.limit.meter.table
	f := &frame{at: &moment{Event: e}, env: make([]Value, p.slots)}
	for _, r := range t.rowsAt(f, nil) {
		shares = append(shares, Usage{Key: describeKey(r.key), Amount: t.weight(&r).high.clamp()})
	}
	return shares
}

func describeKey(key string) string {
	switch {
	case key == "" || key == anyKey:
		return key
	case key[0] == hashedKey:
		return "sha256:" + hex.EncodeToString([]byte(key[1:]))
	}
	var values []string
	for d := (&decoder{rest: []byte(key)}); len(d.rest) > 0; {
		values = append(values, d.value().String())
	}
	return strings.Join(values, ", ")
}
