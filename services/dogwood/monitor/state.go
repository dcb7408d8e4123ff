package monitor

import (
	"math"

	"boxwood/services/dogwood/sieve"
)

// store is what a table has kept of the committed events.
type store interface {
	add(at mark, r *row)
	expire(start int64)
	keys(most int) []string // the most recently used
	encode(out []byte) []byte
	decode(d *decoder)
}

func (t *table) newStore() store {
	switch t.shape {
	case distinct:
		return &distinctStore{table: t}
	case adjacent, streak:
		return &adjacentStore{table: t, at: mark{position: -2}}
	case journal:
		return &journalStore{table: t}
	}
	return newSeriesStore(t)
}

// memory is one table's part of a State.
type memory struct {
	table    *table
	store    store
	packed   []byte // the store as a snapshot held it, until it is first needed
	newest   int64
	negative int64 // when a row last could lower a sum
	staged   []row
	held     map[string]*heldRows
	ghosts   map[*moment]bool // a journal's outcomes in flight
	busy     bool
}

// State is one history. Each event is staged, which lets blocks be evaluated at it, and then committed
// or discarded. Times must not go back, those of discarded events included. It is for one goroutine.
type State struct {
	program  *Program
	memories []memory
	now      moment
	runStart int64
	probing  bool
	touched  []int
	swept    int
	flights  map[string][]hold
	ghostly  int64
	busy     []int32 // for each block, how many of its tables hold anything
	awake    []uint64
	cells    []*moment
	frame    frame
	err      error
}

// NewState starts an empty history.
func (p *Program) NewState() *State {
	s := &State{
		program:  p,
		memories: make([]memory, len(p.tables)),
		runStart: math.MinInt64,
		flights:  map[string][]hold{},
		busy:     make([]int32, len(p.blocks)),
		awake:    make([]uint64, (len(p.blocks)+63)/64),
		cells:    make([]*moment, p.cells),
	}
	for i, t := range p.tables {
		s.memories[i] = memory{table: t, newest: math.MinInt64, negative: math.MinInt64}
	}
	s.frame = frame{state: s, env: make([]Value, p.slots)}
	return s
}

// Err reports damage in a snapshot, found when a table was first needed. No answer is then right.
func (s *State) Err() error { return s.err }

// Awake has bit N set unless block N is known to give its Idle answer.
func (s *State) Awake() []uint64 { return s.awake }

func (s *State) setBusy(m *memory, busy bool) {
	if m.busy == busy {
		return
	}
	m.busy = busy
	for _, block := range m.table.blocks {
		if s.busy[block]--; busy {
			s.busy[block] += 2
		}
		if s.awake[block/64] &^= 1 << (block % 64); s.busy[block] > 0 {
			s.awake[block/64] |= 1 << (block % 64)
		}
	}
}

func (s *State) begin(at *moment, live, ghost bool) *frame {
	f := &s.frame
	f.at, f.live, f.ghost, f.truth, f.pending = at, live, ghost, Yes, false
	return f
}

// Stage makes the event the current one.
func (s *State) Stage(e Event) {
	s.now.Event = e
	s.touched = sieve.Settle(s.program.triggeredBy(append(s.touched[:0], s.program.everyday...), &e))
	// An inner table has a lower id than one that reads it.
	for _, id := range s.touched {
		m := &s.memories[id]
		if m.table.shape == journal {
			continue
		}
		if m.staged = m.table.rowsAt(s.begin(&s.now, false, false), m.staged); len(m.staged) > 0 {
			s.setBusy(m, true)
		}
		if m.table.shape == streak {
			m.unpack(s)
			m.extendStreaks(&s.now)
		}
	}
}

// Probe stages an event that will be discarded, at a time that later events may come before.
func (s *State) Probe(e Event) {
	s.probing = true
	s.Stage(e)
}

// Holds evaluates a block at the staged event. pending says that outcomes in flight were consulted, so
// that a Maybe might be settled by waiting for them.
func (s *State) Holds(b *Block) (truth Truth, pending bool) {
	f := s.begin(&s.now, true, false)
	for _, input := range b.inputs {
		f.env[input.slot] = s.now.Request.Field(input.path)
	}
	return f.holds(b.root), f.pending
}

// Witnesses returns the times of the events that a block reads at the staged event, in no order.
func (s *State) Witnesses(b *Block) (times []int64) {
	s.frame.witness = func(time int64) { times = append(times, time) }
	s.Holds(b)
	s.frame.witness = nil
	return times
}

// Discard forgets the staged event.
func (s *State) Discard() {
	for _, id := range s.touched {
		s.memories[id].staged = s.memories[id].staged[:0]
	}
	s.touched, s.probing = s.touched[:0], false
}

// Commit adds the staged event to the history.
func (s *State) Commit() {
	for _, id := range s.touched {
		s.commit(&s.memories[id])
	}
	s.Discard()
	s.now.position++
	// One table is swept at each event, so that one that is no longer used lets go of its memory.
	if len(s.memories) > 0 {
		s.swept = (s.swept + 1) % len(s.memories)
		s.sweep(&s.memories[s.swept])
	}
}

func (s *State) commit(m *memory) {
	t := m.table
	if len(m.staged) == 0 && (t.shape != journal || !t.everyday && !t.admits(&s.now.Event)) {
		return
	}
	if m.unpack(s); m.store == nil {
		m.store = t.newStore()
	}
	if journal, ok := m.store.(*journalStore); ok {
		journal.events = append(journal.events, t.keep(&s.now))
		s.setBusy(m, true)
	}
	for i := range m.staged {
		m.store.add(s.now.mark(), &m.staged[i])
		if t.summed >= 0 && t.weight(&m.staged[i]).low.negative() {
			m.negative = s.now.Time
		}
	}
	m.newest = s.now.Time
	m.store.expire(s.oldest(t))
}

// oldest is the earliest time that a table still needs.
func (s *State) oldest(t *table) int64 {
	switch {
	case s.program.options.Unordered:
		return math.MinInt64
	case t.shape == journal && t.window.run:
		return window{ticks: t.window.ticks}.start(s.runStart)
	}
	return t.window.start(s.now.Time)
}

func (s *State) sweep(m *memory) {
	if !m.busy {
		return
	}
	if start := s.oldest(m.table); m.newest < start {
		m.store, m.packed = nil, nil
	} else if m.store != nil {
		m.store.expire(start)
	}
	s.setBusy(m, m.store != nil || m.packed != nil || len(m.held) > 0)
}

// StartRun empties the windows that span a run.
func (s *State) StartRun(time int64) {
	s.now.run++
	s.runStart = time
	for i := range s.memories {
		if m := &s.memories[i]; m.table.window.run && m.table.shape != journal {
			m.store, m.packed, m.newest, m.negative = nil, nil, math.MinInt64, math.MinInt64
		}
	}
}
