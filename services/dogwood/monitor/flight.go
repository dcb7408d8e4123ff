package monitor

import (
	"iter"
	"strconv"

	"boxwood/services/dogwood/sieve"
)

// heldRows is the rows that outcomes in flight may yet add under one key.
type heldRows struct {
	count int
	total bounds
	rows  map[string]*heldRow // only for a table of distinct rows
}

type heldRow struct {
	row
	count int
}

func (h *heldRows) all() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		if h == nil {
			return
		}
		for _, held := range h.rows {
			if !yield(&held.row) {
				return
			}
		}
	}
}

// hold is one thing to undo when an outcome arrives.
type hold struct {
	memory *memory
	row    row
	name   string
	ghost  *moment
}

// Hold says that the outcome e, which must be in doubt, may come at any time. Until Release, blocks allow
// for its having just happened. It takes no position, so previous does not see it.
func (s *State) Hold(id string, e Event) {
	s.Release(id)
	s.ghostly--
	ghost := &moment{Event: e, position: s.ghostly}
	var holds []hold
	for _, table := range sieve.Settle(s.program.triggeredBy(make([]int, 0, 16), &e)) {
		m := &s.memories[table]
		switch m.table.shape {
		case adjacent, streak:
		case journal:
			if m.ghosts == nil {
				m.ghosts = map[*moment]bool{}
			}
			m.ghosts[ghost] = true
			holds = append(holds, hold{memory: m, ghost: ghost})
		default:
			for i, r := range m.table.rowsAt(s.begin(ghost, false, true), nil) {
				h := hold{memory: m, row: r}
				if m.table.shape == distinct {
					if h.name = r.name(); r.vague() {
						h.name += strconv.FormatInt(s.ghostly, 10) + "." + strconv.Itoa(i)
					}
				}
				h.add()
				s.setBusy(m, true)
				holds = append(holds, h)
			}
		}
	}
	if holds != nil {
		s.flights[id] = holds
	}
}

func (h *hold) add() {
	m := h.memory
	if m.held == nil {
		m.held = map[string]*heldRows{}
	}
	held := m.held[h.row.key]
	if held == nil {
		held = &heldRows{}
		m.held[h.row.key] = held
	}
	held.count++
	held.total = held.total.plus(m.table.weight(&h.row))
	if m.table.shape != distinct {
		return
	}
	if held.rows == nil {
		held.rows = map[string]*heldRow{}
	}
	if held.rows[h.name] == nil {
		held.rows[h.name] = &heldRow{row: h.row}
	}
	held.rows[h.name].count++
}

// Release undoes Hold.
func (s *State) Release(id string) {
	for _, h := range s.flights[id] {
		m := h.memory
		if h.ghost != nil {
			delete(m.ghosts, h.ghost)
			continue
		}
		held := m.held[h.row.key]
		held.total = held.total.minus(m.table.weight(&h.row))
		if held.count--; held.count == 0 {
			delete(m.held, h.row.key)
		}
		if r := held.rows[h.name]; r != nil {
			if r.count--; r.count == 0 {
				delete(held.rows, h.name)
			}
		}
	}
	delete(s.flights, id)
}
