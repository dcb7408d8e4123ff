package jq

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// A value is nil, a bool, a float64, a longInteger, a string, a []any or an *object.

// A longInteger has more digits than a float64 keeps. It is printed as it was
// read, so that an identifier survives an edit.
type longInteger string

const (
	maxNesting  = 10_000
	maxElements = gnu.MaxHeld / 16
)

// A failure is an error that a program can catch.
type failure struct{ value any }

func (f failure) Error() string { return toText(f.value) }

func failf(format string, args ...any) error { return failure{fmt.Sprintf(format, args...)} }

// An excess is the panic of a program that has passed a limit.
type excess string

func descend(depth int) int {
	if depth >= maxNesting {
		panic(excess(fmt.Sprintf("a value is nested deeper than the limit of %d", maxNesting)))
	}
	return depth + 1
}

func checkLength(n, limit int) {
	if n > limit {
		panic(excess(fmt.Sprintf("a value is larger than the limit of %d MiB", gnu.MaxHeld>>20)))
	}
}

func parseNumber(text string) any {
	x, _ := strconv.ParseFloat(text, 64)
	if math.Abs(x) >= 1<<53 && !strings.ContainsAny(text, ".eE") {
		return longInteger(text)
	}
	return x
}

func number(v any) (float64, bool) {
	if long, ok := v.(longInteger); ok {
		x, _ := strconv.ParseFloat(string(long), 64)
		return x, true
	}
	x, ok := v.(float64)
	return x, ok
}

func truthy(v any) bool {
	b, isBool := v.(bool)
	return b || !isBool && v != nil
}

func rank(v any) int {
	switch v.(type) {
	case nil:
		return 0
	case bool:
		return 1
	case string:
		return 3
	case []any:
		return 4
	case *object:
		return 5
	}
	return 2
}

func typeOf(v any) string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[rank(v)]
}

// brief describes a value in a message.
func brief(v any) string {
	text := toJSON(v)
	if len(text) > 14 {
		text = strings.ToValidUTF8(text[:11], "") + "..."
	}
	return typeOf(v) + " (" + text + ")"
}

func compare(a, b any) int { return compareAt(a, b, 0) }

func compareAt(a, b any, depth int) int {
	if order := rank(a) - rank(b); order != 0 || a == nil {
		return order
	}
	switch a := a.(type) {
	case bool:
		return strings.Compare(strconv.FormatBool(a), strconv.FormatBool(b.(bool)))
	case string:
		return strings.Compare(a, b.(string))
	case []any:
		return slices.CompareFunc(a, b.([]any), func(x, y any) int { return compareAt(x, y, descend(depth)) })
	case *object:
		keys, other := a.sortedNames(), b.(*object)
		order := slices.Compare(keys, other.sortedNames())
		for i := 0; order == 0 && i < len(keys); i++ {
			order = compareAt(a.get(keys[i]), other.get(keys[i]), descend(depth))
		}
		return order
	}
	x, _ := number(a)
	y, _ := number(b)
	longA, _ := a.(longInteger)
	if longB, _ := b.(longInteger); x == y && longA != "" && longB != "" {
		return int(math.Copysign(1, x)) * cmp.Or(len(longA)-len(longB), cmp.Compare(longA, longB))
	}
	if math.IsNaN(x) {
		return -1
	}
	return cmp.Compare(x, y)
}

func arrayOf[T any](items []T) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = item
	}
	return values
}
