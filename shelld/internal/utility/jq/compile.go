package jq

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// A sink receives a filter's outputs. An error from it stops the filter, which returns it.
type sink func(cursor) error

// A filter is a compiled expression.
type filter func(*frame, cursor, sink) error

// A scope is a name that the compiler can see: "$x", "f/2" or "*label". Each has
// one frame when the program runs.
type scope struct {
	name     string
	function *function // nil for anything but a def
	parent   *scope
}

// A frame is a variable's value, or an argument with the frame of its caller.
type frame struct {
	value    any
	argument filter
	caller   *frame
	parent   *frame
}

type function struct{ body filter }

// An undefined is the panic of a compiler that has met an unknown name.
type undefined string

func (s *scope) find(name string) (found *scope, hops int) {
	for ; s != nil && s.name != name; s = s.parent {
		hops++
	}
	return s, hops
}

func (f *frame) up(hops int) *frame {
	for range hops {
		f = f.parent
	}
	return f
}

func identity(_ *frame, c cursor, emit sink) error { return emit(c) }

func constant(v any) filter {
	return func(_ *frame, _ cursor, emit sink) error { return emit(cursor{value: v}) }
}

func pipe(first, second filter) filter {
	return func(f *frame, c cursor, emit sink) error {
		return first(f, c, func(c cursor) error { return second(f, c, emit) })
	}
}

// each passes on a filter's outputs without their paths.
func (run filter) each(f *frame, c cursor, use func(any) error) error {
	return run(f, cursor{value: c.value}, func(out cursor) error { return use(out.value) })
}

// attempt runs a filter, and tells its own failure from one of what follows it.
func (run filter) attempt(f *frame, c cursor, emit sink) (own *failure, err error) {
	downstream := false
	err = run(f, c, func(out cursor) error {
		err := emit(out)
		downstream = err != nil
		return err
	})
	if problem, ok := errors.AsType[failure](err); ok && !downstream {
		return &problem, nil
	}
	return nil, err
}

func (m *machine) compile(q *gojq.Query, s *scope) filter {
	m.enter()
	defer m.leave()
	switch {
	case q == nil:
		return identity
	case len(q.Imports) > 0 || q.Meta != nil:
		panic(undefined("modules are not supported"))
	case len(q.FuncDefs) > 0:
		inner, rest := m.define(q.FuncDefs[0], s), *q
		rest.FuncDefs = q.FuncDefs[1:]
		body := m.compile(&rest, inner)
		return func(f *frame, c cursor, emit sink) error { return body(&frame{parent: f}, c, emit) }
	case q.Term != nil:
		return m.suffixed(q.Term, s)
	case q.Left == nil:
		return identity
	case len(q.Patterns) > 0:
		source := m.compile(q.Left, s)
		bind, inner := m.patterns(q.Patterns, s)
		body := m.compile(q.Right, inner)
		return func(f *frame, c cursor, emit sink) error {
			return source.each(f, c, func(v any) error {
				return bind(f, v, func(f *frame) error { return body(f, c, emit) })
			})
		}
	}
	return m.binary(q.Op, m.compile(q.Left, s), m.compile(q.Right, s))
}

// define compiles a def, and returns the scope that holds it.
func (m *machine) define(def *gojq.FuncDef, s *scope) *scope {
	own := &scope{def.Name + "/" + strconv.Itoa(len(def.Args)), &function{}, s}
	inner, body := own, def.Body
	for i := range def.Args {
		// def f($a): B is def f(a): a as $a | B, and the first parameter is the outermost loop.
		if name := def.Args[len(def.Args)-1-i]; name[0] == '$' {
			source := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name[1:]}}}
			body = &gojq.Query{Left: source, Patterns: []*gojq.Pattern{{Name: name}}, Right: body}
		}
		inner = &scope{name: strings.TrimPrefix(def.Args[i], "$") + "/0", parent: inner}
	}
	own.function.body = m.compile(body, inner)
	return own
}

func (m *machine) variable(name string, s *scope) filter {
	if found, hops := s.find(name); found != nil {
		return func(f *frame, _ cursor, emit sink) error { return emit(cursor{value: f.up(hops).value}) }
	}
	v, ok := m.globals[name[1:]]
	if !ok {
		panic(undefined(name + " is not defined"))
	}
	return constant(v)
}

func (m *machine) call(call *gojq.Func, s *scope) filter {
	if call.Name[0] == '$' {
		return m.variable(call.Name, s)
	}
	name, args := call.Name+"/"+strconv.Itoa(len(call.Args)), make([]filter, len(call.Args))
	for i, arg := range call.Args {
		args[i] = m.compile(arg, s)
	}
	found, hops := s.find(name)
	if found != nil && found.function == nil {
		return func(f *frame, c cursor, emit sink) error {
			f = f.up(hops)
			m.enter()
			defer m.leave()
			return f.argument(f.caller, c, emit)
		}
	}
	builtIn := found == nil
	if builtIn {
		if native := m.native(name, args); native != nil {
			return native
		}
		found = m.fromPrelude(name)
	}
	return func(f *frame, c cursor, emit sink) error {
		var inner *frame
		if !builtIn {
			inner = f.up(hops)
		}
		for _, arg := range args {
			inner = &frame{argument: arg, caller: f, parent: inner}
		}
		m.enter()
		defer m.leave()
		return found.function.body(inner, c, emit)
	}
}

func (m *machine) fromPrelude(name string) *scope {
	if m.prelude[name] == nil {
		def := prelude()[name]
		if def == nil {
			panic(undefined(name + " is not defined"))
		}
		m.prelude[name] = m.define(def, nil)
	}
	return m.prelude[name]
}

const maxCallDepth = 50_000

func (m *machine) enter() {
	if m.depth++; m.depth > maxCallDepth {
		panic(excess(fmt.Sprintf("calls are nested deeper than the limit of %d", maxCallDepth)))
	}
	m.tick()
}

func (m *machine) leave() { m.depth-- }

func (m *machine) tick() {
	if m.ticks++; m.ticks%1024 == 0 {
		m.CheckAlive()
	}
}
