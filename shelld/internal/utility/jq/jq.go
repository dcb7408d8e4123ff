// Package jq is jq. gojq parses its programs and runs the built-ins of numbers,
// strings and dates. The rest is evaluated here, because gojq's objects are Go
// maps, and an edited file must keep the order of its keys.
package jq

import (
	"bytes"
	"cmp"
	_ "embed" // for the prelude
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dlclark/regexp2/v2"
	"github.com/itchyny/gojq"

	"boxwood/shelld/internal/utility/gnu"
)

const specification = "n|null-input r|raw-output j|join-output raw-output0 a|ascii-output c|compact-output s|slurp R|raw-input " +
	"e|exit-status S|sort-keys C|color-output M|monochrome-output tab indent: f|from-file args jsonargs stream unbuffered " +
	"arg: argjson: slurpfile: rawfile:"

//go:embed prelude.jq
var preludeSource string

var prelude = sync.OnceValue(func() map[string]*gojq.FuncDef {
	query, err := gojq.Parse(preludeSource)
	if err != nil {
		panic(err)
	}
	defs := map[string]*gojq.FuncDef{}
	for _, def := range query.FuncDefs {
		defs[def.Name+"/"+strconv.Itoa(len(def.Args))] = def
	}
	return defs
})

type machine struct {
	*gnu.Program
	options      gnu.Options
	inputs       *inputs
	nextInput    func() (any, error)
	globals      map[string]any
	prelude      map[string]*scope
	regexps      map[[2]string]*regexp2.Regexp
	texts        gnu.Grower[byte]
	arrays       gnu.Grower[any]
	depth, ticks int
}

// Jq is jq.
func Jq(p *gnu.Program) {
	p.Trouble = 2
	m := &machine{Program: p, globals: map[string]any{}, prelude: map[string]*scope{}, regexps: map[[2]string]*regexp2.Regexp{}}
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case excess:
			p.Warnf("error: %s", problem)
			p.Status = 5
		case undefined:
			p.Notef("jq: error: %s\njq: 1 compile error\n", problem)
			p.Status = 3
		default:
			panic(problem)
		}
	}()
	source, names := m.readArguments()
	query, err := gojq.Parse(source)
	if err != nil {
		panic(undefined("syntax error, " + err.Error() + " (Unix shell quoting issues?)"))
	}
	m.inputs = &inputs{Program: p, waiting: gnu.OrStdin(names), raw: m.options.Has("R")}
	defer m.inputs.close()
	m.chooseInputs()
	m.run(m.compile(query, nil))
}

func (m *machine) readArguments() (source string, names []string) {
	named, args := newObject(), slices.Clone(m.Args[1:])
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch option := args[i]; option {
		case "--version", "-V":
			m.Out.Text("jq-1.6 (Boxwood)\n")
			m.Exit(0)
		case "--arg", "--argjson", "--slurpfile", "--rawfile": // these take two values
			if i+2 >= len(args) {
				m.Usagef("%s takes two parameters (e.g. %[1]s varname value)", option)
			}
			m.globals[args[i+1]] = m.argument(option, args[i+2])
			named.put(args[i+1], m.globals[args[i+1]])
			args, i = slices.Delete(args, i, i+3), i-1
		}
	}
	m.options, names = m.ParseArgs(specification, args)
	if source = "."; len(names) > 0 {
		source, names = names[0], names[1:]
	}
	if m.options.Has("f") {
		source = strings.TrimPrefix(m.argument("--rawfile", source).(string), "\ufeff")
	}
	var positional []any
	if kind := m.options.Last("args", "jsonargs"); kind != "" {
		for _, text := range names {
			positional = append(positional, m.argument(map[string]string{"args": "--arg", "jsonargs": "--argjson"}[kind], text))
		}
		names = nil
	}
	env := newObject()
	for _, pair := range m.Env {
		name, value, _ := strings.Cut(pair, "=")
		env.put(name, value)
	}
	m.globals["ENV"], m.globals["ARGS"] = env, objectOf("positional", positional, "named", named)
	m.globals["__loc__"] = objectOf("file", "<top-level>", "line", 1.0)
	return source, names
}

func (m *machine) argument(option, text string) any {
	switch option {
	case "--arg":
		return text
	case "--argjson":
		v, err := fromJSON(text)
		if err != nil {
			m.Usagef("invalid JSON text passed to --argjson")
		}
		return v
	}
	data, err := m.ReadAll(text)
	if err != nil {
		m.Fatalf("error: Could not open %s: %v", text, err)
	}
	if option == "--rawfile" {
		return string(data)
	}
	values, err := slurp(newDecoder(bytes.NewReader(data)).next)
	if err != nil {
		m.Fatalf("Bad JSON in %s: %s", text, err.Error())
	}
	return values
}

func (m *machine) chooseInputs() {
	m.nextInput = m.inputs.next
	if m.options.Has("stream") {
		events := m.call(&gojq.Func{Name: "tostream"}, nil)
		m.nextInput = queued(func() ([]any, error) {
			v, err := m.inputs.next()
			if err != nil {
				return nil, err
			}
			return events.collect(nil, cursor{value: v})
		})
	}
	if next, done := m.nextInput, false; m.options.Has("s") {
		m.nextInput = func() (any, error) {
			if done {
				return nil, io.EOF
			}
			if done = true; m.inputs.raw {
				return m.inputs.text(), nil
			}
			return slurp(next)
		}
	}
}

func queued(fill func() ([]any, error)) func() (any, error) {
	var waiting []any
	return func() (v any, err error) {
		if len(waiting) == 0 {
			if waiting, err = fill(); err != nil {
				return nil, err
			}
		}
		v, waiting = waiting[0], waiting[1:]
		return v, nil
	}
}

func (m *machine) run(program filter) {
	write, status, lastTruthy, produced := m.printer(), 0, true, false
	for first := true; first || !m.options.Has("n"); first = false {
		var input any
		var err error
		if !m.options.Has("n") {
			if input, err = m.nextInput(); errors.Is(err, io.EOF) {
				break
			}
		}
		if err == nil {
			err = program.each(nil, cursor{value: input}, func(v any) error {
				lastTruthy, produced = truthy(v), true
				write(v)
				return nil
			})
		}
		if problem, ok := errors.AsType[failure](err); ok {
			m.report(problem.value)
			status = 5
		} else if err != nil {
			m.Notef("parse error: %s\n", err.Error())
			m.Exit(4)
		} else if status = 0; m.options.Has("e") && !produced {
			status = 4
		} else if m.options.Has("e") && !lastTruthy {
			status = 1
		}
	}
	m.Status = cmp.Or(m.Status, status)
}

func (m *machine) report(problem any) {
	remark := ""
	if _, ok := problem.(string); !ok {
		remark = " (not a string)"
	}
	m.Warnf("error (at %s)%s: %s", m.inputs.place(), remark, toText(problem))
}

func (m *machine) printer() func(any) {
	options := m.options
	e := &encoder{sorted: options.Has("S"), ascii: options.Has("a")}
	e.colors = !options.Has("M") && (options.Has("C") || m.Stdout.IsTerminal() && m.Getenv("NO_COLOR") == "")
	switch width := m.Count(options.Value("indent", "2"), 0, "indent"); {
	case width > 7:
		m.Fatalf("Cannot indent more than 7 characters")
	case options.Last("c", "tab", "indent") == "tab":
		e.indent = "\t"
	case options.Last("c", "tab", "indent") != "c":
		e.indent = strings.Repeat(" ", width)
	}
	raw, ending := options.Has("r", "j", "raw-output0") && !e.ascii, string(options.Separator("raw-output0"))
	if options.Has("j") {
		ending = ""
	}
	unbuffered := options.Has("unbuffered")
	return func(v any) {
		if text, ok := v.(string); ok && raw {
			m.Out.Text(text)
		} else {
			e.text = e.text[:0]
			e.encode(v, 0)
			m.Out.Bytes(e.text)
		}
		if m.Out.Text(ending); unbuffered {
			m.Out.Flush()
		}
	}
}
