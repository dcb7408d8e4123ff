package jq

import (
	"errors"
	"io"
	"slices"
)

// native returns a built-in that is written in Go, or nil.
func (m *machine) native(name string, args []filter) filter {
	if apply := m.function(name); apply != nil {
		return withValues(args, apply)
	}
	switch name {
	case "empty/0":
		return func(*frame, cursor, sink) error { return nil }
	case "select/1":
		return func(f *frame, c cursor, emit sink) error {
			return args[0].each(f, c, func(v any) error {
				if !truthy(v) {
					return nil
				}
				return emit(c)
			})
		}
	case "path/1":
		return func(f *frame, c cursor, emit sink) error {
			return args[0](f, cursor{c.value, &step{}}, func(found cursor) error { return emit.result(found.keys()) })
		}
	case "getpath/1":
		return func(f *frame, c cursor, emit sink) error {
			return args[0].each(f, c, func(v any) error {
				path, err := pathOf(v)
				if err != nil {
					return err
				}
				found, err := c.follow(path)
				if err != nil {
					return err
				}
				return emit(found)
			})
		}
	case "range/3":
		return func(f *frame, c cursor, emit sink) error {
			return combinations(args, f, c, nil, func(limits []any) error { return m.count(limits, emit) })
		}
	case "recurse/1":
		return m.recursion(args[0])
	case "inputs/0":
		return func(_ *frame, _ cursor, emit sink) error {
			for {
				v, err := m.nextInput()
				if errors.Is(err, io.EOF) {
					return nil
				}
				if err = emit.result(v, err); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func pathOf(v any) ([]any, error) {
	path, ok := v.([]any)
	if !ok {
		return nil, failf("Path must be specified as an array")
	}
	return path, nil
}

func (m *machine) count(limits []any, emit sink) (err error) {
	var n [3]float64
	for i, v := range limits {
		var ok bool
		if n[i], ok = number(v); !ok {
			return failf("Range bounds must be numeric")
		}
	}
	for x := n[0]; err == nil && (n[2] > 0 && x < n[1] || n[2] < 0 && x > n[1]); x += n[2] {
		m.tick()
		err = emit(cursor{value: x})
	}
	return err
}

// recursion keeps its own stack, so that while and until, which are made of it, may loop without limit.
func (m *machine) recursion(children filter) filter {
	return func(f *frame, c cursor, emit sink) error {
		for stack := []cursor{c}; len(stack) > 0; {
			m.tick()
			top := len(stack) - 1
			c, stack = stack[top], stack[:top]
			if err := emit(c); err != nil {
				return err
			}
			err := children(f, c, func(child cursor) error {
				checkLength(len(stack), maxElements)
				stack = append(stack, child)
				return nil
			})
			if err != nil {
				return err
			}
			slices.Reverse(stack[top:])
		}
		return nil
	}
}
