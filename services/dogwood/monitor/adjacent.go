package monitor

import "encoding/binary"

// adjacentStore keeps the tables of the shapes adjacent and streak: the rows of the last event that had any.
type adjacentStore struct {
	table *table
	at    mark
	rows  []row
}

func (s *adjacentStore) add(at mark, r *row) {
	if at != s.at {
		s.at, s.rows = at, s.rows[:0]
	}
	s.rows = append(s.rows, *r)
}

func (s *adjacentStore) expire(int64)      {}
func (s *adjacentStore) keys(int) []string { return nil }

// justBefore returns the rows of the event before a position.
func (m *memory) justBefore(position int64) []row {
	if s, ok := m.store.(*adjacentStore); ok && s.at.position == position-1 {
		return s.rows
	}
	return nil
}

func (l *lookup) hasKey(f *frame, r *row) Truth {
	truth := Yes
	for i, slot := range l.key {
		truth = min(truth, equal(f.env[slot], r.values[i]))
	}
	return truth
}

func (l *lookup) previous(f *frame, next step) bool {
	v, ok := l.open(f)
	if !ok || v.newest < v.start {
		return false
	}
	rows := v.justBefore(f.at.position)
	for i := range rows {
		f.saw(v.newest)
		l.bind(f, &rows[i])
		if f.and(min(rows[i].truth, l.hasKey(f, &rows[i])), next) {
			return true
		}
	}
	return false
}

// extendStreaks carries the streaks of the event before into the staged rows.
func (m *memory) extendStreaks(now *moment) {
	before := m.justBefore(now.position)
	if m.newest < m.table.window.start(now.Time) {
		before = nil
	}
	for i := range m.staged {
		r := &m.staged[i]
		r.possibly, r.surely = now.position, now.position
		for _, old := range before {
			if old.key == r.key || old.key == anyKey || r.key == anyKey {
				r.possibly = min(r.possibly, old.possibly)
			}
			if old.key == r.key {
				r.surely = min(r.surely, old.surely)
			}
		}
		if r.truth != Yes {
			r.surely = now.position + 1
		}
	}
}

// streak cuts at the last event at which the body did not hold.
func (l *lookup) streak(f *frame) cut {
	c := cut{f.at.position, f.at.position}
	staged := f.state.memories[l.table.id].staged
	for i := range staged {
		truth := l.hasKey(f, &staged[i])
		if truth != No {
			c.possible = min(c.possible, staged[i].possibly-1)
		}
		if truth == Yes {
			c.sure = min(c.sure, staged[i].surely-1)
		}
	}
	return c
}

func (s *adjacentStore) encode(out []byte) []byte {
	out = s.at.encode(out, mark{})
	for _, r := range s.rows {
		out = binary.AppendVarint(binary.AppendVarint(r.encode(out), r.possibly), r.surely)
	}
	return out
}

func (s *adjacentStore) decode(d *decoder) {
	s.at = d.mark(mark{})
	for len(d.rest) > 0 {
		r := d.row(s.table)
		r.possibly, r.surely = d.int(), d.int()
		s.rows = append(s.rows, r)
	}
}
