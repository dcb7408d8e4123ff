package monitor

import (
	"encoding/binary"
	"slices"
	"sort"
)

// track is the rows of one key, oldest first. They are kept packed, as a snapshot holds them, so a row
// takes a few bytes and neither saving nor restoring a track looks at its rows.
type track struct {
	pages   []page
	total   wide
	dropped int
}

// pageRows bounds the rows that a look-up unpacks.
const pageRows = 64

type page struct {
	first, last mark
	before      wide // the track's running total
	rows        int
	packed      []byte
}

// layout says what is packed for each row, beside the time since the row before.
type layout struct{ positions, weights bool }

func (t *track) add(at mark, weight int64, l layout) {
	if len(t.pages) == 0 || t.pages[len(t.pages)-1].rows == pageRows {
		next := page{first: at, last: at, before: t.total}
		if len(t.pages) > 0 {
			next.packed = make([]byte, 0, len(t.pages[len(t.pages)-1].packed))
		}
		t.pages = append(t.pages, next)
	}
	p := &t.pages[len(t.pages)-1]
	if p.packed = binary.AppendVarint(p.packed, at.time-p.last.time); l.positions {
		p.packed = binary.AppendVarint(p.packed, at.position-p.last.position)
	}
	if l.weights {
		p.packed = binary.AppendVarint(p.packed, weight)
	}
	p.last, p.rows, t.total = at, p.rows+1, t.total.plus(widen(weight))
}

// replace leaves the track with nothing but its last mark.
func (t *track) replace(at mark) { t.pages = append(t.pages[:0], page{first: at, last: at}) }

func (m mark) reaches(from mark) bool { return m.time >= from.time && m.position >= from.position }

// find returns the first page with a row at or after a time and a position. It gallops from the front,
// where that page nearly always is.
func (t *track) find(from mark) int {
	low, high := 0, 0
	for high < len(t.pages) && !t.pages[high].last.reaches(from) {
		low, high = high+1, high*2+1
	}
	return low + sort.Search(min(high, len(t.pages))-low, func(i int) bool { return t.pages[low+i].last.reaches(from) })
}

// from totals the rows at or after a time and a position, and shows each to witness if that is set.
func (t *track) from(from mark, l layout, witness func(int64)) wide {
	pages := t.pages[t.find(from):]
	if len(pages) == 0 {
		return wide{}
	}
	total := t.total.minus(pages[0].before)
	for i := range pages {
		d, at := decoder{rest: pages[i].packed}, pages[i].first
		for len(d.rest) > 0 {
			weight := int64(1)
			if at.time += d.int(); l.positions {
				at.position += d.int()
			}
			if l.weights {
				weight = d.int()
			}
			switch {
			case !at.reaches(from):
				total = total.minus(widen(weight))
			case witness == nil:
				return total
			default:
				witness(at.time)
			}
		}
	}
	return total
}

func (t *track) trim(start int64) {
	n := t.find(mark{time: start})
	clear(t.pages[:n])
	t.pages = t.pages[n:]
	if t.dropped += n; t.dropped > len(t.pages) {
		t.pages, t.dropped = slices.Clone(t.pages), 0
	}
}

func (m mark) encode(out []byte, before mark) []byte {
	return binary.AppendVarint(binary.AppendVarint(out, m.time-before.time), m.position-before.position)
}

func (d *decoder) mark(before mark) mark {
	return mark{before.time + d.int(), before.position + d.int()}
}

// encode writes each page's own total, since only differences of the running total matter.
func (t *track) encode(out []byte, origin int64) []byte {
	out = binary.AppendUvarint(out, uint64(len(t.pages)))
	last := mark{time: origin}
	for i, p := range t.pages {
		after := t.total
		if i+1 < len(t.pages) {
			after = t.pages[i+1].before
		}
		own := after.minus(p.before)
		out, last = p.last.encode(p.first.encode(out, last), p.first), p.last
		for _, n := range []int64{int64(own.upper), int64(own.lower), int64(p.rows)} {
			out = binary.AppendVarint(out, n)
		}
		out = append(binary.AppendUvarint(out, uint64(len(p.packed))), p.packed...)
	}
	return out
}

func (t *track) decode(d *decoder, origin int64) {
	t.pages = make([]page, d.count())
	last := mark{time: origin}
	for i := range t.pages {
		p := &t.pages[i]
		p.first = d.mark(last)
		p.last = d.mark(p.first)
		p.before, t.total, last = t.total, t.total.plus(wide{uint64(d.int()), uint64(d.int())}), p.last
		p.rows, p.packed = int(d.int()), d.bytes()
	}
}
