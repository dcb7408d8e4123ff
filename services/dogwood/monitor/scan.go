package monitor

import (
	"encoding/binary"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/syntax"
)

// kept is the fields of an event that a scan reads.
type kept struct {
	paths  []*Path
	values []Value
}

func (k *kept) Field(path *Path) Value { return k.values[slices.Index(k.paths, path)] }

// journalStore keeps the events that a block without tables may need.
type journalStore struct {
	table  *table
	events []*moment
}

// newJournal describes the events that the conjuncts depend on.
func newJournal(conjuncts []*node, horizon window) *table {
	var name namer
	name.list(conjuncts)
	t := &table{shape: journal, window: horizon, summed: -1, identity: "scan" + name.String()}
	walk(conjuncts, func(n *node) {
		if n.match != nil {
			t.triggers = append(t.triggers, n.match)
			for _, p := range n.match.fields {
				if !slices.Contains(t.paths, p.path) {
					t.paths = append(t.paths, p.path)
				}
			}
		}
		if n.looksBack() {
			breaking, holding := n.splitLeft()
			t.everyday = t.everyday || n.op == syntax.Previous || anchor(n.body) == nil || holding != nil ||
				slices.ContainsFunc(breaking, func(n *node) bool { return anchor(n.body) == nil })
		}
	})
	return t
}

func (t *table) keep(m *moment) *moment {
	fields := &kept{paths: t.paths, values: make([]Value, len(t.paths))}
	if t.admits(&m.Event) {
		for i, path := range t.paths {
			fields.values[i] = m.Logged.Field(path)
		}
	}
	copied := *m
	copied.Logged, copied.Request = fields, nil
	return &copied
}

func (t *table) admits(e *Event) bool {
	return slices.ContainsFunc(t.triggers, func(m *match) bool { return m.admits(e) != No })
}

func (s *journalStore) add(mark, *row)    {}
func (s *journalStore) keys(int) []string { return nil }

func (s *journalStore) expire(start int64) {
	for len(s.events) > 0 && s.events[0].Time < start {
		s.events[0], s.events = nil, s.events[1:]
	}
}

// backFrom visits the events from m back to the start of the journal until visit returns true.
func (f *frame) backFrom(log *table, m *moment, visit func(*moment) bool) {
	if visit(m) {
		return
	}
	memory := &f.state.memories[log.id]
	memory.unpack(f.state)
	if s, ok := memory.store.(*journalStore); ok {
		end, _ := slices.BinarySearchFunc(s.events, m.position, func(e *moment, p int64) int { return int(e.position - p) })
		for _, e := range slices.Backward(s.events[:end]) {
			if visit(e) {
				return
			}
		}
	}
}

// visiting runs part of a condition at another event.
func (f *frame) visiting(m *moment, ghost bool, run step) bool {
	at, was := f.at, f.ghost
	f.at, f.ghost = m, ghost
	stop := run(f)
	f.at, f.ghost = at, was
	return stop
}

// ghosts are the outcomes in flight that an operator evaluated now must allow for.
func (f *frame) ghosts(log *table, anchored *match) (ghosts []*moment) {
	if anchored == nil || !f.live || f.at != &f.state.now {
		return nil
	}
	for ghost := range f.state.memories[log.id].ghosts {
		if anchored.admits(&ghost.Event) != No {
			ghosts, f.pending = append(ghosts, ghost), true
		}
	}
	return ghosts
}

// scan compiles a temporal operator to a walk over the journal.
func (c *compiler) scan(n *node, bound, given set, next step) step {
	log, unordered := c.log, c.program.options.Unordered
	perRow := freeIn(n.left).and(n.free).minus(bound)
	leftAt, leftAtGhosts := c.scanLeft(n, bound.or(perRow))
	// The rest of the conjunction runs back at the operator's own event, and no step is entered twice
	// at once, so one cell of the state can carry that event past the body.
	cell := c.program.cells
	c.program.cells++
	body := c.conjunction(n.body, bound, given.or(perRow), func(f *frame) bool {
		here, left := f.state.cells[cell], Yes
		if witness := f.at; !perRow.empty() && !f.ghost {
			f.backFrom(log, here, func(m *moment) bool {
				if m.position > witness.position {
					left = min(left, leftAt(f, m))
				}
				return m.position <= witness.position || left == No
			})
			if witness != here {
				left = min(left, leftAtGhosts(f, here))
			}
		}
		return f.visiting(here, false, func(f *frame) bool { return f.and(left, next) })
	})
	return func(f *frame) (stop bool) {
		here, left, start := f.at, Yes, n.window.start(f.at.Time)
		f.state.cells[cell] = here
		f.backFrom(log, here, func(m *moment) bool {
			if n.window.run && m.run != here.run || m.Time < start && !unordered {
				return true
			}
			if start <= m.Time && m.Time <= here.Time && (n.op != syntax.Previous || m != here) {
				stop = f.and(left, func(f *frame) bool { return f.visiting(m, false, body) })
			}
			if n.op == syntax.Since && perRow.empty() {
				if left = min(left, leftAt(f, m)); m == here {
					left = min(left, leftAtGhosts(f, here))
				}
			}
			return stop || left == No || n.op == syntax.Previous && m != here
		})
		if n.op == syntax.Previous {
			return stop
		}
		return stop || slices.ContainsFunc(f.ghosts(log, anchor(n.body)), func(m *moment) bool { return f.visiting(m, true, body) })
	}
}

// scanLeft compiles the left side of a since, at an event and at the outcomes in flight.
func (c *compiler) scanLeft(n *node, bound set) (at, atGhosts func(*frame, *moment) Truth) {
	holdsAt := func(f *frame, m *moment, ghost bool, conjunction step) Truth {
		return f.holds(func(f *frame) bool { return f.visiting(m, ghost, conjunction) })
	}
	log, left := c.log, c.conjunction(n.left, bound, set{}, found)
	breaking, _ := n.splitLeft()
	var breakers []step
	for _, negation := range breaking {
		breakers = append(breakers, c.conjunction(negation.body, bound, set{}, found))
	}
	at = func(f *frame, m *moment) Truth { return holdsAt(f, m, false, left) }
	return at, func(f *frame, here *moment) Truth {
		return f.holds(func(f *frame) bool {
			return f.visiting(here, false, func(f *frame) bool {
				truth := Yes
				for i, breaker := range breakers {
					for _, ghost := range f.ghosts(log, anchor(breaking[i].body)) {
						truth = min(truth, holdsAt(f, ghost, true, breaker).Not())
					}
				}
				return f.and(truth, found)
			})
		})
	}
}

func (s *journalStore) encode(out []byte) []byte {
	var last mark
	for _, e := range s.events {
		out, last = binary.AppendVarint(e.mark().encode(out, last), e.run), e.mark()
		for _, text := range []string{string(e.Action.Type), string(e.Action.ID), e.Kind, e.OrKind} {
			out = appendText(out, text)
		}
		for _, value := range e.Logged.(*kept).values {
			out = value.append(out)
		}
	}
	return out
}

func (s *journalStore) decode(d *decoder) {
	var at mark
	for len(d.rest) > 0 {
		at = d.mark(at)
		e := &moment{position: at.position, run: d.int()}
		e.Time, e.Action = at.time, types.NewEntityUID(types.EntityType(d.text()), types.String(d.text()))
		e.Kind, e.OrKind = d.text(), d.text()
		e.Logged = &kept{s.table.paths, d.values(len(s.table.paths))}
		s.events = append(s.events, e)
	}
}
