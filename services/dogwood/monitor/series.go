package monitor

import (
	"container/list"
	"encoding/binary"
	"slices"
	"sort"
)

// track is the rows of one key, oldest first.
type track struct {
	marks   []mark
	before  []wide // the running total before each row; nil if rows are only counted
	total   wide
	dropped int
}

func (t *track) add(at mark, weight wide, weighed bool) {
	t.marks = append(t.marks, at)
	if weighed {
		t.before = append(t.before, t.total)
		t.total = t.total.plus(weight)
	}
}

// first finds the first row at or after a time and a position. It gallops from the front, where that
// row nearly always is.
func (t *track) first(start, position int64) int {
	in := func(i int) bool { return t.marks[i].time >= start && t.marks[i].position >= position }
	low, high := 0, 0
	for high < len(t.marks) && !in(high) {
		low, high = high+1, high*2+1
	}
	return low + sort.Search(min(high, len(t.marks))-low, func(i int) bool { return in(low + i) })
}

// from totals the rows from the ith on.
func (t *track) from(i int) wide {
	if t.before == nil || i == len(t.marks) {
		return widen(int64(len(t.marks) - i))
	}
	return t.total.minus(t.before[i])
}

func (t *track) trim(start int64) {
	n := t.first(start, 0)
	if t.marks = t.marks[n:]; t.before != nil {
		t.before = t.before[n:]
	}
	if t.dropped += n; t.dropped > len(t.marks)+8 {
		t.marks, t.before, t.dropped = slices.Clone(t.marks), slices.Clone(t.before), 0
	}
}

// bucket is everything under one key.
type bucket struct {
	key    string
	newest int64
	sure   track
	doubts *[2]track // the least and the most of each row that is in doubt
}

// seriesStore keeps the tables of the shapes latest and series.
type seriesStore struct {
	table   *table
	buckets map[string]*list.Element
	byAge   list.List
}

func newSeriesStore(t *table) *seriesStore {
	return &seriesStore{table: t, buckets: map[string]*list.Element{}}
}

func (s *seriesStore) bucket(key []byte) *bucket {
	if element := s.buckets[string(key)]; element != nil {
		return element.Value.(*bucket)
	}
	return nil
}

func (s *seriesStore) add(at mark, r *row) {
	element := s.buckets[r.key]
	if element == nil {
		element = s.byAge.PushBack(&bucket{key: r.key})
		s.buckets[r.key] = element
	}
	s.byAge.MoveToBack(element)
	b := element.Value.(*bucket)
	b.newest = at.time
	weight := s.table.weight(r)
	sure := r.truth == Yes && weight.exact()
	if !sure && b.doubts == nil {
		b.doubts = new([2]track)
	}
	switch {
	case s.table.shape == latest && sure:
		b.sure.marks = append(b.sure.marks[:0], at)
	case s.table.shape == latest:
		b.doubts[1].marks = append(b.doubts[1].marks[:0], at)
	case sure:
		b.sure.add(at, weight.low, s.table.summed >= 0)
	default:
		b.doubts[0].add(at, weight.low, true)
		b.doubts[1].add(at, weight.high, true)
	}
	b.trim(s.table.window.start(at.time))
}

func (b *bucket) tracks() []*track {
	if b.doubts == nil {
		return []*track{&b.sure}
	}
	return []*track{&b.sure, &b.doubts[0], &b.doubts[1]}
}

func (b *bucket) trim(start int64) {
	if b.sure.trim(start); b.doubts != nil {
		b.doubts[0].trim(start)
		b.doubts[1].trim(start)
	}
}

// expire drops the keys that have left the window. A key that has not keeps at most two windows' rows.
func (s *seriesStore) expire(start int64) {
	for oldest := s.byAge.Front(); oldest != nil; oldest = s.byAge.Front() {
		b := oldest.Value.(*bucket)
		if b.newest >= start {
			b.trim(start)
			return
		}
		s.byAge.Remove(oldest)
		delete(s.buckets, b.key)
	}
}

func (s *seriesStore) matching(v *view) [2]*bucket {
	if s.table.keys == 0 {
		return [2]*bucket{s.bucket(nil)}
	}
	return [2]*bucket{s.bucket(v.key), s.bucket([]byte(anyKey))}
}

func (s *seriesStore) last(v *view) (sure, possible int64) {
	last := func(t *track) int64 {
		if len(t.marks) == 0 || t.marks[0].time < v.start {
			return -1
		}
		v.f.saw(t.marks[0].time)
		return t.marks[0].position
	}
	sure, possible = -1, -1
	for _, b := range s.matching(v) {
		if b != nil {
			if sure = max(sure, last(&b.sure)); b.doubts != nil {
				possible = max(possible, last(&b.doubts[1]))
			}
		}
	}
	return sure, max(sure, possible)
}

func (s *seriesStore) total(v *view, position int64) (total bounds) {
	from := func(t *track) wide {
		i := t.first(v.start, position)
		if v.f.witness != nil {
			for _, at := range t.marks[i:] {
				v.f.witness(at.time)
			}
		}
		return t.from(i)
	}
	for _, b := range s.matching(v) {
		if b != nil {
			sure := from(&b.sure)
			if total = total.plus(bounds{sure, sure}); b.doubts != nil {
				total = total.plus(bounds{from(&b.doubts[0]), from(&b.doubts[1])})
			}
		}
	}
	return total
}

func (s *seriesStore) keys(most int) (keys []string) {
	for element := s.byAge.Back(); element != nil && len(keys) < most; element = element.Prev() {
		keys = append(keys, element.Value.(*bucket).key)
	}
	return keys
}

func (s *seriesStore) encode(out []byte) []byte {
	var newest int64
	for element := s.byAge.Front(); element != nil; element = element.Next() {
		b := element.Value.(*bucket)
		out = binary.AppendVarint(appendText(out, b.key), b.newest-newest)
		newest = b.newest
		out = appendBool(out, b.doubts != nil)
		for _, t := range b.tracks() {
			out = t.encode(out, b.newest, s.table.ordered)
		}
	}
	return out
}

func (t *track) encode(out []byte, origin int64, ordered bool) []byte {
	out = appendBool(binary.AppendUvarint(out, uint64(len(t.marks))), t.before != nil)
	last := mark{time: origin}
	for i, at := range t.marks {
		if out = binary.AppendVarint(out, at.time-last.time); ordered {
			out = binary.AppendVarint(out, at.position-last.position)
		}
		if last = at; t.before != nil {
			out = binary.AppendVarint(out, t.from(i).minus(t.from(i+1)).clamp())
		}
	}
	return out
}

func (s *seriesStore) decode(d *decoder) {
	var newest int64
	for len(d.rest) > 0 {
		b := &bucket{key: d.text()}
		newest += d.int()
		if b.newest = newest; d.bool() {
			b.doubts = new([2]track)
		}
		for _, t := range b.tracks() {
			t.decode(d, newest, s.table.ordered)
		}
		s.buckets[b.key] = s.byAge.PushBack(b)
	}
}

func (t *track) decode(d *decoder, origin int64, ordered bool) {
	n, weighed := d.count(), d.bool()
	if t.marks = make([]mark, 0, n+n/8); weighed {
		t.before = make([]wide, 0, n+n/8)
	}
	at := mark{time: origin}
	for range n {
		var weight int64
		if at.time += d.int(); ordered {
			at.position += d.int()
		}
		if weighed {
			weight = d.int()
		}
		t.add(at, widen(weight), weighed)
	}
}
