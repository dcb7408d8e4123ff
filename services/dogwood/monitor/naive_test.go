package monitor_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"strings"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

// The naive evaluator follows the language's definition word for word, over the whole history. It shares
// nothing with the monitors but the parser.

type timepoint int

// fields holds int64, string and unknown values.
type fields map[string]any

type unknown struct{}

func (f fields) Field(path *monitor.Path) monitor.Value {
	switch value := f[path.Text].(type) {
	case int64:
		return monitor.Long(value)
	case string:
		return monitor.String(value)
	case unknown:
		return monitor.Unknown()
	}
	return monitor.Value{}
}

type event struct {
	time         int64
	run          int
	action, kind string
	logged       fields
}

type bindings map[string]any

func (b bindings) with(name string, value any) bindings {
	next := bindings{}
	maps.Copy(next, b)
	if next[name] = value; value == nil {
		delete(next, name)
	}
	return next
}

type naive struct {
	history []event
	request fields
}

func (n naive) holds(block *syntax.Node) bool { return len(n.rows(block, len(n.history)-1, nil)) > 0 }

func (n naive) near(window *syntax.Node, j, i int) bool {
	if window.Op == syntax.Run {
		return n.history[j].run == n.history[i].run && n.history[j].time <= n.history[i].time
	}
	distance := n.history[i].time - n.history[j].time
	return 0 <= distance && distance <= window.Int
}

func (n naive) rows(c *syntax.Node, i int, e bindings) (rows []bindings) {
	only := func(ok bool) []bindings {
		if ok {
			return []bindings{e}
		}
		return nil
	}
	switch c.Op {
	case syntax.Match:
		return n.match(c, i, e)
	case syntax.Tp:
		if bound, ok := e[c.Args[0].Name]; ok {
			return only(bound == timepoint(i))
		}
		return []bindings{e.with(c.Args[0].Name, timepoint(i))}
	case syntax.And:
		rows = []bindings{e}
		for _, arg := range c.Args {
			var next []bindings
			for _, row := range rows {
				next = append(next, n.rows(arg, i, row)...)
			}
			rows = next
		}
	case syntax.Not:
		return only(len(n.rows(c.Args[0], i, e)) == 0)
	case syntax.Previous:
		if i > 0 && n.near(c.Window, i-1, i) {
			return n.rows(c.Args[0], i-1, e)
		}
	case syntax.Formerly, syntax.Since:
		for j := range i + 1 {
			if n.near(c.Window, j, i) {
				rows = append(rows, n.surviving(c, j, i, e)...)
			}
		}
	case syntax.Exists:
		name := c.Decls[0].Var.Name
		for _, row := range n.rows(c.Args[0], i, e.with(name, nil)) {
			rows = append(rows, row.with(name, e[name]))
		}
	case syntax.Compare:
		values := []any{n.term(c.Args[0], i, e), n.term(c.Args[1], i, e)}
		for side, arg := range c.Args {
			if c.Name == "==" && arg.Op == syntax.Var && values[side] == nil && values[1-side] != nil {
				return []bindings{e.with(arg.Name, values[1-side])}
			}
		}
		return only(compare(c.Name, values[0], values[1]))
	}
	return rows
}

func (n naive) surviving(c *syntax.Node, j, i int, e bindings) (rows []bindings) {
	for _, row := range n.rows(c.Args[len(c.Args)-1], j, e) {
		held := true
		for k := j + 1; c.Op == syntax.Since && held && k <= i; k++ {
			held = len(n.rows(c.Args[0], k, row)) > 0
		}
		if held {
			rows = append(rows, row)
		}
	}
	return rows
}

func (n naive) match(c *syntax.Node, i int, e bindings) []bindings {
	event := n.history[i]
	if event.action != c.Text || event.kind != c.Kind {
		return nil
	}
	for _, field := range c.Fields {
		value, pattern := event.logged[strings.Join(field.Path, ".")], field.Value
		text, isText := value.(string)
		switch {
		case value == nil:
			return nil
		case pattern.Op == syntax.Wildcard:
		case pattern.Op == syntax.Like: // the generator writes only PREFIX*
			if !isText || !strings.HasPrefix(text, pattern.Path[0]) {
				return nil
			}
		case pattern.Op == syntax.Var && e[pattern.Name] == nil:
			e = e.with(pattern.Name, value)
		case n.term(pattern, i, e) != value:
			return nil
		}
	}
	return []bindings{e}
}

func compare(operator string, a, b any) bool {
	x, aIsLong := a.(int64)
	y, bIsLong := b.(int64)
	longs := aIsLong && bIsLong
	return a != nil && b != nil && map[string]bool{
		"==": a == b, "!=": a != b, "<": longs && x < y, "<=": longs && x <= y, ">": longs && x > y, ">=": longs && x >= y,
	}[operator]
}

func clamp(n *big.Int) int64 {
	switch {
	case n.IsInt64():
		return n.Int64()
	case n.Sign() < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

func (n naive) term(t *syntax.Node, i int, e bindings) any {
	switch t.Op {
	case syntax.Int:
		return t.Int
	case syntax.String:
		return t.Text
	case syntax.Var:
		return e[t.Name]
	case syntax.Request:
		return n.request[strings.Join(t.Path, ".")]
	case syntax.Arith:
		a, aIsLong := n.term(t.Args[0], i, e).(int64)
		b, bIsLong := n.term(t.Args[1], i, e).(int64)
		if z := new(big.Int); aIsLong && bIsLong {
			return clamp(map[string]func(_, _ *big.Int) *big.Int{"+": z.Add, "-": z.Sub, "*": z.Mul}[t.Name](big.NewInt(a), big.NewInt(b)))
		}
	case syntax.Count, syntax.Sum:
		return n.aggregate(t, i, e)
	}
	return nil
}

func (n naive) aggregate(t *syntax.Node, i int, e bindings) int64 {
	for _, decl := range t.Decls {
		e = e.with(decl.Var.Name, nil)
	}
	seen, total := map[string]bool{}, new(big.Int)
	for _, row := range n.rows(t.Args[0], i, e) {
		var columns string
		for _, decl := range t.Decls {
			columns += fmt.Sprintf("%T %[1]v,", row[decl.Var.Name])
		}
		weight := int64(1)
		if t.Op == syntax.Sum {
			weight, _ = row[t.Args[1].Name].(int64)
		}
		if !seen[columns] {
			seen[columns] = true
			total.Add(total, big.NewInt(weight))
		}
	}
	return clamp(total)
}
