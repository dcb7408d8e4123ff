package monitor

import (
	"container/list"
	"strconv"
)

// entry is one of the different rows of a key, at its last appearance.
type entry struct {
	row
	name    string
	at      mark
	inGroup *list.Element
	inShelf *list.Element
}

type group struct {
	byAge list.List
	total bounds
}

// shelf holds entries by name, by key and by age.
type shelf struct {
	entries map[string]*entry
	groups  map[string]*group
	byAge   list.List
}

// distinctStore keeps the tables of the shape distinct.
type distinctStore struct {
	table        *table
	sure, doubts shelf
}

func (s *distinctStore) shelves() [2]*shelf { return [2]*shelf{&s.sure, &s.doubts} }

func (s *distinctStore) add(at mark, r *row) {
	e := &entry{row: *r, name: r.name(), at: at}
	shelf := &s.sure
	if r.truth != Yes || !s.table.weight(r).exact() {
		shelf = &s.doubts
	}
	for n := 0; r.vague() && shelf.entries[e.name] != nil; n++ {
		e.name = r.name() + strconv.FormatInt(at.position, 10) + "." + strconv.Itoa(n)
	}
	if shelf.entries == nil {
		shelf.entries, shelf.groups = map[string]*entry{}, map[string]*group{}
	}
	if old := shelf.entries[e.name]; old != nil {
		s.remove(shelf, old)
	}
	g := shelf.groups[r.key]
	if g == nil {
		g = &group{}
		shelf.groups[r.key] = g
	}
	shelf.entries[e.name] = e
	e.inGroup, e.inShelf = g.byAge.PushBack(e), shelf.byAge.PushBack(e)
	g.total = g.total.plus(s.table.weight(r))
}

func (s *distinctStore) remove(shelf *shelf, e *entry) {
	g := shelf.groups[e.key]
	g.byAge.Remove(e.inGroup)
	g.total = g.total.minus(s.table.weight(&e.row))
	if g.byAge.Len() == 0 {
		delete(shelf.groups, e.key)
	}
	shelf.byAge.Remove(e.inShelf)
	delete(shelf.entries, e.name)
}

func (s *distinctStore) expire(start int64) {
	for _, shelf := range s.shelves() {
		for shelf.byAge.Len() > 0 && shelf.byAge.Front().Value.(*entry).at.time < start {
			s.remove(shelf, shelf.byAge.Front().Value.(*entry))
		}
	}
}

// newestFirst visits a key's entries in the window until visit returns true.
func (g *group) newestFirst(start, position int64, visit func(*entry) bool) bool {
	if g == nil {
		return false
	}
	for element := g.byAge.Back(); element != nil; element = element.Prev() {
		e := element.Value.(*entry)
		if e.at.time < start || e.at.position < position {
			break
		}
		if visit(e) {
			return true
		}
	}
	return false
}

// each runs next on every row of a key. The cut is one for all rows, or comes from perRow.
func (l *lookup) each(f *frame, all cut, perRow func(*frame) cut, next step) bool {
	v, ok := l.open(f)
	if !ok {
		return false
	}
	if v.vague {
		return f.guess(l.columns, next)
	}
	v.key = append([]byte(nil), v.key...)
	visit := func(r *row, position int64) bool {
		l.bind(f, r)
		cut := all
		if perRow != nil {
			cut = perRow(f)
		}
		return f.and(min(r.truth, cut.leaves(position)), next)
	}
	for i := range v.staged {
		if r := &v.staged[i]; v.matches(r) && visit(r, f.at.position) {
			return true
		}
	}
	if s, ok := v.store.(*distinctStore); ok {
		for _, g := range []*group{s.sure.groups[string(v.key)], s.doubts.groups[string(v.key)], s.doubts.groups[anyKey]} {
			if g.newestFirst(v.start, all.possible, func(e *entry) bool {
				f.saw(e.at.time)
				return visit(&e.row, e.at.position)
			}) {
				return true
			}
		}
	}
	for _, held := range v.inFlight() {
		for r := range held.all() {
			if visit(r, f.at.position) {
				return true
			}
		}
	}
	return false
}

func (l *lookup) bind(f *frame, r *row) {
	for i, slot := range l.columns {
		f.env[slot] = r.values[len(l.key)+i]
	}
}

// maxWalk bounds the rows that one total looks at. Past it the total is looser, and still sound.
const maxWalk = 64

// distinctTotal counts or sums a key's different rows.
func (v *view) distinctTotal() bounds {
	store, _ := v.store.(*distinctStore)
	if store == nil {
		store = &distinctStore{table: v.table}
	} else if !v.f.state.probing {
		store.expire(v.start)
	}
	sure := store.sure.groups[string(v.key)]
	if v.f.witness != nil {
		sure.newestFirst(v.start, 0, func(e *entry) bool { v.f.witness(e.at.time); return false })
	}
	rest := tally{total: store.totalFrom(sure, v.start)}
	add := func(r row) {
		if e := store.sure.entries[r.name()]; e == nil || e.at.time < v.start {
			rest.add(v.table, &r)
		}
	}
	for i := range v.staged {
		if v.matches(&v.staged[i]) {
			add(v.staged[i])
		}
	}
	for _, g := range []*group{store.doubts.groups[string(v.key)], store.doubts.groups[anyKey]} {
		if g != nil && g.byAge.Len() > maxWalk {
			rest.total = rest.total.plus(store.totalFrom(g, v.start).orNothing())
			continue
		}
		g.newestFirst(v.start, 0, func(e *entry) bool { v.f.saw(e.at.time); add(e.row); return false })
	}
	for _, held := range v.inFlight() {
		if held != nil && len(held.rows) > maxWalk {
			rest.total = rest.total.plus(held.total)
			continue
		}
		for r := range held.all() {
			add(*r)
		}
	}
	return rest.total
}

// totalFrom leaves out the entries before start, which only a probe of the future finds still there.
func (s *distinctStore) totalFrom(g *group, start int64) bounds {
	if g == nil || g.byAge.Back().Value.(*entry).at.time < start {
		return bounds{}
	}
	total := g.total
	element := g.byAge.Front()
	for walked := 0; walked < maxWalk && element.Value.(*entry).at.time < start; walked++ {
		total = total.minus(s.table.weight(&element.Value.(*entry).row))
		element = element.Next()
	}
	return total
}

func (s *distinctStore) keys(most int) (keys []string) {
	seen := map[string]bool{}
	element := s.sure.byAge.Back()
	for walked := 0; element != nil && walked < maxWalk && len(keys) < most; walked++ {
		if key := element.Value.(*entry).key; !seen[key] {
			seen[key], keys = true, append(keys, key)
		}
		element = element.Prev()
	}
	return keys
}

func (s *distinctStore) encode(out []byte) []byte {
	var last mark
	for _, shelf := range s.shelves() {
		for element := shelf.byAge.Front(); element != nil; element = element.Next() {
			e := element.Value.(*entry)
			out, last = e.row.encode(e.at.encode(out, last)), e.at
		}
	}
	return out
}

func (s *distinctStore) decode(d *decoder) {
	var at mark
	for len(d.rest) > 0 {
		at = d.mark(at)
		s.add(at, new(d.row(s.table)))
	}
}
