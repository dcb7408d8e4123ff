package monitor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/syntax"
)

// generator writes random blocks and events over a small alphabet, so that they often meet.
type generator struct {
	*rand.Rand
	// flat keeps to what outcomes in flight are promised for: operators that are not nested, on a match.
	flat bool
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// block returns a block that loads.
func (g *generator) block(t *testing.T) (string, *syntax.Node) {
	for range 10_000 {
		text := g.condition(3, nil, false)
		if block, err := parse(text); err == nil {
			return text, block
		}
	}
	t.Fatal("the generator makes nothing that loads")
	return "", nil
}

func parse(block string) (*syntax.Node, error) {
	rules, err := dogwood.Parse(syntax.NewFile("test", "permit (principal, action, resource) when temporal { "+block+" };"), syntax.Macros{})
	if err != nil {
		return nil, err
	}
	return rules[0].Blocks[0], nil
}

// Variables named s and u hold strings, n and m numbers, and t and p timepoints.
var variableTypes = map[string]string{"s": "String", "u": "String", "n": "Long", "m": "Long", "t": "Timepoint", "p": "Timepoint"}

func (g *generator) value(kind string, scope []string) string {
	choices := map[string][]string{
		"String":    {`"a"`, `"b"`, "context.input.s", "context.input.s"},
		"Long":      {"0", "1", "2", "3", "context.input.n", "context.input.n"},
		"Timepoint": {"0"},
	}[kind]
	for _, name := range scope {
		if variableTypes[name] == kind {
			choices = append(choices, name, name, name, name)
		}
	}
	return pick(g, choices...)
}

// match gives each of the variables named in give.
func (g *generator) match(scope []string, give ...string) string {
	var patterns, timepoints []string
	field := map[string][]string{"String": {"input.s", "input.s", "output.s"}, "Long": {"input.n", "input.n", "output.n"}}
	for _, name := range give {
		if kind := variableTypes[name]; kind == "Timepoint" {
			timepoints = append(timepoints, " && tp("+name+")")
		} else {
			patterns = append(patterns, pick(g, field[kind]...)+": "+name)
		}
	}
	for g.chance(40) {
		kind := pick(g, "String", "String", "Long")
		patterns = append(patterns, pick(g, field[kind]...)+": "+pick(g, g.value(kind, scope), g.value(kind, scope), g.value(kind, scope), "_", `like "a*"`))
	}
	return fmt.Sprintf(`A::Action::"%s"::%s{ %s }%s`, pick(g, "x", "x", "y"), pick(g, "request", "response", "response"), strings.Join(patterns, ", "), strings.Join(timepoints, ""))
}

func (g *generator) window() string {
	return pick(g, "1s", "2s", "3s", "5s", "10s", "10s", "1m", "run")
}

// source is a condition that gives some variables.
func (g *generator) source(depth int, scope []string, inPast bool, give ...string) string {
	if g.flat && inPast || g.chance(15) || depth <= 0 && inPast {
		text := g.match(scope, give...)
		for g.chance(25) {
			text += " && " + g.condition(depth-1, scope, inPast)
		}
		return "(" + text + ")"
	}
	body := "(" + g.match(scope, give...) + ")"
	if g.chance(50) {
		body = g.source(depth-1, scope, true, give...)
	}
	if !g.flat && len(give) == 0 && g.chance(15) {
		body = "(" + g.condition(depth-1, scope, true) + ")"
	}
	switch choice := g.IntN(10); {
	case choice < 5:
		return "formerly within " + g.window() + " " + body
	case choice < 8 || g.flat:
		return "(!(" + g.match(scope) + ") since within " + g.window() + " " + body + ")"
	case choice < 9:
		return "((" + g.condition(depth-1, scope, true) + ") since within " + g.window() + " " + body + ")"
	}
	return "previous within " + g.window() + " " + body
}

func (g *generator) operand(depth int, scope []string, inPast bool) string {
	switch choice := g.IntN(10); {
	case depth <= 0 || choice < 2:
		return g.value("Long", scope)
	case choice < 4:
		return "(" + g.operand(depth-1, scope, inPast) + pick(g, " + ", " - ", " * ") + g.operand(depth, scope, inPast) + ")"
	}
	columns := pick(g, []string{"t"}, []string{"t"}, []string{"s"}, []string{"n"}, []string{"n", "t"}, []string{"m", "p"}, []string{"s", "n"})
	var decls []string
	for _, name := range columns {
		decls = append(decls, "("+name+": "+variableTypes[name]+")")
	}
	head := "count"
	if variableTypes[columns[0]] == "Long" && g.chance(80) {
		head = "sum " + columns[0]
	}
	scope = slices.Concat(scope, columns)
	body := g.source(depth-1, scope, inPast, columns...)
	for g.chance(20) {
		body += " && " + g.condition(depth-2, scope, inPast)
	}
	return "(" + head + " for " + strings.Join(decls, ", ") + ". where " + body + ")"
}

func (g *generator) condition(depth int, scope []string, inPast bool) string {
	operator := pick(g, "<", "<=", ">", ">=", "==", "!=")
	switch choice := g.IntN(20); {
	case depth <= 0 && choice < 8:
		return g.value("String", scope) + pick(g, " == ", " != ", " != ") + g.value("String", scope)
	case depth <= 0 && choice < 14:
		return g.value("Long", scope) + " " + operator + " " + g.value("Long", scope)
	case depth <= 0 || choice < 2:
		return g.match(scope)
	case choice < 4:
		return "!(" + g.condition(depth-1, scope, inPast) + ")"
	case choice < 6:
		return g.condition(depth-1, scope, inPast) + " && " + g.condition(depth-1, scope, inPast)
	case choice < 10:
		name := pick(g, "s", "s", "u", "n", "m", "t")
		inner := slices.Concat(scope, []string{name})
		return fmt.Sprintf("(exists (%s: %s). %s && %s)", name, variableTypes[name], g.source(depth-1, inner, inPast, name), g.condition(g.IntN(depth), inner, inPast))
	case choice < 11:
		return fmt.Sprintf("(exists (m: Long). %s == m && m %s %s)", g.operand(depth, scope, inPast), operator, g.value("Long", scope))
	case choice < 16:
		return g.operand(depth, scope, inPast) + " " + operator + " " + g.operand(g.IntN(depth), scope, inPast)
	}
	return g.source(depth, scope, inPast)
}

// fields are sometimes missing, of the wrong type, or large enough to overflow.
func (g *generator) fields(prefix string, into fields) fields {
	if g.chance(90) {
		into[prefix+".s"] = pick[any](g, "a", "a", "a", "b", "b", "ab", strings.Repeat("long", 50), int64(1))
	}
	if g.chance(90) {
		into[prefix+".n"] = pick[any](g, int64(g.IntN(4)), int64(g.IntN(4)), int64(g.IntN(4)), int64(g.IntN(5)-3))
		if g.chance(8) {
			into[prefix+".n"] = pick[any](g, int64(math.MaxInt64), int64(math.MinInt64), "a")
		}
	}
	return into
}

func (g *generator) event(time int64, run int) event {
	e := event{time: time, run: run, action: pick(g, "x", "x", "x", "y", "y", "z"), kind: pick(g, "request", "response", "response"), logged: g.fields("input", fields{})}
	if e.kind == "response" {
		g.fields("output", e.logged)
	}
	return e
}
