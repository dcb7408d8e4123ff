package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"boxwood/shelld/internal/utility/gnu"
)

const (
	// Fewer lines than this are quicker to compare than to rank again.
	fewLines = 16
	// maxRanked bounds how far into a key ranks are taken from.
	maxRanked = 256
)

// An ordering sorts lines by their ranks, which touches no line, and then each run of ties by what comes next.
type ordering struct {
	*gnu.Program
	data        []byte
	comparisons int
}

func (o *ordering) text(l sortedLine) []byte { return o.data[l.start:l.end] }

// sort orders lines whose first key is the same for skip bytes. Those that are equal keep the order of the input.
func (o *ordering) sort(lines []sortedLine, keys []sortKey, skip int) {
	if len(lines) < fewLines || len(keys) == 0 {
		o.compareAll(lines, keys)
		return
	}
	o.CheckAlive()
	for i := range lines {
		lines[i].rank, lines[i].exact = keys[0].rank(o.text(lines[i]), skip)
	}
	slices.SortFunc(lines, func(a, b sortedLine) int { return cmp.Compare(a.rank, b.rank) })
	for len(lines) > 0 {
		n, exact := 0, true
		for ; n < len(lines) && lines[n].rank == lines[0].rank; n++ {
			exact = exact && lines[n].exact
		}
		switch ties := lines[:n]; {
		case n == 1:
		case exact:
			o.sort(ties, keys[1:], 0)
		case keys[0].method == 0 && skip < maxRanked:
			o.sort(ties, keys, skip+rankBytes)
		default:
			o.compareAll(ties, keys)
		}
		lines = lines[n:]
	}
}

func (o *ordering) compareAll(lines []sortedLine, keys []sortKey) {
	slices.SortFunc(lines, func(a, b sortedLine) int {
		if o.comparisons++; o.comparisons%(1<<16) == 0 {
			o.CheckAlive()
		}
		return cmp.Or(compareBy(keys, o.text(a), o.text(b)), cmp.Compare(a.start, b.start))
	})
}

func compareBy(keys []sortKey, a, b []byte) int {
	for i := range keys {
		if order := keys[i].compare(a, b); order != 0 {
			return order
		}
	}
	return 0
}

const rankBytes = 8

// rank returns a number that orders lines as the key does, but for ties. Two exact ranks that tie are equal
// keys. A plain key is ranked by its bytes after the first skip.
func (k *sortKey) rank(line []byte, skip int) (rank uint64, exact bool) {
	const signBit = 1 << 63
	switch text := k.text(line); k.method {
	case 0:
		var start [rankBytes]byte
		for i := range copy(start[:], text[min(skip, len(text)):]) {
			if k.fold {
				start[i] = upper(start[i])
			}
		}
		rank, exact = binary.BigEndian.Uint64(start[:]), len(text) <= skip+rankBytes && bytes.IndexByte(text, 0) < 0
	case 'n', 'h':
		d := parseDecimal(text)
		scaled, fits := d.scaled()
		if k.method == 'h' {
			scaled += int64(d.sign*d.unit) << 59
		}
		rank, exact = uint64(scaled)^signBit, fits
	case 'g':
		switch x := parseGeneral(text); {
		case x >= 0:
			rank = math.Float64bits(x) | signBit
		case x < 0:
			rank = ^math.Float64bits(x)
		}
		exact = true
	case 'M':
		rank, exact = uint64(parseMonth(text)+1), true
	}
	if k.reverse {
		return ^rank, exact
	}
	return rank, exact
}

// scaled is the number in ten-thousandths, in 58 bits and a sign.
func (d decimal) scaled() (n int64, exact bool) {
	if len(d.whole) > 13 {
		return int64(d.sign) * (1<<58 - 1), false
	}
	for _, c := range d.whole {
		n = n*10 + int64(c-'0')
	}
	for i := range 4 {
		if n *= 10; i < len(d.fraction) {
			n += int64(d.fraction[i] - '0')
		}
	}
	return int64(d.sign) * n, len(d.fraction) <= 4
}
