package catalog

import (
	"bytes"
	"errors"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"boxwood/mcpd/internal/frame"
)

// CheckSpelling refuses arguments that a server could read otherwise than the policy does. The policy
// reads "amount" and ignores "AMOUNT"; a server in Go takes either.
func (t Tool) CheckSpelling(arguments jsontext.Value) error {
	switch arguments.Kind() {
	case 0, 'n':
		return nil
	case '{':
		top := &shape{root: t.schema, schemas: []any{t.schema}}
		return top.check(jsontext.NewDecoder(bytes.NewBuffer(arguments)))
	}
	return errors.New("arguments must be an object")
}

// shape is every schema that may describe one place in the arguments.
type shape struct {
	root    map[string]any
	schemas []any

	members map[string]*shape
	folded  map[string]string // the members' names, by their folded form
	items   *shape
}

func (s *shape) check(decoder *jsontext.Decoder) error {
	kind := decoder.PeekKind()
	if s == nil || kind != '{' && kind != '[' {
		return decoder.SkipValue()
	}
	s.expand()
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	undeclared := map[string]string{}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		next := s.items
		if kind == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			name := token.String()
			if next = s.members[name]; next == nil {
				folded := frame.Fold(name)
				if other, clash := s.folded[folded]; clash {
					return frame.Ambiguous(name, other)
				}
				// Deeper down, an object with no declared names is data, such as http_proxy beside HTTP_PROXY.
				if other, clash := undeclared[folded]; clash && decoder.StackDepth() == 1 {
					return frame.Ambiguous(name, other)
				}
				undeclared[folded] = name
			}
		}
		if err := next.check(decoder); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// expand gathers the members and items that the schemas declare, through references and unions.
func (s *shape) expand() {
	if s.members != nil {
		return
	}
	s.members, s.folded = map[string]*shape{}, map[string]string{}
	visited := map[uintptr]bool{}
	for queue := s.schemas; len(queue) > 0; queue = queue[1:] {
		if list, ok := queue[0].([]any); ok {
			queue = append(queue, list...)
		}
		schema, ok := queue[0].(map[string]any)
		identity := reflect.ValueOf(schema).Pointer()
		if !ok || visited[identity] {
			continue
		}
		visited[identity] = true
		queue = append(queue, schema["allOf"], schema["anyOf"], schema["oneOf"], schema["then"], schema["else"], s.follow(schema["$ref"]))
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			s.members[name] = s.with(s.members[name], property)
			s.folded[frame.Fold(name)] = name
		}
		if schema["items"] != nil || schema["prefixItems"] != nil {
			s.items = s.with(s.items, schema["items"], schema["prefixItems"])
		}
	}
}

func (s *shape) with(inner *shape, schemas ...any) *shape {
	if inner == nil {
		inner = &shape{root: s.root}
	}
	inner.schemas = append(inner.schemas, schemas...)
	return inner
}

// follow resolves a reference within the tool's own schema.
func (s *shape) follow(reference any) any {
	written, _ := reference.(string)
	pointer, local := strings.CutPrefix(written, "#")
	if !local {
		return nil
	}
	var target any = s.root
	for name := range jsontext.Pointer(pointer).Tokens() {
		object, _ := target.(map[string]any)
		target = object[name]
	}
	return target
}
