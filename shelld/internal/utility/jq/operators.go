package jq

import (
	"math"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"boxwood/shelld/internal/utility/gnu"
)

func mismatch(a, b any, verb string) error {
	return failf("%s and %s cannot be %s", brief(a), brief(b), verb)
}

// operate keeps a loop that adds to a string or an array from copying it at each turn.
func (m *machine) operate(op gojq.Operator, a, b any) (any, error) {
	switch a := a.(type) {
	case string:
		if b, ok := b.(string); ok && op == gojq.OpAdd {
			checkLength(len(a)+len(b), gnu.MaxHeld)
			return gnu.Concatenate(&m.texts, a, b), nil
		}
	case []any:
		if b, ok := b.([]any); ok && op == gojq.OpAdd {
			checkLength(len(a)+len(b), maxElements)
			return m.arrays.Join(a, b), nil
		}
	}
	return operate(op, a, b)
}

// operate applies an arithmetic or comparing operator.
func operate(op gojq.Operator, a, b any) (any, error) {
	switch op {
	case gojq.OpEq:
		return compare(a, b) == 0, nil
	case gojq.OpNe:
		return compare(a, b) != 0, nil
	case gojq.OpLt:
		return compare(a, b) < 0, nil
	case gojq.OpLe:
		return compare(a, b) <= 0, nil
	case gojq.OpGt:
		return compare(a, b) > 0, nil
	case gojq.OpGe:
		return compare(a, b) >= 0, nil
	case gojq.OpAlt:
		if truthy(a) {
			return a, nil
		}
		return b, nil
	}
	x, leftIsNumber := number(a)
	y, rightIsNumber := number(b)
	if !leftIsNumber || !rightIsNumber {
		return combine(op, a, b)
	}
	switch {
	case op == gojq.OpAdd:
		return x + y, nil
	case op == gojq.OpSub:
		return x - y, nil
	case op == gojq.OpMul:
		return x * y, nil
	case op == gojq.OpDiv && y == 0:
		return nil, mismatch(a, b, "divided because the divisor is zero")
	case op == gojq.OpDiv:
		return x / y, nil
	case math.Trunc(y) == 0:
		return nil, mismatch(a, b, "divided (remainder) because the divisor is zero")
	}
	return float64(int64(x) % int64(y)), nil
}

// combine is arithmetic on what are not two numbers.
func combine(op gojq.Operator, a, b any) (any, error) {
	switch kinds := [2]string{typeOf(a), typeOf(b)}; {
	case op == gojq.OpAdd:
		return sum([]any{a, b})
	case op == gojq.OpSub && kinds == [2]string{"array", "array"}:
		unwanted := slices.SortedFunc(slices.Values(b.([]any)), compare)
		return slices.DeleteFunc(slices.Clone(a.([]any)), func(v any) bool {
			_, found := slices.BinarySearchFunc(unwanted, v, compare)
			return found
		}), nil
	case op == gojq.OpMul && kinds == [2]string{"object", "object"}:
		return merge(a.(*object), b.(*object), 0), nil
	case op == gojq.OpMul && kinds == [2]string{"number", "string"}:
		return combine(op, b, a)
	case op == gojq.OpMul && kinds == [2]string{"string", "number"}:
		n, _ := number(b)
		if n <= 0 || math.IsNaN(n) {
			return nil, nil
		}
		times := int(min(max(n, 1), gnu.MaxHeld+1))
		checkLength(times*len(a.(string)), gnu.MaxHeld)
		return strings.Repeat(a.(string), times), nil
	case op == gojq.OpDiv && kinds == [2]string{"string", "string"}:
		if a == "" {
			return []any{}, nil
		}
		return arrayOf(strings.Split(a.(string), b.(string))), nil
	}
	return nil, mismatch(a, b, map[gojq.Operator]string{gojq.OpSub: "subtracted", gojq.OpMul: "multiplied", gojq.OpDiv: "divided", gojq.OpMod: "divided (remainder)"}[op])
}

// sum adds values, in time proportional to their size.
func sum(values []any) (total any, err error) {
	var text strings.Builder
	for _, v := range values {
		switch {
		case v == nil:
			continue
		case total != nil && (rank(total) != rank(v) || typeOf(v) == "boolean"):
			return nil, mismatch(total, v, "added")
		}
		switch v := v.(type) {
		case string:
			checkLength(text.Len()+len(v), gnu.MaxHeld)
			text.WriteString(v)
			total = text.String()
		case []any:
			array, _ := total.([]any)
			checkLength(len(array)+len(v), maxElements)
			total = append(array, v...)
		case *object:
			total = overlay(total, v)
		default:
			if total == nil {
				total = v
			} else {
				total, err = operate(gojq.OpAdd, total, v)
			}
		}
	}
	return total, err
}

func overlay(base any, top *object) *object {
	result, ok := base.(*object)
	if !ok {
		return top
	}
	for i, key := range top.names() {
		result = result.with(key, top.at(i))
	}
	return result
}

func merge(a, b *object, depth int) *object {
	for i, key := range b.names() {
		value := b.at(i)
		if inner, ok := value.(*object); ok {
			if old, ok := a.get(key).(*object); ok {
				value = merge(old, inner, descend(depth))
			}
		}
		a = a.with(key, value)
	}
	return a
}
