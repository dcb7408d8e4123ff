package jq

import (
	"errors"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// A binder calls next with a frame that holds the variables of a pattern.
type binder func(f *frame, v any, next func(*frame) error) error

// A matcher takes a value apart into slots, one for each variable.
type matcher func(f *frame, v any, slots []any, next func() error) error

// patterns compiles P1 ?// P2 ..., and returns the scope that holds their variables.
func (m *machine) patterns(alternatives []*gojq.Pattern, s *scope) (binder, *scope) {
	if name := alternatives[0].Name; len(alternatives) == 1 && name != "" {
		return func(f *frame, v any, next func(*frame) error) error { return next(&frame{value: v, parent: f}) }, &scope{name: name, parent: s}
	}
	var names []string
	var matchers []matcher
	for _, pattern := range alternatives {
		matchers = append(matchers, m.pattern(pattern, &names, s))
	}
	for _, name := range names {
		s = &scope{name: name, parent: s}
	}
	return func(f *frame, v any, next func(*frame) error) (err error) {
		for _, match := range matchers {
			slots := make([]any, len(names))
			err = match(f, v, slots, func() error {
				inner := f
				for _, value := range slots {
					inner = &frame{value: value, parent: inner}
				}
				return next(inner)
			})
			if _, failed := errors.AsType[failure](err); !failed {
				break
			}
		}
		return err
	}, s
}

func (m *machine) pattern(p *gojq.Pattern, names *[]string, s *scope) matcher {
	m.enter()
	defer m.leave()
	if p.Name != "" {
		if !slices.Contains(*names, p.Name) {
			*names = append(*names, p.Name)
		}
		slot := slices.Index(*names, p.Name)
		return func(_ *frame, v any, slots []any, next func() error) error {
			slots[slot] = v
			return next()
		}
	}
	match := func(_ *frame, _ any, _ []any, next func() error) error { return next() }
	add := func(keys filter, part *gojq.Pattern) {
		before, inner := match, m.pattern(part, names, s)
		match = func(f *frame, v any, slots []any, next func() error) error {
			return before(f, v, slots, func() error {
				return keys.each(f, cursor{value: v}, func(key any) error {
					element, err := index(v, key)
					if err != nil {
						return err
					}
					return inner(f, element, slots, next)
				})
			})
		}
	}
	for i, part := range p.Array {
		add(constant(float64(i)), part)
	}
	for _, part := range p.Object {
		key := m.key(part.Key, part.KeyString, part.KeyQuery, s)
		if strings.HasPrefix(part.Key, "$") {
			add(key, &gojq.Pattern{Name: part.Key})
		}
		if part.Val != nil {
			add(key, part.Val)
		}
	}
	return match
}
