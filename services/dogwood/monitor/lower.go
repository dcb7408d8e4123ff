package monitor

import (
	"iter"
	"math/bits"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/syntax"
)

// MaxVariables is the most variables and distinct parts of the request that one block may use.
const MaxVariables = 256

// set holds slots. Every declared variable has a slot of its own, and so has each part of the request,
// which is simply a variable that is bound before the block is evaluated.
type set [MaxVariables / 64]uint64

func setOf(slots ...int) (s set) {
	for _, slot := range slots {
		s[slot/64] |= 1 << (slot % 64)
	}
	return s
}

func (s set) has(slot int) bool { return s[slot/64]>>(slot%64)&1 != 0 }
func (s set) empty() bool       { return s == set{} }
func (s set) within(t set) bool { return s.minus(t).empty() }
func (s set) and(t set) set     { return s.minus(s.minus(t)) }

func (s set) or(t set) set {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

func (s set) minus(t set) set {
	for i := range s {
		s[i] &^= t[i]
	}
	return s
}

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// node is a condition or a term over slots. With a slot for each declaration, `exists` has nothing left
// to do, so a body is a flat list of conjuncts.
type node struct {
	op       syntax.Op
	at       syntax.Pos
	free     set
	operator string
	args     []*node // of a comparison or of arithmetic
	body     []*node
	left     []*node // of since
	window   window
	ready    map[set]bool // of a temporal operator: whether it can run with these slots bound
	match    *match
	slot     int   // of a variable, of tp, or that is summed
	columns  []int // of an aggregate
	value    Value // of a literal, whose op is Int
}

type match struct {
	action types.EntityUID
	kind   string
	fields []pattern
}

// pattern tests one field: against a value or a like pattern, against a slot, or only for presence.
type pattern struct {
	path  *Path
	value Value
	like  []string
	glob  types.Pattern
	slot  int // -1 for none
}

type input struct {
	slot int
	path *Path
}

type lowering struct {
	program *Program
	slots   int
	inputs  []input
	scope   map[string]int
}

func (l *lowering) newSlot(at syntax.Pos) int {
	if l.slots == MaxVariables {
		syntax.Fail(at, "one block may use at most %d variables and parts of the request", MaxVariables)
	}
	l.slots++
	return l.slots - 1
}

// declaring lowers a body with more variables in scope, and returns their slots.
func (l *lowering) declaring(decls []syntax.Decl, lower func()) (slots []int) {
	for _, decl := range decls {
		name := decl.Var.Name
		outer := l.scope[name]
		defer func() { l.scope[name] = outer }()
		l.scope[name] = l.newSlot(decl.Var.At)
	}
	for _, decl := range decls {
		slots = append(slots, l.scope[decl.Var.Name])
	}
	lower()
	return slots
}

// conjuncts flattens a condition. Its free slots leave out those that it declares.
func (l *lowering) conjuncts(n *syntax.Node) (list []*node, free set) {
	switch n.Op {
	case syntax.And:
		for _, arg := range n.Args {
			more, theirs := l.conjuncts(arg)
			list, free = append(list, more...), free.or(theirs)
		}
		return list, free
	case syntax.Exists:
		declared := l.declaring(n.Decls, func() { list, free = l.conjuncts(n.Args[0]) })
		return list, free.minus(setOf(declared...))
	}
	out := l.lower(n)
	return []*node{out}, out.free
}

func (l *lowering) lower(n *syntax.Node) *node {
	out := &node{op: n.Op, at: n.At}
	switch n.Op {
	case syntax.Not:
		out.body, out.free = l.conjuncts(n.Args[0])
	case syntax.Formerly, syntax.Previous, syntax.Since:
		out.window = window{ticks: times(n.Window.Int, l.program.options.TicksPerSecond), run: n.Window.Op == syntax.Run}
		out.ready = map[set]bool{}
		out.body, out.free = l.conjuncts(n.Args[len(n.Args)-1])
		if n.Op == syntax.Since {
			left, free := l.conjuncts(n.Args[0])
			out.left, out.free = left, out.free.or(free)
		}
	case syntax.Match:
		out.match, out.free = l.lowerMatch(n)
	case syntax.Compare, syntax.Arith:
		out.operator, out.args = n.Name, []*node{l.lower(n.Args[0]), l.lower(n.Args[1])}
		out.free = out.args[0].free.or(out.args[1].free)
	case syntax.Count, syntax.Sum:
		out.columns = l.declaring(n.Decls, func() {
			out.body, out.free = l.conjuncts(n.Args[0])
			if n.Op == syntax.Sum {
				out.slot = l.scope[n.Args[1].Name]
			}
		})
		out.free = out.free.minus(setOf(out.columns...))
	case syntax.Tp:
		out.slot = l.scope[n.Args[0].Name]
		out.free = setOf(out.slot)
	case syntax.Var:
		out.slot = l.scope[n.Name]
		out.free = setOf(out.slot)
	case syntax.Request:
		out.op, out.slot = syntax.Var, l.input(n)
		out.free = setOf(out.slot)
	default:
		out.op, out.value = syntax.Int, literal(n)
	}
	return out
}

func (l *lowering) input(n *syntax.Node) int {
	path := l.program.paths.Of(n.Path...)
	for _, input := range l.inputs {
		if input.path == path {
			return input.slot
		}
	}
	l.inputs = append(l.inputs, input{l.newSlot(n.At), path})
	return l.slots - 1
}

// literal gives a wildcard no value, so a comparison with one is false.
func literal(n *syntax.Node) Value {
	switch n.Op {
	case syntax.Int:
		return Long(n.Int)
	case syntax.String:
		return String(n.Text)
	case syntax.Bool:
		return Bool(n.Int != 0)
	case syntax.Entity:
		return Entity(types.NewEntityUID(types.EntityType(n.Name), types.String(n.Text)))
	case syntax.Decimal:
		d, _ := types.ParseDecimal(n.Text) // the parser has checked it
		return FromCedar(d)
	}
	return Value{}
}

func (l *lowering) lowerMatch(n *syntax.Node) (m *match, free set) {
	m = &match{action: types.NewEntityUID(types.EntityType(n.Name), types.String(n.Text)), kind: n.Kind}
	for _, field := range n.Fields {
		p := pattern{path: l.program.paths.Of(field.Path...), slot: -1}
		if field.Value.Op == syntax.Like {
			p.like, p.glob = field.Value.Path, Glob(field.Value.Path)
		} else if term := l.lower(field.Value); term.op == syntax.Var {
			p.slot, free = term.slot, free.or(term.free)
		} else {
			p.value = term.value
		}
		m.fields = append(m.fields, p)
	}
	return m, free
}

// Glob makes Cedar's pattern from the text between its wildcards.
func Glob(pieces []string) types.Pattern {
	var components []any
	for _, piece := range pieces {
		components = append(components, types.Wildcard{}, piece)
	}
	return types.NewPattern(components[1:]...)
}

// walk visits every node of some conjuncts.
func walk(nodes []*node, visit func(*node)) {
	for _, n := range nodes {
		visit(n)
		walk(n.args, visit)
		walk(n.body, visit)
		walk(n.left, visit)
	}
}

func freeIn(nodes []*node) (free set) {
	for _, n := range nodes {
		free = free.or(n.free)
	}
	return free
}

func (n *node) looksBack() bool {
	return n.op == syntax.Formerly || n.op == syntax.Previous || n.op == syntax.Since
}

// timeless reports whether n has the same value at every position.
func (n *node) timeless() bool {
	timeless := true
	walk([]*node{n}, func(n *node) {
		timeless = timeless && n.op != syntax.Match && n.op != syntax.Tp && !n.looksBack()
	})
	return timeless
}

// anchor is a match that must hold wherever the conjuncts do, or nil.
func anchor(conjuncts []*node) *match {
	for _, n := range conjuncts {
		if n.match != nil {
			return n.match
		}
	}
	return nil
}
