package dogwood

import (
	"slices"
	"strings"

	"boxwood/services/dogwood/syntax"
)

// DefaultEvents is the event schema that applies when none is supplied.
const DefaultEvents = `
decision event <A>::request { ...inputs(A), ` + defaultFields + ` }
event <A>::response { ...inputs(A), ...outputs(A), ` + defaultFields + ` }
event <A>::error { ...inputs(A), ` + defaultFields + ` }`

const defaultFields = `pin callerPrincipal: principalType(A) = principal, callerResource: resourceType(A),
  requestId: String, sessionId: String`

// Events is an event schema: the kinds of event that every action has.
type Events struct {
	MaxWindow int64 // seconds
	Kinds     map[string]*Kind
}

// Kind is one kind of event.
type Kind struct {
	Decision bool
	Pins     []Pin
	fields   []eventField
}

// Pin ties a logged field to a part of the request in every match.
type Pin struct{ Field, Request []string }

// eventField has exactly one of its last three fields.
type eventField struct {
	name     string
	selector string // inputs, outputs, principalType or resourceType
	typeName string
	fields   []eventField
}

// ParseEvents reads a .dwschema file.
func ParseEvents(file *syntax.File) (events *Events, err error) {
	defer syntax.Catch(&err)
	c := &syntax.Cursor{Tokens: syntax.Scan(file)}
	events = &Events{MaxWindow: 24 * 3600, Kinds: map[string]*Kind{}}
	if c.Take("max_window", "=") {
		at := c.Peek(0).At
		if events.MaxWindow, _ = c.Span(); events.MaxWindow <= 0 {
			syntax.Fail(at, "max_window must be a positive length of time, such as 7d")
		}
	}
	for c.Peek(0).Kind != syntax.TokenEnd {
		p := &eventParser{Cursor: c, kind: &Kind{Decision: c.Take("decision")}}
		c.Require("event")
		c.Require("<")
		p.binder = c.RequireName().Text
		c.Require(">")
		c.Require("::")
		name := c.RequireName()
		if events.Kinds[name.Text] != nil {
			syntax.Fail(name.At, "the event kind %s is declared twice", name)
		}
		p.kind.fields = p.record(nil)
		events.Kinds[name.Text] = p.kind
	}
	return events, nil
}

type eventParser struct {
	*syntax.Cursor
	binder string
	kind   *Kind
}

func (p *eventParser) record(path []string) (fields []eventField) {
	if len(path) > syntax.MaxDepth {
		syntax.Fail(p.Peek(0).At, "records nest more than %d deep", syntax.MaxDepth)
	}
	p.Require("{")
	fields = []eventField{}
	for p.Peek(0).Text != "}" {
		at := p.Peek(0).At
		field := p.field(path)
		if slices.ContainsFunc(fields, func(f eventField) bool { return f.name == field.name }) {
			syntax.Fail(at, "the field `%s` is declared twice", field.name)
		}
		if fields = append(fields, field); !p.Take(",") {
			break
		}
	}
	p.Require("}")
	return fields
}

func (p *eventParser) selector(choices ...string) string {
	name := p.RequireName()
	if !slices.Contains(choices, name.Text) {
		syntax.Fail(name.At, "expected %s, found %s", strings.Join(choices, " or "), name)
	}
	p.Require("(")
	p.Require(p.binder)
	p.Require(")")
	return name.Text
}

func (p *eventParser) field(path []string) eventField {
	if p.Take("...") {
		selector := p.selector("inputs", "outputs")
		return eventField{name: strings.TrimSuffix(selector, "s"), selector: selector}
	}
	at := p.Peek(0).At
	pinned := p.Peek(1).Kind == syntax.TokenName && p.Take("pin")
	field := eventField{name: p.RequireName().Text}
	path = append(slices.Clip(path), field.name)
	p.Require(":")
	switch {
	case p.Peek(0).Text == "{":
		field.fields = p.record(path)
	case p.Peek(1).Text == "(":
		field.selector = p.selector("principalType", "resourceType")
	default:
		if field.typeName = strings.Join(p.Names("::"), "::"); field.typeName == "" {
			syntax.Fail(p.Peek(0).At, "expected a type, found %s", p.Peek(0))
		}
	}
	if pinned != p.Take("=") || pinned && field.fields != nil {
		syntax.Fail(at, "a pin is a field that is not a record, written `pin NAME: TYPE = REFERENCE`")
	}
	if pinned {
		p.kind.Pins = append(p.kind.Pins, Pin{path, p.reference()})
	}
	return field
}

func (p *eventParser) reference() []string {
	at, path := p.Peek(0).At, p.Names(".")
	if path == nil || path[0] != "principal" && path[0] != "resource" && (path[0] != "context" || len(path) == 1) {
		syntax.Fail(at, "expected principal, resource, or a path under one of them or under context")
	}
	return path
}

// Keys returns the pins that give each of their values a history of its own.
func (e *Events) Keys() (keys []Pin) {
	for _, kind := range e.Kinds {
		keys = slices.Clone(kind.Pins)
	}
	return slices.DeleteFunc(keys, func(pin Pin) bool {
		for _, kind := range e.Kinds {
			if !slices.ContainsFunc(kind.Pins, func(other Pin) bool {
				return slices.Equal(pin.Field, other.Field) && slices.Equal(pin.Request, other.Request)
			}) {
				return true
			}
		}
		field, request := strings.Join(pin.Field, "."), strings.Join(pin.Request, ".")
		return request != "context."+field && !slices.Contains([]string{"callerPrincipal=principal", "callerResource=resource"}, field+"="+request)
	})
}

// Pin appends to each match the pins of its kind. It comes after Schema.Check.
func (e *Events) Pin(rule *syntax.Rule) {
	done := map[*syntax.Node]bool{}
	for match := range Matches(rule) {
		if kind := e.Kinds[match.Kind]; kind != nil && !done[match] {
			done[match] = true
			for _, pin := range kind.Pins {
				request := &syntax.Node{Op: syntax.Request, At: match.At, Path: pin.Request}
				match.Fields = append(slices.Clip(match.Fields), syntax.Field{At: match.At, Path: pin.Field, Value: request})
			}
		}
	}
}
