package dogwood

import (
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"boxwood/services/dogwood/syntax"
)

// kind is the type of a term: any one of its names. With no names it is not known, and agrees with all.
type kind struct {
	names  []string
	entity bool
}

func plain(name string) kind { return kind{names: []string{name}} }

func entities(list ...types.EntityType) kind {
	k := kind{entity: true}
	for _, name := range list {
		k.names = append(k.names, string(name))
	}
	return k
}

func (k kind) String() string { return strings.Join(k.names, " or ") }

func (k kind) agrees(other kind) bool {
	return k.names == nil || other.names == nil || slices.ContainsFunc(k.names, func(name string) bool { return slices.Contains(other.names, name) })
}

func kindOf(t resolved.IsType) kind {
	switch t := t.(type) {
	case resolved.StringType:
		return plain("String")
	case resolved.LongType:
		return plain("Long")
	case resolved.BoolType:
		return plain("Bool")
	case resolved.ExtensionType:
		return plain(string(t))
	case resolved.SetType:
		return plain("Set<" + kindOf(t.Element).String() + ">")
	case resolved.EntityType:
		return entities(types.EntityType(t))
	}
	return plain("record")
}

// typing checks a block for requests of one action or, with no request, for whatever needs none.
type typing struct {
	schema  *Schema
	action  types.EntityUID
	request *resolved.AppliesTo
}

// named resolves the type of a declaration, which may leave out the namespace.
func (t *typing) named(name string) (kind, bool) {
	if slices.Contains([]string{"Long", "String", "Bool", "decimal", "Timepoint"}, name) {
		return plain(name), true
	}
	all := slices.AppendSeq(slices.Collect(maps.Keys(t.schema.Actions.Entities)), maps.Keys(t.schema.Actions.Enums))
	all = slices.DeleteFunc(all, func(full types.EntityType) bool {
		return string(full) != name && !strings.HasSuffix(string(full), "::"+name)
	})
	return entities(all...), len(all) > 0
}

func (t *typing) declare(n *syntax.Node, scope map[string]kind) map[string]kind {
	inner := map[string]kind{}
	maps.Copy(inner, scope)
	for _, decl := range n.Decls {
		declared, ok := t.named(decl.Type)
		// A macro's own variable may be of the type _, for a field of any type.
		if !ok && (decl.Type != "_" || decl.Var.Written() == decl.Var.Name) {
			syntax.Fail(decl.Var.At, "unknown type `%s`; a variable is a Long, String, Bool, decimal, Timepoint or an entity", decl.Type)
		}
		inner[decl.Var.Name] = declared
	}
	return inner
}

func (t *typing) condition(n *syntax.Node, scope map[string]kind) {
	switch n.Op {
	case syntax.Match:
		t.match(n, scope)
	case syntax.Tp:
		t.expect(n.Args[0], scope, plain("Timepoint"), "tp() takes")
	case syntax.Compare:
		t.comparison(n, scope)
	case syntax.Exists:
		t.condition(n.Args[0], t.declare(n, scope))
	default:
		if w, most := n.Window, t.schema.Events.MaxWindow; w != nil && w.Op == syntax.Span && (w.Int <= 0 || w.Int > most) {
			syntax.Fail(w.At, "a window must be positive and at most %s", syntax.FormatSpan(most))
		}
		for _, arg := range n.Args {
			t.condition(arg, scope)
		}
	}
}

func (t *typing) expect(n *syntax.Node, scope map[string]kind, want kind, what string) {
	if got := t.term(n, scope); !got.agrees(want) {
		syntax.Fail(n.At, "%s a %s, and this is a %s", what, want, got)
	}
}

func (t *typing) comparison(n *syntax.Node, scope map[string]kind) {
	if n.Name != "==" && n.Name != "!=" {
		for _, arg := range n.Args {
			t.expect(arg, scope, plain("Long"), "`"+n.Name+"` takes")
		}
		return
	}
	left, right := t.term(n.Args[0], scope), t.term(n.Args[1], scope)
	if !left.agrees(right) && (!left.entity || !right.entity) {
		syntax.Fail(n.At, "a %s cannot be compared with a %s", left, right)
	}
}

var literalKinds = map[syntax.Op]string{
	syntax.Int: "Long", syntax.String: "String", syntax.Like: "String", syntax.Bool: "Bool", syntax.Decimal: "decimal",
}

func (t *typing) term(n *syntax.Node, scope map[string]kind) kind {
	switch n.Op {
	case syntax.Var:
		return scope[n.Name]
	case syntax.Wildcard:
		return kind{}
	case syntax.Entity:
		t.schema.checkEntity(n.At, UID(n))
		return entities(types.EntityType(n.Name))
	case syntax.Request:
		return t.requestPath(n)
	case syntax.Arith:
		for _, arg := range n.Args {
			t.expect(arg, scope, plain("Long"), "`"+n.Name+"` takes")
		}
		return plain("Long")
	case syntax.Count, syntax.Sum:
		t.condition(n.Args[0], t.declare(n, scope))
		return plain("Long")
	}
	return plain(literalKinds[n.Op])
}

// descend follows a path into a type. If it cannot, it says what the record that it reached does hold.
func descend(from resolved.IsType, path []string) (found resolved.IsType, hint string) {
	for _, name := range path {
		record, _ := from.(resolved.RecordType)
		attribute, ok := record[types.String(name)]
		if !ok {
			var fields []string
			for field := range record {
				fields = append(fields, string(field))
			}
			return nil, choices("the fields there", fields)
		}
		from = attribute.Type
	}
	return from, ""
}

func (t *typing) requestPath(n *syntax.Node) kind {
	if t.request == nil {
		return kind{}
	}
	if n.Path[0] == "context" {
		found, hint := descend(t.request.Context, n.Path[1:])
		if found == nil {
			syntax.Fail(n.At, "a request for %s has no `%s`%s", t.action, strings.Join(n.Path, "."), hint)
		}
		return kindOf(found)
	}
	roots := t.request.Principals
	if n.Path[0] == "resource" {
		roots = t.request.Resources
	}
	if len(n.Path) == 1 {
		return entities(roots...)
	}
	var union kind
	for _, root := range roots {
		if found, _ := descend(t.schema.Actions.Entities[root].Shape, n.Path[1:]); found != nil {
			k := kindOf(found)
			union = kind{append(union.names, k.names...), k.entity}
		}
	}
	return union
}

func (t *typing) match(n *syntax.Node, scope map[string]kind) {
	events := t.schema.Events.Kinds
	if events[n.Kind] == nil {
		syntax.Fail(n.At, "unknown event kind `%s`%s", n.Kind, choices("the kinds", slices.Collect(maps.Keys(events))))
	}
	action, declared := t.schema.Actions.Actions[UID(n)]
	pending := t.schema.pending(UID(n))
	if !declared && !pending {
		syntax.Fail(n.At, "%s", t.schema.unknownAction(UID(n)))
	}
	if action.AppliesTo == nil {
		action.AppliesTo = &resolved.AppliesTo{}
	}
	for _, field := range n.Fields {
		name := strings.Join(field.Path, ".")
		var want kind
		if !pending {
			var hint string
			if want, hint = t.logged(events[n.Kind].fields, action.AppliesTo, field.Path); want.names == nil {
				syntax.Fail(field.At, "%s::%s has no field `%s`%s", UID(n), n.Kind, name, hint)
			} else if want.names[0] == "record" {
				syntax.Fail(field.At, "`%s` is a record; name one of its fields", name)
			}
		}
		t.expect(field.Value, scope, want, "`"+name+"` is")
	}
}

// logged gives the type of a field of an event.
func (t *typing) logged(fields []eventField, action *resolved.AppliesTo, path []string) (found kind, hint string) {
	i := slices.IndexFunc(fields, func(field eventField) bool { return field.name == path[0] })
	if i < 0 {
		var names []string
		for _, field := range fields {
			names = append(names, field.name)
		}
		return kind{}, choices("the fields there", names)
	}
	switch field := fields[i]; {
	case field.selector == "inputs" || field.selector == "outputs":
		inner, hint := descend(action.Context, path)
		if inner == nil {
			return kind{}, hint
		}
		return kindOf(inner), ""
	case field.fields != nil && len(path) > 1:
		return t.logged(field.fields, action, path[1:])
	case len(path) > 1:
		return kind{}, ""
	case field.fields != nil:
		return plain("record"), ""
	case field.selector == "principalType":
		return entities(action.Principals...), ""
	case field.selector == "resourceType":
		return entities(action.Resources...), ""
	default:
		if named, ok := t.named(field.typeName); ok {
			return named, ""
		}
		return plain(field.typeName), ""
	}
}
