package jq

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
)

// A valueFunction is a built-in of an input and of the values of its arguments.
type valueFunction = func(v any, args []any) (any, error)

func plain(f func(any) any) valueFunction {
	return func(v any, _ []any) (any, error) { return f(v), nil }
}

func (m *machine) function(name string) valueFunction {
	switch name {
	case "not/0":
		return plain(func(v any) any { return !truthy(v) })
	case "type/0":
		return plain(func(v any) any { return typeOf(v) })
	case "tostring/0":
		return plain(func(v any) any { return toText(v) })
	case "tojson/0":
		return plain(func(v any) any { return toJSON(v) })
	case "env/0":
		return plain(func(any) any { return m.globals["ENV"] })
	case "input_filename/0":
		return plain(func(any) any { return m.inputs.fileName() })
	case "input_line_number/0":
		return plain(func(any) any { return float64(m.inputs.line()) })
	case "_log/1":
		return func(v any, args []any) (any, error) {
			m.Notef("%s", toText(args[0]))
			return v, nil
		}
	case "_halt/1":
		return func(_ any, args []any) (any, error) {
			status, _ := number(args[0])
			m.Exit(int(status))
			return nil, nil
		}
	case "error/0":
		return func(v any, _ []any) (any, error) { return nil, failure{v} }
	case "_match/3":
		return m.match
	}
	if f, ok := valueFunctions[name]; ok {
		return f
	}
	return m.borrowed(name)
}

var valueFunctions = map[string]valueFunction{
	"length/0": length, "keys_unsorted/0": keys, "has/1": has, "add/0": add, "join/1": join, "fromjson/0": parse, "tonumber/0": toNumber,
	"setpath/2": setPath, "delpaths/1": deletePaths, "_sort_by/1": sortBy, "_group_by/1": groupBy, "_includes/1": includes,
}

func length(v any, _ []any) (any, error) {
	switch v := v.(type) {
	case bool:
		return nil, failf("%s has no length", brief(v))
	case string:
		return float64(utf8.RuneCountInString(v)), nil
	case []any:
		return float64(len(v)), nil
	case *object:
		return float64(v.size), nil
	}
	x, _ := number(v)
	return math.Abs(x), nil
}

func keys(v any, _ []any) (any, error) {
	var found []any
	if iterate(cursor{v, &step{}}, func(c cursor) error {
		found = append(found, c.path.key)
		return nil
	}) != nil {
		return nil, failf("%s has no keys", brief(v))
	}
	return found, nil
}

func has(v any, args []any) (any, error) {
	switch v := v.(type) {
	case nil:
		return false, nil
	case *object:
		if key, ok := args[0].(string); ok {
			return v.find(key) >= 0, nil
		}
	case []any:
		if i, ok := number(args[0]); ok {
			return i >= 0 && i < float64(len(v)), nil
		}
	}
	return nil, failf("Cannot check whether %s has a %s key", typeOf(v), typeOf(args[0]))
}

func elements(v any) (values []any, err error) {
	err = iterate(cursor{value: v}, func(c cursor) error {
		values = append(values, c.value)
		return nil
	})
	return values, err
}

func add(v any, _ []any) (any, error) {
	values, err := elements(v)
	if err != nil {
		return nil, err
	}
	return sum(values)
}

func join(v any, args []any) (any, error) {
	values, err := elements(v)
	if err != nil {
		return nil, err
	}
	parts := []any{""}
	for i, value := range values {
		if kind := typeOf(value); kind == "boolean" || kind == "number" {
			value = toJSON(value)
		}
		if i > 0 {
			parts = append(parts, args[0])
		}
		parts = append(parts, value)
	}
	return sum(parts)
}

func parse(v any, _ []any) (any, error) {
	text, ok := v.(string)
	if !ok {
		return nil, failf("%s only strings can be parsed", brief(v))
	}
	return fromJSON(text)
}

func toNumber(v any, _ []any) (any, error) {
	if _, ok := number(v); ok {
		return v, nil
	}
	text, _ := v.(string)
	if text = strings.TrimSpace(text); text == "" || gnu.NumberPrefix(text) != text {
		return nil, failf("%s cannot be parsed as a number", brief(v))
	}
	return parseNumber(text), nil
}

func setPath(v any, args []any) (any, error) {
	path, err := pathOf(args[0])
	if err != nil {
		return nil, err
	}
	return setter{}.set(v, path, args[1], 0)
}

func deletePaths(v any, args []any) (any, error) {
	list, err := pathOf(args[0])
	paths := make([][]any, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		paths[i], err = pathOf(list[i])
	}
	if err != nil {
		return nil, err
	}
	return deleteAll(v, paths, 0)
}

// groupBy sorts an array by the keys given for its elements, and groups those whose keys are equal.
func groupBy(v any, args []any) (any, error) {
	array, ok := v.([]any)
	keys, _ := args[0].([]any)
	if !ok || len(keys) != len(array) {
		return nil, failf("%s cannot be sorted, as it is not an array", brief(v))
	}
	order := make([]int, len(array))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(keys[i], keys[j]), i-j) })
	var groups, group []any
	for n, i := range order {
		if group = append(group, array[i]); n+1 == len(order) || compare(keys[i], keys[order[n+1]]) != 0 {
			groups, group = append(groups, group), nil
		}
	}
	return groups, nil
}

func sortBy(v any, args []any) (any, error) {
	groups, err := groupBy(v, args)
	if err != nil {
		return nil, err
	}
	return sum(append(groups.([]any), []any{}))
}

func includes(v any, args []any) (any, error) {
	return strings.Contains(toText(v), toText(args[0])), nil
}
