package policy

import (
	"fmt"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	schemaast "github.com/cedar-policy/cedar-go/x/exp/schema/ast"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
)

// The kinds of event.
const (
	kindRequest  = "request"
	kindResponse = "response"
	kindError    = "error"
)

// EventSchema is the text of events.dwschema.
const EventSchema = `max_window = 365d

// Every attempt, refused ones too.
decision event <A>::request {
    ...inputs(A),
    callerPrincipal: principalType(A),
    callerResource: resourceType(A),
    requestId: String,
}

// The act happened.
event <A>::response {
    ...inputs(A),
    ...outputs(A),
    callerPrincipal: principalType(A),
    callerResource: resourceType(A),
    requestId: String,
}

// The act was permitted and did not happen.
event <A>::error {
    ...inputs(A),
    callerPrincipal: principalType(A),
    callerResource: resourceType(A),
    requestId: String,
}
`

const (
	boxNamespace                  = "Box"
	boxActions   types.EntityType = boxNamespace + "::Action"
)

var (
	thePrincipal = types.EntityUID{Type: boxNamespace + "::Agent", ID: "self"}
	theResource  = types.EntityUID{Type: boxNamespace + "::Resource", ID: "unused"}
)

func boxAction(name string) types.EntityUID {
	return types.NewEntityUID(boxActions, types.String(name))
}

// actionOf names an act as rules do.
func actionOf(act *vocabulary.Act) types.EntityUID {
	if act.Action == vocabulary.MCPTool {
		return toolAction(act.Input.Server, act.Input.Tool)
	}
	return boxAction(act.Action)
}

func toolAction(server, tool string) types.EntityUID {
	return types.NewEntityUID(types.EntityType(vocabulary.Namespace(server)+"::Action"), types.String(tool))
}

// action is the fields of one action.
type action struct {
	uid           types.EntityUID
	input, output []vocabulary.Field
	// arguments types Input.Fields: a tool's arguments, or the declared fields of an HTTP request.
	arguments  *jsonType
	structured *jsonType
	untyped    bool
}

func (a *action) isTool() bool { return a.uid.Type != boxActions }

// lendsCaller reports whether a tool's input gets the field caller, which a rule that names no action may read.
func (a *action) lendsCaller() bool { return a.isTool() && a.arguments.properties["caller"] == nil }

// actions is the vocabulary of one box.
type actions struct {
	all     []*action
	pending map[types.EntityType]bool // for each declared server's type of action
}

// declares reports whether an action would be a tool of a declared server.
func (a *actions) declares(uid types.EntityUID) bool {
	_, declared := a.pending[uid.Type]
	return declared
}

var fieldKinds = map[string]jsonKind{"string": jsonString, "long": jsonNumber, "bool": jsonBool}

func newActions(options Options) (*actions, error) {
	a := &actions{pending: map[types.EntityType]bool{}}
	for _, signature := range vocabulary.Signatures() {
		next := &action{uid: boxAction(signature.Action), input: signature.Input, output: signature.Output}
		if signature.Action == vocabulary.HTTPRequest {
			next.arguments = &jsonType{kind: jsonObject, properties: map[string]*jsonType{}}
			for name, kind := range options.Fields {
				if fieldKinds[strings.ToLower(kind)] == jsonAny || vocabulary.Find(next.input, name) != nil {
					return nil, fmt.Errorf("a request cannot have a field %q of the type %q", name, kind)
				}
				next.arguments.properties[name] = &jsonType{kind: fieldKinds[strings.ToLower(kind)]}
			}
		}
		a.all = append(a.all, next)
	}
	for _, server := range options.Servers {
		tools, known := options.Tools[server]
		a.pending[toolAction(server, "").Type] = !known
		seen := map[string]bool{}
		for _, tool := range tools {
			if seen[tool.Name] {
				return nil, fmt.Errorf("the MCP server %q lists the tool %q twice", server, tool.Name)
			}
			seen[tool.Name] = true
			a.all = append(a.all, &action{uid: toolAction(server, tool.Name), arguments: parseJSONSchema(tool.Input), structured: parseJSONSchema(tool.Output)})
		}
		for _, name := range options.Untyped[server] {
			if !known && !seen[name] {
				seen[name] = true
				a.all = append(a.all, &action{uid: toolAction(server, name), arguments: &jsonType{kind: jsonObject}, untyped: true})
			}
		}
	}
	return a, nil
}

// schema is what rules are checked against. A tool that its server has not listed is not refused, since
// the server may yet list it. With anyServer, nor is a server that is not declared.
func (a *actions) schema(anyServer bool) (*dogwood.Schema, error) {
	resolved, err := schema.NewSchemaFromAST(a.cedar()).Resolve()
	if err != nil {
		return nil, err
	}
	events, err := dogwood.ParseEvents(syntax.NewFile("events.dwschema", EventSchema))
	if err != nil {
		return nil, err
	}
	s := &dogwood.Schema{Actions: resolved, Events: events, Pending: func(uid types.EntityUID) bool {
		return resolved.Actions[uid].AppliesTo == nil &&
			(a.declares(uid) || anyServer && uid.Type != boxActions && strings.HasSuffix(string(uid.Type), "::Action"))
	}}
	for _, action := range a.all {
		if action.isBasic() {
			s.Unscoped = append(s.Unscoped, action.uid)
		}
	}
	return s, nil
}

// isBasic reports whether a rule that names no action was written with this one in mind. Such a rule is
// checked for these alone, and as a permit it covers no other.
func (a *action) isBasic() bool { return !a.isTool() && a.uid.ID != vocabulary.NetTunnel }

// ActionSchema returns the text of actions.cedarschema.
func ActionSchema(options Options) ([]byte, error) {
	a, err := newActions(options)
	if err != nil {
		return nil, err
	}
	return schema.NewSchemaFromAST(a.cedar()).MarshalCedar()
}

func (a *actions) cedar() *schemaast.Schema {
	namespaces := schemaast.Namespaces{}
	for _, action := range a.all {
		if action.untyped {
			continue
		}
		name := types.Path(strings.TrimSuffix(string(action.uid.Type), "::Action"))
		if namespaces[name].Actions == nil {
			namespaces[name] = schemaast.Namespace{
				Entities: schemaast.Entities{}, Enums: schemaast.Enums{}, Actions: schemaast.Actions{}, CommonTypes: schemaast.CommonTypes{},
			}
		}
		namespaces[name].Actions[action.uid.ID] = schemaast.Action{AppliesTo: &schemaast.AppliesTo{
			Principals: []schemaast.EntityTypeRef{schemaast.EntityType(thePrincipal.Type)},
			Resources:  []schemaast.EntityTypeRef{schemaast.EntityType(theResource.Type)},
			Context:    action.context(namespaces[name]),
		}}
	}
	namespaces[boxNamespace].Entities["Agent"] = schemaast.Entity{}
	namespaces[boxNamespace].Entities["Resource"] = schemaast.Entity{}
	return &schemaast.Schema{Namespaces: namespaces}
}

// context gives the type of an action's context, and declares in the namespace what it refers to.
func (a *action) context(namespace schemaast.Namespace) schemaast.RecordType {
	input, output := fieldTypes(a.input, namespace), fieldTypes(a.output, namespace)
	if a.arguments != nil {
		for name, attribute := range a.arguments.record() {
			input[name] = attribute
		}
	}
	context := schemaast.RecordType{"input": {Type: input}}
	if a.isTool() {
		name := schemaast.Ident(vocabulary.Namespace(string(a.uid.ID)) + "Input")
		for namespace.CommonTypes[name].Type != nil {
			name += "_"
		}
		namespace.CommonTypes[name] = schemaast.CommonType{Type: input}
		context["input"] = schemaast.Attribute{Type: schemaast.Type(types.Path(name))}
		output["reply"] = schemaast.Attribute{Type: schemaast.String()}
		output["structured"] = schemaast.Attribute{Type: a.structured.record(), Optional: true}
	}
	if len(output) > 0 {
		context["output"] = schemaast.Attribute{Type: output, Optional: true}
	}
	return context
}

func fieldTypes(fields []vocabulary.Field, namespace schemaast.Namespace) schemaast.RecordType {
	record := schemaast.RecordType{}
	for _, field := range fields {
		attribute := schemaast.Attribute{Optional: field.Optional}
		switch field.Type {
		case vocabulary.String:
			attribute.Type = schemaast.String()
		case vocabulary.Long:
			attribute.Type = schemaast.Long()
		case vocabulary.Bool:
			attribute.Type = schemaast.Bool()
		case vocabulary.Strings:
			attribute.Type = schemaast.Set(schemaast.String())
		case vocabulary.Enum:
			attribute.Type = schemaast.EntityType(types.EntityType(field.Enum))
			var enum schemaast.Enum
			for _, value := range field.Values {
				enum.Values = append(enum.Values, types.String(value))
			}
			namespace.Enums[schemaast.Ident(field.Enum)] = enum
		}
		record[types.String(field.Name)] = attribute
	}
	return record
}
