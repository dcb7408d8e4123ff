package monitor

import (
	"container/list"
	"encoding/binary"
)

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

func (s *seriesStore) layout(doubts bool) layout {
	return layout{positions: s.table.ordered, weights: doubts || s.table.summed >= 0}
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
		b.sure.replace(at)
	case s.table.shape == latest:
		b.doubts[1].replace(at)
	case sure:
		b.sure.add(at, weight.low.clamp(), s.layout(false))
	default:
		b.doubts[0].add(at, weight.low.clamp(), s.layout(true))
		b.doubts[1].add(at, weight.high.clamp(), s.layout(true))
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
		if len(t.pages) == 0 || t.pages[0].last.time < v.start {
			return -1
		}
		v.f.saw(t.pages[0].last.time)
		return t.pages[0].last.position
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
	from := func(t *track, doubts bool) wide {
		return t.from(mark{v.start, position}, s.layout(doubts), v.f.witness)
	}
	for _, b := range s.matching(v) {
		if b != nil {
			sure := from(&b.sure, false)
			if total = total.plus(bounds{sure, sure}); b.doubts != nil {
				total = total.plus(bounds{from(&b.doubts[0], true), from(&b.doubts[1], true)})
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
			out = t.encode(out, b.newest)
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
			t.decode(d, newest)
		}
		s.buckets[b.key] = s.byAge.PushBack(b)
	}
}
