package policy

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"golang.org/x/text/unicode/norm"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// subject is an act as rules read it.
type subject struct {
	id        string // empty if it has none yet
	act       *vocabulary.Act
	uid       types.EntityUID
	plan      *plan // nil for an action that is not known
	arguments document
	requests  []cedar.Request
}

func (r *Rules) subject(id string, act *vocabulary.Act) *subject {
	return r.describe(&subject{}, id, act)
}

// describe fills a subject in.
func (r *Rules) describe(s *subject, id string, act *vocabulary.Act) *subject {
	*s = subject{id: id, act: composed(act), uid: actionOf(act), arguments: document{text: act.Input.Fields}}
	if s.plan = r.plans[s.uid]; s.plan != nil {
		s.plan.prepare()
	}
	return s
}

// composed spells an act's paths with each accent joined to its letter, as their literals are. An
// editor and a disk may each write "é" either way, and a forbid in the other form would miss its file.
func composed(act *vocabulary.Act) *vocabulary.Act {
	in := &act.Input
	surely := func(path string) bool { return norm.NFC.QuickSpanString(path) == len(path) }
	if surely(in.Path) && surely(in.ProgramPath) && surely(in.Cwd) {
		return act
	}
	copied := *act
	copied.Input.Path, copied.Input.ProgramPath, copied.Input.Cwd = norm.NFC.String(in.Path), norm.NFC.String(in.ProgramPath), norm.NFC.String(in.Cwd)
	return &copied
}

func (s *subject) request(now int64) monitor.Event {
	return monitor.Event{Time: now, Action: s.uid, Kind: kindRequest, Logged: s, Request: s}
}

// ending makes the event of an outcome.
func (s *subject) ending(now int64, outcome Outcome) monitor.Event {
	event := monitor.Event{Time: now, Action: s.uid, Kind: kindResponse}
	switch outcome.Ending {
	case vocabulary.Response:
		event.Logged = &answered{s, outcome.Output, document{text: outcome.Output.Structured}}
	case vocabulary.Error:
		event.Kind, event.Logged = kindError, s
	default:
		event.OrKind, event.Logged = kindError, inDoubt{s}
	}
	return event
}

// answered is an act that happened.
type answered struct {
	*subject
	output     vocabulary.Output
	structured document
}

func (a *answered) Field(path *monitor.Path) monitor.Value {
	if !isOutput(path) {
		return a.subject.Field(path)
	}
	switch name := path.Parts[1]; {
	case name == "reply":
		return monitor.String(a.output.Reply)
	case name == "structured":
		return a.structured.field(path.Parts[2:])
	case a.plan != nil:
		if field := vocabulary.Find(a.plan.output, name); field != nil {
			return monitorValue(field, field.Read(a.act, &a.output))
		}
	}
	return monitor.Value{}
}

// inDoubt is an act whose outcome is not known.
type inDoubt struct{ *subject }

func (d inDoubt) Field(path *monitor.Path) monitor.Value {
	if isOutput(path) {
		return monitor.Unknown()
	}
	return d.subject.Field(path)
}

func isOutput(path *monitor.Path) bool { return path.Parts[0] == "output" && len(path.Parts) > 1 }

// Field gives a logged field, or a part of the request.
func (s *subject) Field(path *monitor.Path) monitor.Value {
	parts := path.Parts
	if parts[0] == "context" {
		parts = parts[1:]
	}
	switch root := parts[0]; {
	case root == "input" && len(parts) > 1:
		return s.inputField(parts[1:])
	case root == "requestId" && s.id == "":
		return monitor.Unknown()
	case root == "requestId":
		return monitor.String(s.id)
	case root == "principal" || root == "callerPrincipal":
		return entityField(thePrincipal, parts[1:])
	case root == "resource" || root == "callerResource":
		return entityField(theResource, parts[1:])
	}
	return monitor.Value{}
}

func entityField(uid types.EntityUID, path []string) monitor.Value {
	switch strings.Join(path, ".") {
	case "":
		return monitor.Entity(uid)
	case "id":
		return monitor.String(string(uid.ID))
	case "type":
		return monitor.String(string(uid.Type))
	}
	return monitor.Value{}
}

func (s *subject) inputField(path []string) monitor.Value {
	if s.plan != nil {
		if field := vocabulary.Find(s.plan.input, path[0]); field != nil {
			return monitorValue(field, field.Read(s.act, nil))
		}
		if path[0] == "caller" && s.plan.lendsCaller() {
			return monitor.String(s.act.Caller)
		}
	}
	return s.arguments.field(path)
}

func monitorValue(field *vocabulary.Field, value vocabulary.Value) monitor.Value {
	switch {
	case !value.Present:
		return monitor.Value{}
	case field.Type == vocabulary.String:
		return monitor.String(value.Text)
	case field.Type == vocabulary.Strings:
		var quoted []string
		for _, text := range slices.Sorted(slices.Values(value.Texts)) {
			quoted = append(quoted, strconv.Quote(text))
		}
		return monitor.Opaque("[" + strings.Join(quoted, ",") + "]")
	}
	return monitor.FromCedar(cedarValue(field, value))
}

func cedarValue(field *vocabulary.Field, value vocabulary.Value) types.Value {
	switch field.Type {
	case vocabulary.Long:
		return types.Long(value.Number)
	case vocabulary.Bool:
		return types.Boolean(value.Number != 0)
	case vocabulary.Enum:
		return types.NewEntityUID(types.EntityType(boxNamespace+"::"+field.Enum), types.String(value.Text))
	case vocabulary.Strings:
		var items []types.Value
		for _, text := range value.Texts {
			items = append(items, types.String(text))
		}
		return types.NewSet(items...)
	}
	return types.String(value.Text)
}

// cedarRequests returns the request for Cedar, with only the fields that rules read: one request, or one
// for each way to round its fractions.
func (s *subject) cedarRequests() ([]cedar.Request, error) {
	if s.requests != nil {
		return s.requests, nil
	}
	var requests []cedar.Request
	for roundUp, ways := 0, 1; roundUp < ways; roundUp++ {
		c := &converter{roundUp: roundUp}
		input, err := s.input(c)
		if err != nil {
			return nil, err
		}
		context := types.NewRecord(types.RecordMap{"input": types.NewRecord(input)})
		requests = append(requests, cedar.Request{Principal: thePrincipal, Action: s.uid, Resource: theResource, Context: context})
		ways = 1 << c.fractions
	}
	s.requests = requests
	return requests, nil
}

func (s *subject) input(c *converter) (types.RecordMap, error) {
	input, read := types.RecordMap{}, s.plan.reads.member("input")
	for i := range s.plan.input {
		if field := &s.plan.input[i]; read.member(field.Name) != nil {
			if value := field.Read(s.act, nil); value.Present {
				input[types.String(field.Name)] = cedarValue(field, value)
			}
		}
	}
	if read == nil || s.plan.arguments == nil {
		return input, nil
	}
	if s.plan.lendsCaller() && read.members["caller"] != nil {
		input["caller"] = types.String(s.act.Caller)
	}
	root, err := s.arguments.root()
	object, ok := root.(map[string]any)
	if err != nil || !ok {
		return nil, errors.New("the arguments are not a JSON object")
	}
	return input, c.members(input, object, s.plan.arguments, read, "input")
}

// evaluate gives a rule to Cedar. It is in doubt if rounding the request's fractions could change it.
func (s *subject) evaluate(evaluator *dogwood.Evaluator, rule *rule) (truth monitor.Truth, err error) {
	requests, err := s.cedarRequests()
	for i, request := range requests {
		next, err := evaluator.Eval(rule.Rule, request)
		if err != nil {
			return monitor.No, err
		}
		if i > 0 && next != truth {
			next = monitor.Maybe
		}
		truth = next
	}
	return truth, err
}
