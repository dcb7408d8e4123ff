package monitor

import (
	"encoding/binary"
	"strconv"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/sieve"
)

// Truth has a third value for what depends on an outcome that is not known.
type Truth uint8

// The truths, in order, so that min is "and" and max is "or".
const (
	No Truth = iota
	Maybe
	Yes
)

// Not negates.
func (t Truth) Not() Truth { return Yes - t }

func truthOf(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

type kind uint8

const (
	missing kind = iota
	null
	boolean
	long
	text
	entity
	opaque // equal to another with the same text, and nothing more
	timepoint
	fraction // strictly between low and high
	interval // some number from low to high
	unknown  // anything, or missing
)

// Value is a field of an event. The zero Value is a missing field.
type Value struct {
	kind      kind
	low, high int64
	text      string
}

// Null is a logged null.
func Null() Value { return Value{kind: null} }

// Unknown is a field that may have any value, or none.
func Unknown() Value { return Value{kind: unknown} }

// Long is an integer.
func Long(n int64) Value { return Value{kind: long, low: n, high: n} }

// String is a string.
func String(s string) Value { return Value{kind: text, text: s} }

// Bool is true or false.
func Bool(b bool) Value { return Value{kind: boolean, low: int64(truthOf(b))} }

// Entity is an entity's uid.
func Entity(uid types.EntityUID) Value {
	return Value{kind: entity, text: string(uid.Type) + `::"` + string(uid.ID) + `"`}
}

// FromCedar converts one of Cedar's scalars.
func FromCedar(value types.Value) Value {
	switch value := value.(type) {
	case types.Long:
		return Long(int64(value))
	case types.String:
		return String(string(value))
	case types.Boolean:
		return Bool(bool(value))
	case types.EntityUID:
		return Entity(value)
	}
	return Opaque(string(value.MarshalCedar()))
}

// Opaque is an array, a record or any other value that is only compared for equality, by its one spelling.
func Opaque(spelling string) Value { return Value{kind: opaque, text: spelling} }

// Fraction is a number between floor and floor+1, with its one spelling. It compares exactly with
// integers, and a sum that holds it is known only to lie between two integers.
func Fraction(floor int64, spelling string) Value {
	return Value{kind: fraction, low: floor, high: floor + 1, text: spelling}
}

func between(low, high int64) Value {
	if low == high {
		return Long(low)
	}
	return Value{kind: interval, low: low, high: high}
}

func (v Value) vague() bool   { return v.kind >= interval }
func (v Value) numeric() bool { return v.kind == long || v.kind == fraction || v.kind == interval }

// String spells the value for a person. Different known values have different spellings.
func (v Value) String() string {
	switch v.kind {
	case null:
		return "null"
	case boolean:
		return strconv.FormatBool(v.low != 0)
	case long:
		return strconv.FormatInt(v.low, 10)
	case timepoint:
		return "#" + strconv.FormatInt(v.low, 10)
	case text:
		return strconv.Quote(v.text)
	case entity, opaque, fraction:
		return v.text
	}
	return "?"
}

// Reading is the value as a sieve sees it.
func (v Value) Reading() sieve.Reading {
	switch v.kind {
	case missing:
		return sieve.Reading{Absent: true}
	case text:
		return sieve.Reading{Text: v.text}
	case long, boolean, entity:
		return sieve.Reading{Text: v.String()}
	}
	return sieve.Reading{Vague: true}
}

func (v Value) append(b []byte) []byte {
	b = append(b, byte(v.kind))
	if v.kind != text && v.kind != entity && v.kind != opaque {
		b = binary.AppendVarint(binary.AppendVarint(b, v.low), v.high-v.low)
	}
	return appendText(b, v.text)
}

func equal(a, b Value) Truth {
	switch {
	case a.kind == missing || b.kind == missing:
		return No
	case a.kind == unknown || b.kind == unknown:
		return Maybe
	case a.kind == interval || b.kind == interval:
		return min(Maybe, truthOf(a.numeric() && b.numeric() && a.low <= b.high && b.low <= a.high))
	}
	return truthOf(a == b)
}

// less needs two numbers.
func less(a, b Value) Truth {
	switch {
	case a.high < b.low || a.high == b.low && (a.kind == fraction || b.kind == fraction):
		return Yes
	case a.low >= b.high || a.kind == fraction && a == b:
		return No
	}
	return Maybe
}

func compare(operator string, a, b Value) Truth {
	switch {
	case a.kind == missing || b.kind == missing:
		return No
	case operator == "==":
		return equal(a, b)
	case operator == "!=":
		return equal(a, b).Not()
	case a.kind == unknown || b.kind == unknown:
		return Maybe
	case !a.numeric() || !b.numeric():
		return No
	case operator == "<":
		return less(a, b)
	case operator == ">":
		return less(b, a)
	case operator == "<=":
		return less(b, a).Not()
	}
	return less(a, b).Not()
}

// calculate saturates at each operation.
func calculate(operator string, a, b Value) Value {
	switch {
	case a.kind != unknown && !a.numeric() || b.kind != unknown && !b.numeric():
		return Value{}
	case a.kind == unknown || b.kind == unknown:
		return Unknown()
	case operator == "+":
		return between(widen(a.low).plus(widen(b.low)).clamp(), widen(a.high).plus(widen(b.high)).clamp())
	case operator == "-":
		return between(widen(a.low).minus(widen(b.high)).clamp(), widen(a.high).minus(widen(b.low)).clamp())
	}
	p, q, r, s := times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)
	return between(min(p, q, r, s), max(p, q, r, s))
}

// summand is what the value adds to a sum. A sum skips what is not a number.
func (v Value) summand() bounds {
	switch {
	case v.kind == unknown:
		return anySum
	case v.numeric():
		return bounds{widen(v.low), widen(v.high)}
	}
	return bounds{}
}
