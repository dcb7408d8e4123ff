package jq

import (
	"errors"

	"github.com/itchyny/gojq"
)

func (m *machine) binary(op gojq.Operator, left, right filter) filter {
	switch op {
	case gojq.OpPipe:
		return pipe(left, right)
	case gojq.OpComma:
		return func(f *frame, c cursor, emit sink) error {
			m.tick()
			if err := left(f, c, emit); err != nil {
				return err
			}
			return right(f, c, emit)
		}
	case gojq.OpAlt:
		return alternative(left, right)
	case gojq.OpAnd, gojq.OpOr:
		return func(f *frame, c cursor, emit sink) error {
			return left.each(f, c, func(a any) error {
				if truthy(a) == (op == gojq.OpOr) {
					return emit(cursor{value: truthy(a)})
				}
				return right.each(f, c, func(b any) error { return emit(cursor{value: truthy(b)}) })
			})
		}
	case gojq.OpModify:
		return func(f *frame, c cursor, emit sink) error {
			return update(left, f, c, emit, func(old any) (any, bool, error) { return right.first(f, old) })
		}
	}
	if arithmetic, assigns := assignments[op]; assigns {
		return func(f *frame, c cursor, emit sink) error {
			return right.each(f, c, func(b any) error {
				return update(left, f, c, emit, func(old any) (any, bool, error) {
					if op == gojq.OpAssign {
						return b, true, nil
					}
					v, err := m.operate(arithmetic, old, b)
					return v, true, err
				})
			})
		}
	}
	return func(f *frame, c cursor, emit sink) error {
		return right.each(f, c, func(b any) error {
			return left.each(f, c, func(a any) error { return emit.result(m.operate(op, a, b)) })
		})
	}
}

var assignments = map[gojq.Operator]gojq.Operator{
	gojq.OpAssign: 0, gojq.OpUpdateAdd: gojq.OpAdd, gojq.OpUpdateSub: gojq.OpSub, gojq.OpUpdateMul: gojq.OpMul,
	gojq.OpUpdateDiv: gojq.OpDiv, gojq.OpUpdateMod: gojq.OpMod, gojq.OpUpdateAlt: gojq.OpAlt,
}

func (emit sink) result(v any, err error) error {
	if err != nil {
		return err
	}
	return emit(cursor{value: v})
}

var errEnough = errors.New("enough")

func (run filter) first(f *frame, input any) (v any, found bool, err error) {
	err = run(f, cursor{value: input}, func(c cursor) error {
		v, found = c.value, true
		return errEnough
	})
	if found {
		err = nil
	}
	return v, found, err
}

func alternative(left, right filter) filter {
	return func(f *frame, c cursor, emit sink) error {
		found := false
		err := left(f, c, func(out cursor) error {
			if !truthy(out.value) {
				return nil
			}
			found = true
			return emit(out)
		})
		if err != nil || found {
			return err
		}
		return right(f, c, emit)
	}
}

// update changes the value at each of the paths, and deletes those for which change keeps nothing.
func update(paths filter, f *frame, c cursor, emit sink, change func(old any) (v any, keep bool, err error)) error {
	result, changes := c.value, setter{}
	var dropped [][]any
	err := paths(f, cursor{c.value, &step{}}, func(found cursor) error {
		path, err := found.keys()
		if err == nil {
			found, err = cursor{value: result}.follow(path)
		}
		if err != nil {
			return err
		}
		changes.share(found.value, 0)
		v, keep, err := change(found.value)
		if err == nil && keep {
			result, err = changes.set(result, path, v, 0)
		} else {
			dropped = append(dropped, path)
		}
		return err
	})
	if err == nil && len(dropped) > 0 {
		result, err = deleteAll(result, dropped, 0)
	}
	return emit.result(result, err)
}
