package jq

import (
	"errors"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"boxwood/shelld/internal/utility/gnu"
)

func (m *machine) suffixed(t *gojq.Term, s *scope) filter {
	run, suffixes := filter(identity), t.SuffixList
	if t.Type == gojq.TermTypeIndex {
		suffixes = append([]*gojq.Suffix{{Index: t.Index}}, suffixes...)
	} else {
		run = m.term(t, s)
	}
	for i := 0; i < len(suffixes); i++ {
		if suffixes[i].Optional {
			run = catching(run, nil)
			continue
		}
		suffix, optional := suffixes[i], i+1 < len(suffixes) && suffixes[i+1].Optional
		if optional { // the ? covers this step alone
			i++
		}
		if !suffix.Iter {
			run = m.indexing(run, suffix.Index, optional, s)
			continue
		}
		run = pipe(run, func(_ *frame, c cursor, emit sink) error {
			if m.tick(); optional && rank(c.value) < rank([]any{}) {
				return nil
			}
			return iterate(c, emit)
		})
	}
	return run
}

func (m *machine) indexing(subject filter, ix *gojq.Index, optional bool, s *scope) filter {
	by := func(key any, emit sink) sink {
		return func(c cursor) error {
			v, err := index(c.value, key)
			if err == nil {
				return emit(c.into(key, v))
			}
			if optional {
				return nil
			}
			return err
		}
	}
	var keys filter
	switch {
	case ix.Name != "":
		name := any(ix.Name)
		return func(f *frame, c cursor, emit sink) error { return subject(f, c, by(name, emit)) }
	case ix.Str != nil:
		keys = m.text(ix.Str, "@text", s)
	case !ix.IsSlice:
		keys = m.compile(ix.Start, s)
	default:
		limits := []filter{constant(nil), constant(nil)}
		for i, q := range []*gojq.Query{ix.Start, ix.End} {
			if q != nil {
				limits[i] = m.compile(q, s)
			}
		}
		keys = withValues(limits, func(_ any, args []any) (any, error) { return objectOf("start", args[0], "end", args[1]), nil })
	}
	return func(f *frame, c cursor, emit sink) error {
		return keys.each(f, c, func(key any) error { return subject(f, c, by(key, emit)) })
	}
}

// combinations calls use with each choice of one output from every filter. The first varies slowest.
func combinations(filters []filter, f *frame, c cursor, chosen []any, use func([]any) error) error {
	if len(filters) == 0 {
		return use(chosen)
	}
	return filters[0].each(f, c, func(v any) error { return combinations(filters[1:], f, c, append(chosen, v), use) })
}

// withValues makes a filter of a function of its input and its arguments' values.
func withValues(args []filter, apply func(input any, args []any) (any, error)) filter {
	return func(f *frame, c cursor, emit sink) error {
		return combinations(args, f, c, make([]any, 0, len(args)), func(values []any) error { return emit.result(apply(c.value, values)) })
	}
}

func (m *machine) term(t *gojq.Term, s *scope) filter {
	switch t.Type {
	case gojq.TermTypeRecurse:
		return m.call(&gojq.Func{Name: "recurse"}, nil)
	case gojq.TermTypeNull:
		return constant(nil)
	case gojq.TermTypeTrue, gojq.TermTypeFalse:
		return constant(t.Type == gojq.TermTypeTrue)
	case gojq.TermTypeNumber:
		return constant(parseNumber(t.Number))
	case gojq.TermTypeString:
		return m.text(t.Str, "@text", s)
	case gojq.TermTypeFormat:
		if t.Str == nil {
			return m.format(t.Format)
		}
		return m.text(t.Str, t.Format, s)
	case gojq.TermTypeFunc:
		return m.call(t.Func, s)
	case gojq.TermTypeObject:
		return m.object(t.Object, s)
	case gojq.TermTypeArray:
		if t.Array.Query == nil {
			return constant([]any{})
		}
		items := m.compile(t.Array.Query, s)
		return func(f *frame, c cursor, emit sink) error { return emit.result(items.collect(f, c)) }
	case gojq.TermTypeUnary:
		return withValues([]filter{m.suffixed(t.Unary.Term, s)}, func(_ any, args []any) (any, error) {
			x, ok := number(args[0])
			switch {
			case !ok:
				return nil, failf("%s cannot be negated", brief(args[0]))
			case t.Unary.Op == gojq.OpSub:
				return -x, nil
			}
			return x, nil
		})
	case gojq.TermTypeIf:
		return m.conditional(append([]*gojq.IfElif{{Cond: t.If.Cond, Then: t.If.Then}}, t.If.Elif...), t.If.Else, s)
	case gojq.TermTypeTry:
		if t.Try.Catch == nil {
			return catching(m.compile(t.Try.Body, s), nil)
		}
		return catching(m.compile(t.Try.Body, s), m.compile(t.Try.Catch, s))
	case gojq.TermTypeReduce:
		return m.fold(&gojq.Foreach{Query: t.Reduce.Query, Patterns: t.Reduce.Patterns, Start: t.Reduce.Start, Update: t.Reduce.Update}, false, s)
	case gojq.TermTypeForeach:
		return m.fold(t.Foreach, true, s)
	case gojq.TermTypeLabel:
		body := m.compile(t.Label.Body, &scope{name: "*" + t.Label.Ident, parent: s})
		return func(f *frame, c cursor, emit sink) error {
			exit := errors.New("break")
			if err := body(&frame{value: exit, parent: f}, c, emit); !errors.Is(err, exit) {
				return err
			}
			return nil
		}
	case gojq.TermTypeBreak:
		return pipe(m.variable("*"+t.Break, s), func(_ *frame, c cursor, _ sink) error { return c.value.(error) })
	case gojq.TermTypeQuery:
		return m.compile(t.Query, s)
	}
	return identity
}

func (run filter) collect(f *frame, c cursor) (values []any, err error) {
	err = run.each(f, c, func(v any) error {
		checkLength(len(values), maxElements)
		values = append(values, v)
		return nil
	})
	return values, err
}

func catching(body, handler filter) filter {
	return func(f *frame, c cursor, emit sink) error {
		problem, err := body.attempt(f, c, emit)
		if problem == nil || handler == nil {
			return err
		}
		return handler(f, cursor{value: problem.value}, emit)
	}
}

func (m *machine) conditional(branches []*gojq.IfElif, last *gojq.Query, s *scope) filter {
	if len(branches) == 0 {
		return m.compile(last, s)
	}
	condition, then, otherwise := m.compile(branches[0].Cond, s), m.compile(branches[0].Then, s), m.conditional(branches[1:], last, s)
	return func(f *frame, c cursor, emit sink) error {
		return condition.each(f, c, func(v any) error {
			if truthy(v) {
				return then(f, c, emit)
			}
			return otherwise(f, c, emit)
		})
	}
}

// fold is foreach, or reduce if it emits only at the end.
func (m *machine) fold(loop *gojq.Foreach, emitsEach bool, s *scope) filter {
	source, start := m.compile(loop.Query, s), m.compile(loop.Start, s)
	bind, inner := m.patterns(loop.Patterns, s)
	update, extract := m.compile(loop.Update, inner), m.compile(loop.Extract, inner)
	return func(f *frame, c cursor, emit sink) error {
		return start(f, c, func(state cursor) error {
			err := source.each(f, c, func(v any) error {
				return bind(f, v, func(f *frame) error {
					previous := state
					state = cursor{}
					return update(f, previous, func(next cursor) error {
						if state = next; emitsEach {
							return extract(f, next, emit)
						}
						return nil
					})
				})
			})
			if err != nil || emitsEach {
				return err
			}
			return emit(state)
		})
	}
}

func (m *machine) text(str *gojq.String, format string, s *scope) filter {
	if str.Queries == nil {
		return constant(str.Str)
	}
	var parts []filter // last first, since the last varies slowest
	for _, q := range slices.Backward(str.Queries) {
		part := m.compile(q, s)
		if q.Term.Str == nil {
			part = pipe(part, m.format(format))
		}
		parts = append(parts, part)
	}
	return withValues(parts, func(_ any, values []any) (any, error) {
		var text []byte
		for _, v := range slices.Backward(values) {
			text = append(text, v.(string)...)
		}
		checkLength(len(text), gnu.MaxHeld)
		return string(text), nil
	})
}

func (m *machine) key(name string, str *gojq.String, q *gojq.Query, s *scope) filter {
	switch {
	case str != nil:
		return m.text(str, "@text", s)
	case q != nil:
		return m.compile(q, s)
	}
	return constant(strings.TrimPrefix(name, "$"))
}

func (m *machine) object(o *gojq.Object, s *scope) filter {
	var parts []filter
	for _, pair := range o.KeyVals {
		key := m.key(pair.Key, pair.KeyString, pair.KeyQuery, s)
		switch isVariable := strings.HasPrefix(pair.Key, "$"); {
		case pair.Val != nil && isVariable:
			parts = append(parts, m.variable(pair.Key, s), m.compile(pair.Val, s))
		case pair.Val != nil:
			parts = append(parts, key, m.compile(pair.Val, s))
		case isVariable:
			parts = append(parts, key, m.variable(pair.Key, s))
		default:
			parts = append(parts, key, withValues([]filter{key}, func(input any, args []any) (any, error) { return index(input, args[0]) }))
		}
	}
	return withValues(parts, func(_ any, values []any) (any, error) {
		for i := 0; i < len(values); i += 2 {
			if _, ok := values[i].(string); !ok {
				return nil, failf("Cannot use %s as object key", brief(values[i]))
			}
		}
		return objectOf(values...), nil
	})
}
