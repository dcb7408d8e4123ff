package monitor

import (
	"math"
	"math/bits"
)

// wide is a signed integer of 128 bits, so that a sum is exact even when a partial sum leaves int64.
type wide struct{ upper, lower uint64 }

func widen(n int64) wide { return wide{uint64(n >> 63), uint64(n)} }

func (a wide) plus(b wide) wide {
	lower, carry := bits.Add64(a.lower, b.lower, 0)
	return wide{a.upper + b.upper + carry, lower}
}

func (a wide) minus(b wide) wide {
	lower, borrow := bits.Sub64(a.lower, b.lower, 0)
	return wide{a.upper - b.upper - borrow, lower}
}

func (a wide) negative() bool { return int64(a.upper) < 0 }

func (a wide) clamp() int64 {
	switch {
	case a == widen(int64(a.lower)):
		return int64(a.lower)
	case a.negative():
		return math.MinInt64
	}
	return math.MaxInt64
}

// times saturates.
func times(a, b int64) int64 {
	upper, lower := bits.Mul64(uint64(a), uint64(b))
	return wide{upper - uint64(a>>63&b) - uint64(b>>63&a), lower}.clamp()
}

// bounds are the least and the most that a count or a sum can be.
type bounds struct{ low, high wide }

var (
	one      = bounds{widen(1), widen(1)}
	anyCount = bounds{wide{}, widen(math.MaxInt64)}
	anySum   = bounds{widen(math.MinInt64), widen(math.MaxInt64)}
)

func (a bounds) plus(b bounds) bounds  { return bounds{a.low.plus(b.low), a.high.plus(b.high)} }
func (a bounds) minus(b bounds) bounds { return bounds{a.low.minus(b.low), a.high.minus(b.high)} }
func (a bounds) exact() bool           { return a.low == a.high }
func (a bounds) value() Value          { return between(a.low.clamp(), a.high.clamp()) }

// orNothing widens the bounds of a row that may not exist.
func (a bounds) orNothing() bounds {
	if !a.low.negative() {
		a.low = wide{}
	}
	if a.high.negative() {
		a.high = wide{}
	}
	return a
}
