package monitor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/dogwood/syntax"
)

// shape is what a table keeps of the rows of its body.
type shape uint8

const (
	latest   shape = iota // for each key, when it last had a row
	series                // for each key, every row's time and running total
	distinct              // for each key, each different row and when it last came
	adjacent              // the rows of the last event, for previous
	streak                // the rows of the last event, and since when each has held at every event
	journal               // the events themselves, for a scan
)

// table describes what is remembered for one body. Blocks that ask the same question share it.
type table struct {
	id       int
	identity string
	shape    shape
	window   window // the longest that any block asks for
	ordered  bool   // some block compares the positions of its rows
	triggers []*match
	everyday bool // events that match no trigger count too
	nested   bool // its body looks back too
	produce  step
	width    int // how many values a row has
	keys     int // the first values of a row are its key
	summed   int // the index of the value that is summed, or -1 to count rows
	paths    []*Path
	blocks   []int
}

// row is one result of a table's body at one event.
type row struct {
	key    string
	values []Value
	truth  Truth
	many   bool // it stands for any number of rows
	// For a streak: the position from which the row has possibly held, and surely held, at every event.
	possibly, surely int64
}

// lookup is how one operator reads a table.
type lookup struct {
	table    *table
	window   window
	key      []int   // bound when it is read
	columns  []int   // bound by reading it
	residual []*node // filters that must wait for the request
}

type use struct {
	*lookup
	ordered bool
}

// request says what an operator wants of its body.
type request struct {
	body   []*node
	bound  set
	wanted set // the unbound slots that are read later
	shape  shape
	window window
	summed int // a slot, or -1
}

// table finds or makes the table for a body. It returns nil if the body's rows at an event cannot be
// listed without the request.
func (c *compiler) table(r request) *lookup {
	ordered, residual, given := order(r.body, set{})
	if slices.ContainsFunc(residual, func(n *node) bool { return !n.timeless() }) {
		return nil
	}
	key := given.and(r.bound)
	columns := given.and(r.wanted.or(freeIn(residual))).minus(key)
	if r.shape == latest && !columns.empty() {
		r.shape = distinct
	}
	var name namer
	name.list(ordered)
	l := &lookup{window: r.window, key: name.sorted(key), columns: name.sorted(columns), residual: residual}
	slots := slices.Concat(l.key, l.columns)
	t := &table{shape: r.shape, window: r.window, width: len(slots), keys: len(l.key), summed: slices.Index(slots, r.summed)}
	fmt.Fprint(&name, t.shape, t.keys, t.summed, r.window.run, name.numbers(slots))
	if t.shape == distinct {
		fmt.Fprint(&name, r.window.ticks)
	}
	t.identity = name.String()
	if l.table = c.known(t.identity); l.table != nil {
		return l
	}
	if m := anchor(ordered); m != nil {
		t.triggers = []*match{m}
	}
	t.everyday = t.triggers == nil
	walk(ordered, func(n *node) { t.nested = t.nested || n.looksBack() })
	t.produce = c.conjunction(ordered, set{}, key.or(columns), t.collector(slots))
	l.table, c.fresh = t, append(c.fresh, t)
	return l
}

func (c *compiler) known(identity string) *table {
	if i := slices.IndexFunc(c.fresh, func(t *table) bool { return t.identity == identity }); i >= 0 {
		return c.fresh[i]
	}
	return c.program.byIdentity[identity]
}

func (t *table) collector(slots []int) step {
	return func(f *frame) bool {
		r := row{truth: f.truth, many: f.open, values: make([]Value, len(slots))}
		for i, slot := range slots {
			if r.values[i] = f.env[slot]; r.values[i].vague() {
				r.truth = Maybe
			}
		}
		r.key = string(f.encodeKey(slots[:t.keys]))
		f.rows = append(f.rows, r)
		return false
	}
}

// rowsAt runs the table's body at the frame's event. Rows that hold a vague value are never merged.
func (t *table) rowsAt(f *frame, rows []row) []row {
	f.rows, f.truth = rows[:0], Yes
	t.produce(f)
	if len(f.rows) < 2 {
		return f.rows
	}
	places := map[string]int{}
	rows = f.rows[:0]
	for _, r := range f.rows {
		name := r.name()
		if i, seen := places[name]; seen && !r.vague() {
			rows[i].truth = max(rows[i].truth, r.truth)
		} else {
			places[name], rows = len(rows), append(rows, r)
		}
	}
	return rows
}

func (r *row) vague() bool { return r.many || slices.ContainsFunc(r.values, Value.vague) }

func (r *row) name() string {
	var name []byte
	for _, value := range r.values {
		name = value.append(name)
	}
	return string(name)
}

// weight is what a row adds to the table's count or sum.
func (t *table) weight(r *row) bounds {
	weight := one
	switch {
	case r.many && t.summed >= 0:
		return anySum
	case r.many:
		return anyCount
	case t.summed >= 0:
		weight = r.values[t.summed].summand()
	}
	if r.truth == Maybe {
		return weight.orNothing()
	}
	return weight
}

// namer writes conjuncts with their slots numbered in order of appearance, so that two bodies that
// differ only in their variables' names read the same.
type namer struct {
	strings.Builder
	slots []int
}

func (w *namer) slot(slot int) {
	if !slices.Contains(w.slots, slot) {
		w.slots = append(w.slots, slot)
	}
	w.WriteString("$" + strconv.Itoa(slices.Index(w.slots, slot)))
}

func (w *namer) sorted(s set) []int {
	return slices.DeleteFunc(slices.Clone(w.slots), func(slot int) bool { return !s.has(slot) })
}

func (w *namer) numbers(slots []int) (numbers []int) {
	for _, slot := range slots {
		numbers = append(numbers, slices.Index(w.slots, slot))
	}
	return numbers
}

func (w *namer) list(nodes []*node) {
	w.WriteByte('[')
	for _, n := range nodes {
		w.node(n)
	}
	w.WriteByte(']')
}

func (w *namer) node(n *node) {
	w.WriteString(" " + strconv.Itoa(int(n.op)) + n.operator)
	switch {
	case n.op == syntax.Var || n.op == syntax.Tp || n.op == syntax.Sum:
		w.slot(n.slot)
	case n.op == syntax.Int:
		w.WriteString(":" + n.value.String())
	case n.looksBack():
		fmt.Fprint(w, n.window)
	case n.op == syntax.Match:
		fmt.Fprintf(w, "%s %q %s", n.match.action.Type, string(n.match.action.ID), n.match.kind)
		for _, p := range n.match.fields {
			fmt.Fprintf(w, " %s:%v%q", p.path.Text, p.value, p.like)
			if p.slot >= 0 {
				w.slot(p.slot)
			}
		}
	}
	for _, slot := range n.columns {
		w.slot(slot)
	}
	for _, children := range [][]*node{n.args, n.body, n.left} {
		w.list(children)
	}
	// What a subformula shares with its surroundings is part of its meaning.
	fmt.Fprint(w, w.numbers(w.sorted(n.free)))
}
