package monitor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/sieve"
	"boxwood/services/dogwood/syntax"
)

// Options describes the histories that a Program will be given.
type Options struct {
	TicksPerSecond int64
	// Unordered says that time may go back. Every block is then a scan, and nothing is forgotten.
	Unordered bool
}

// Program is a set of compiled blocks. Add them all, then Finish; after that it never changes.
type Program struct {
	options    Options
	paths      Paths
	blocks     []*Block
	tables     []*table
	byIdentity map[string]*table
	slots      int
	cells      int
	horizon    window
	triggered  map[eventType]*sieve.Sieve[*Path]
	actions    map[types.EntityUID]bool
	everyday   []int
	positional bool // every event can change a later answer
}

type eventType struct {
	action types.EntityUID
	kind   string
}

// Block is one temporal block.
type Block struct {
	// ID counts blocks from 0 in the order that they were added.
	ID int
	// Slow says why the block's cost grows with its window. It is nil for a constant cost.
	Slow *syntax.Error
	// Idle is the block's answer to every request while State.Awake leaves it out. It may be Maybe.
	Idle Truth

	horizon window
	inputs  []input
	root    step
	scans   bool
	limit   *limit
}

// NewProgram starts an empty program, whose paths come from paths.
func NewProgram(options Options, paths Paths) *Program {
	return &Program{options: options, paths: paths, byIdentity: map[string]*table{}}
}

// Add compiles a block that has passed Dogwood's checks on variables.
func (p *Program) Add(condition *syntax.Node) (b *Block, err error) {
	defer syntax.Catch(&err)
	l := &lowering{program: p, scope: map[string]int{}}
	conjuncts, bound := l.conjuncts(condition)
	b = &Block{ID: len(p.blocks), inputs: l.inputs, horizon: horizonOf(conjuncts)}
	c := &compiler{program: p, meters: map[*node]*meter{}, stuck: p.options.Unordered}
	if !c.stuck {
		b.root = c.conjunction(conjuncts, bound, set{}, found)
	}
	if b.Slow, b.scans = c.slow, c.stuck; b.scans {
		log := newJournal(conjuncts, b.horizon)
		c = &compiler{program: p, log: log, fresh: []*table{log}}
		b.root = c.conjunction(conjuncts, bound, set{}, found)
	} else {
		b.limit = findLimit(conjuncts, bound, c.meters)
	}
	for _, t := range c.fresh {
		t.id, p.tables, p.byIdentity[t.identity] = len(p.tables), append(p.tables, t), t
	}
	for _, use := range c.uses {
		t := use.table
		t.window.ticks, t.ordered = max(t.window.ticks, use.window.ticks), t.ordered || use.ordered
		t.blocks = append(t.blocks, b.ID)
	}
	p.blocks, p.slots = append(p.blocks, b), max(p.slots, l.slots)
	p.horizon = window{max(p.horizon.ticks, b.horizon.ticks), p.horizon.run || b.horizon.run}
	return b, nil
}

// horizonOf adds up nested windows, since an inner one is measured from the outer one's witness.
func horizonOf(nodes []*node) (horizon window) {
	for _, n := range nodes {
		inner := horizonOf(slices.Concat(n.args, n.body, n.left))
		horizon.ticks = max(horizon.ticks, widen(inner.ticks).plus(widen(n.window.ticks)).clamp())
		horizon.run = horizon.run || inner.run || n.window.run
	}
	return horizon
}

// Finish indexes the tables by the events that can add to them.
func (p *Program) Finish() {
	items := map[eventType][]sieve.Item[*Path]{}
	for _, t := range p.tables {
		if t.everyday {
			p.everyday = append(p.everyday, t.id)
		}
		p.positional = p.positional || t.everyday || t.shape == adjacent || t.shape == streak
		for _, m := range t.triggers {
			key := eventType{m.action, m.kind}
			items[key] = append(items[key], sieve.Item[*Path]{ID: t.id, Clauses: m.clauses()})
		}
	}
	p.triggered, p.actions = map[eventType]*sieve.Sieve[*Path]{}, map[types.EntityUID]bool{}
	for key, list := range items {
		p.actions[key.action] = true
		p.triggered[key], _ = sieve.New(list)
	}
	idle := p.NewState()
	idle.now.Event = Event{Logged: anything{}, Request: anything{}}
	for _, b := range p.blocks {
		if b.Idle = Maybe; !b.scans {
			b.Idle, _ = idle.Holds(b)
		}
	}
}

func (m *match) clauses() (clauses []sieve.Clause[*Path]) {
	for _, p := range m.fields {
		if reading := p.value.Reading(); p.like != nil {
			clauses = append(clauses, sieve.Like(p.path, p.like)...)
		} else if !reading.Absent && !reading.Vague {
			clauses = append(clauses, sieve.Clause[*Path]{{Field: p.path, Text: reading.Text}})
		}
	}
	return clauses
}

// triggeredBy appends the tables whose triggers the event might match.
func (p *Program) triggeredBy(ids []int, e *Event) []int {
	read := func(path *Path) sieve.Reading { return e.Logged.Field(path).Reading() }
	ids = p.triggered[eventType{e.Action, e.Kind}].Select(ids, read)
	if e.OrKind != "" {
		ids = p.triggered[eventType{e.Action, e.OrKind}].Select(ids, read)
	}
	return ids
}

// Remembers is false if no event of the action can change a later answer.
func (p *Program) Remembers(action types.EntityUID) bool { return p.positional || p.actions[action] }

// Inputs yields the parts of the request that the block reads.
func (b *Block) Inputs() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		for _, input := range b.inputs {
			if !yield(input.path) {
				return
			}
		}
	}
}

// Watches reports whether the event can change a later answer.
func (p *Program) Watches(e Event) bool {
	return p.positional || slices.ContainsFunc(p.triggeredBy(make([]int, 0, 16), &e), func(id int) bool { return p.tables[id].admits(&e) })
}

// Horizon is how far back the program looks, and whether it also looks back over the whole run.
func (p *Program) Horizon() (ticks int64, run bool) { return p.horizon.ticks, p.horizon.run }

// Horizon is how long the block's answer can go on changing when nothing happens.
func (b *Block) Horizon() int64 { return b.horizon.ticks }

// Key names what a State holds. Programs with one key can exchange snapshots.
func (p *Program) Key() string {
	hash := sha256.New()
	fmt.Fprintln(hash, snapshotVersion, p.options)
	for _, t := range p.tables {
		fmt.Fprintln(hash, t.identity, t.window, t.ordered)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
