package policy

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	schemaast "github.com/cedar-policy/cedar-go/x/exp/schema/ast"
)

type jsonKind uint8

const (
	jsonAny jsonKind = iota // opaque: a rule can only ask whether it is there
	jsonNull
	jsonString
	jsonBool
	jsonNumber
	jsonArray
	jsonObject
	jsonUnion // a record with one optional field for each member
)

const choicePrefix = "typeChoice"

// jsonType is the part of a JSON Schema that gives a value a Cedar type.
type jsonType struct {
	kind       jsonKind
	element    *jsonType
	properties map[string]*jsonType // of an object, or the members of a union
	required   []string
}

var anyJSON = &jsonType{}

// A server's schema may be recursive or huge. What lies past these limits is opaque.
const (
	maxSchemaDepth = 16
	maxSchemaTypes = 4096
	// maxSchemaSteps bounds the keys and items that are visited, since a reference repeats what it names.
	maxSchemaSteps = 1 << 16
)

type schemaReader struct {
	root      any
	left      int
	steps     int
	expanding []string
}

// parseJSONSchema types a tool's arguments or its result. It never fails: what it cannot type is opaque.
func parseJSONSchema(text string) *jsonType {
	r := &schemaReader{left: maxSchemaTypes}
	if json.Unmarshal([]byte(text), &r.root) == nil {
		if t := r.read(r.root, 0); t.kind == jsonObject {
			return t
		}
	}
	return &jsonType{kind: jsonObject}
}

func (r *schemaReader) read(value any, depth int) *jsonType {
	schema, _ := value.(map[string]any)
	// A tool's own arguments are always typed, however much the ones before them took.
	if r.left--; schema == nil || depth > maxSchemaDepth || r.left < 0 && depth > 1 {
		return anyJSON
	}
	if reference, ok := schema["$ref"].(string); ok {
		return r.follow(reference, depth)
	}
	if !r.afford(schema) {
		if name, _ := schema["type"].(string); typeNames[name] < jsonArray {
			return &jsonType{kind: typeNames[name]}
		}
		return anyJSON
	}
	if parts, ok := schema["allOf"].([]any); ok {
		rest := maps.Clone(schema)
		delete(rest, "allOf")
		return r.merge(append([]any{rest}, parts...), depth)
	}
	if names, ok := schema["type"].([]any); ok {
		var members []any
		for _, name := range names {
			if member := maps.Clone(schema); name != "null" {
				member["type"], _ = name.(string)
				members = append(members, member)
			}
		}
		if len(members) == 1 {
			return r.read(members[0], depth)
		}
		return r.union(members, depth)
	}
	return r.plain(schema, depth)
}

// afford counts the steps that reading a schema takes, but for those of the schemas in it.
func (r *schemaReader) afford(schema map[string]any) bool {
	if r.steps > maxSchemaSteps {
		return false
	}
	for _, member := range schema {
		items, _ := member.([]any)
		keys, _ := member.(map[string]any)
		r.steps += 1 + len(items) + len(keys)
	}
	names, _ := schema["type"].([]any)
	r.steps += len(names) * len(schema)
	return r.steps <= maxSchemaSteps
}

var typeNames = map[string]jsonKind{
	"null": jsonNull, "string": jsonString, "boolean": jsonBool, "integer": jsonNumber, "number": jsonNumber,
	"array": jsonArray, "object": jsonObject,
}

func (r *schemaReader) plain(schema map[string]any, depth int) *jsonType {
	name, _ := schema["type"].(string)
	t := &jsonType{kind: typeNames[name]}
	properties, _ := schema["properties"].(map[string]any)
	anyOf, _ := schema["anyOf"].([]any)
	oneOf, _ := schema["oneOf"].([]any)
	switch {
	case t.kind == jsonObject || t.kind == jsonAny && properties != nil:
		t.kind, t.properties = jsonObject, map[string]*jsonType{}
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			t.properties[name] = r.read(properties[name], depth+1)
		}
		required, _ := schema["required"].([]any)
		for _, name := range required {
			if name, ok := name.(string); ok {
				t.required = append(t.required, name)
			}
		}
	case t.kind == jsonArray:
		t.element = r.read(schema["items"], depth+1)
	case t.kind == jsonAny && len(anyOf)+len(oneOf) > 0:
		return r.union(slices.Concat(anyOf, oneOf), depth)
	case t.kind == jsonAny:
		values, ok := schema["enum"].([]any)
		if !ok {
			values = []any{schema["const"]}
		}
		t.kind = commonKind(values)
	}
	return t
}

// commonKind is the base type of an enum.
func commonKind(values []any) (common jsonKind) {
	for _, value := range values {
		var kind jsonKind
		switch value.(type) {
		case nil:
			continue
		case string:
			kind = jsonString
		case bool:
			kind = jsonBool
		case float64:
			kind = jsonNumber
		}
		if kind == jsonAny || common != jsonAny && kind != common {
			return jsonAny
		}
		common = kind
	}
	return common
}

func (r *schemaReader) follow(reference string, depth int) *jsonType {
	section, name, _ := strings.Cut(strings.TrimPrefix(reference, "#/"), "/")
	if !strings.HasPrefix(reference, "#/") || slices.Contains(r.expanding, reference) || len(r.expanding) > maxSchemaDepth {
		return anyJSON
	}
	definitions, _ := r.root.(map[string]any)[section].(map[string]any)
	r.expanding = append(r.expanding, reference)
	defer func() { r.expanding = r.expanding[:len(r.expanding)-1] }()
	return r.read(definitions[strings.NewReplacer("~1", "/", "~0", "~").Replace(name)], depth)
}

func (r *schemaReader) union(members []any, depth int) *jsonType {
	t := &jsonType{kind: jsonUnion, properties: map[string]*jsonType{}}
	for i, member := range members {
		t.properties[choicePrefix+strconv.Itoa(i)] = r.read(member, depth+1)
	}
	return t
}

func (r *schemaReader) merge(parts []any, depth int) *jsonType {
	merged := anyJSON
	for _, part := range parts {
		switch t := r.read(part, depth); {
		case merged.kind == jsonAny:
			merged = t
		case merged.kind == jsonObject && t.kind == jsonObject:
			maps.Copy(merged.properties, t.properties)
			merged.required = append(merged.required, t.required...)
		}
	}
	return merged
}

func (t *jsonType) cedar() schemaast.IsType {
	switch t.kind {
	case jsonString:
		return schemaast.String()
	case jsonBool:
		return schemaast.Bool()
	case jsonNumber:
		return schemaast.Long()
	case jsonArray:
		return schemaast.Set(t.element.cedar())
	}
	return t.record()
}

func (t *jsonType) record() schemaast.RecordType {
	record := schemaast.RecordType{}
	for name, property := range t.properties {
		record[types.String(name)] = schemaast.Attribute{Type: property.cedar(), Optional: true}
	}
	for _, name := range t.required {
		if attribute, ok := record[types.String(name)]; ok {
			record[types.String(name)] = schemaast.Attribute{Type: attribute.Type}
		}
	}
	return record
}
