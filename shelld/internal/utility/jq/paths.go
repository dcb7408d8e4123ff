package jq

import (
	"math"
	"slices"
)

// A step is the last key of a path, while a path is being followed.
type step struct {
	key    any
	parent *step // nil at the root, which has no key
}

// A cursor is a value and, inside path() or an assignment, where it was found.
type cursor struct {
	value any
	path  *step
}

func (c cursor) into(key, value any) cursor {
	if c.path == nil {
		return cursor{value: value}
	}
	return cursor{value, &step{key, c.path}}
}

func (c cursor) keys() ([]any, error) {
	if c.path == nil {
		return nil, failf("Invalid path expression with result %s", toJSON(c.value))
	}
	keys := []any{}
	for s := c.path; s.parent != nil; s = s.parent {
		keys = append(keys, s.key)
	}
	slices.Reverse(keys)
	return keys, nil
}

func cannotIndex(v, key any) error {
	if name, ok := key.(string); ok {
		return failf("Cannot index %s with string %s", typeOf(v), toJSON(name))
	}
	return failf("Cannot index %s with %s", typeOf(v), typeOf(key))
}

// position returns the element that a key names, counting from the end if it is negative.
func position(key float64, length int) int {
	if key < 0 {
		key += float64(length)
	}
	return int(max(-1, min(math.Floor(key), 2*maxElements)))
}

// bounds returns the part of something that a slice, {"start": a, "end": b}, names.
func bounds(slice *object, length int) (start, end int, err error) {
	limits := [2]int{0, length}
	for i, v := range []any{slice.get("start"), slice.get("end")} {
		if x, ok := number(v); ok {
			limits[i] = max(0, min(position([]float64{x, math.Ceil(x)}[i], length), length))
		} else if v != nil {
			return 0, 0, failf("Start and end indices of an array slice must be numbers")
		}
	}
	return limits[0], max(limits[0], limits[1]), nil
}

func index(v, key any) (any, error) {
	slice, isSlice := key.(*object)
	switch v := v.(type) {
	case nil:
		if kind := typeOf(key); isSlice || kind == "string" || kind == "number" {
			return nil, nil
		}
	case *object:
		if name, ok := key.(string); ok {
			return v.get(name), nil
		}
	case string:
		if isSlice {
			runes := []rune(v)
			start, end, err := bounds(slice, len(runes))
			return string(runes[start:end]), err
		}
	case []any:
		if x, ok := number(key); ok {
			if i := position(x, len(v)); i >= 0 && i < len(v) {
				return v[i], nil
			}
			return nil, nil
		}
		if isSlice {
			start, end, err := bounds(slice, len(v))
			return v[start:end:end], err
		}
		if part, ok := key.([]any); ok {
			return occurrences(v, part), nil
		}
	}
	return nil, cannotIndex(v, key)
}

func occurrences(array, part []any) (found []any) {
	for i := 0; len(part) > 0 && i+len(part) <= len(array); i++ {
		if compare(array[i:i+len(part)], part) == 0 {
			found = append(found, float64(i))
		}
	}
	return found
}

func (c cursor) follow(path []any) (cursor, error) {
	for _, key := range path {
		value, err := index(c.value, key)
		if err != nil {
			return c, err
		}
		c = c.into(key, value)
	}
	return c, nil
}

// A setter makes the changes of one assignment. It copies an array only the first
// time, so that updating each of its elements takes linear time.
type setter map[*any]bool

func (s setter) set(v any, path []any, value any, depth int) (any, error) {
	if len(path) == 0 {
		return value, nil
	}
	inner, err := index(v, path[0])
	if err == nil {
		inner, err = s.set(inner, path[1:], value, descend(depth))
	}
	if err != nil {
		return nil, err
	}
	array, isArray := v.([]any)
	switch key := path[0].(type) {
	case string:
		return overlayKey(v, key, inner), nil
	case *object:
		part, ok := inner.([]any)
		if !ok || !isArray && v != nil {
			return nil, failf("A slice of an array can only be assigned another array")
		}
		start, end, err := bounds(key, len(array))
		return slices.Concat(array[:start], part, array[end:]), err
	case float64:
		i := position(key, len(array))
		if i < 0 {
			return nil, failf("Out of bounds negative array index")
		}
		if checkLength(i, maxElements); i >= len(array) || !s[&array[0]] {
			array = append(make([]any, 0, max(len(array), i+1)), array...)[:max(len(array), i+1)]
			s[&array[0]] = true
		}
		array[i] = inner
		return array, nil
	}
	return nil, cannotIndex(v, path[0])
}

func overlayKey(v any, key string, value any) *object {
	if o, ok := v.(*object); ok {
		return o.with(key, value)
	}
	return objectOf(key, value)
}

// share gives up the arrays in a value that the program is about to see, and so may keep.
func (s setter) share(v any, depth int) {
	switch v := v.(type) {
	case []any:
		if len(v) > 0 && s[&v[0]] {
			clear(s)
		}
	case *object:
		for i := 0; i < v.size && len(s) > 0; i++ {
			s.share(v.at(i), descend(depth))
		}
	}
}

// deleteAll removes every path at once, so that no removal moves another's place.
func deleteAll(v any, paths [][]any, depth int) (any, error) {
	if v == nil || slices.ContainsFunc(paths, func(path []any) bool { return len(path) == 0 }) {
		return nil, nil
	}
	below, err := groupPaths(v, paths)
	if err != nil || len(below) == 0 {
		return v, err
	}
	array, kept := []any{}, newObject()
	err = iterate(cursor{v, &step{}}, func(c cursor) (err error) {
		rest := below[c.path.key]
		if slices.ContainsFunc(rest, func(path []any) bool { return len(path) == 0 }) {
			return nil
		}
		if len(rest) > 0 {
			c.value, err = deleteAll(c.value, rest, descend(depth))
		}
		if key, ok := c.path.key.(string); ok {
			kept.put(key, c.value)
		} else {
			array = append(array, c.value)
		}
		return err
	})
	if _, ok := v.([]any); ok {
		return array, err
	}
	return kept, err
}

// groupPaths returns the rests of the paths by the key or index with which they start.
func groupPaths(v any, paths [][]any) (map[any][][]any, error) {
	below := map[any][][]any{}
	array, _ := v.([]any)
	for _, path := range paths {
		if _, err := index(v, path[0]); err != nil {
			return nil, err
		}
		switch key := path[0].(type) {
		case string:
			below[key] = append(below[key], path[1:])
		case float64:
			i := float64(position(key, len(array)))
			below[i] = append(below[i], path[1:])
		default:
			slice, ok := key.(*object)
			if !ok || len(path) > 1 || typeOf(v) != "array" {
				return nil, failf("Cannot delete %s element of %s", typeOf(key), typeOf(v))
			}
			start, end, _ := bounds(slice, len(array))
			for i := start; i < end; i++ {
				below[float64(i)] = [][]any{nil}
			}
		}
	}
	return below, nil
}

func iterate(c cursor, emit sink) (err error) {
	switch v := c.value.(type) {
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			if c.path == nil {
				err = emit(cursor{value: v[i]})
			} else {
				err = emit(c.into(float64(i), v[i]))
			}
		}
	case *object:
		for i := 0; i < v.size && err == nil; i++ {
			err = emit(c.into(v.keys.names[i], v.at(i)))
		}
	default:
		err = failf("Cannot iterate over %s", brief(v))
	}
	return err
}
