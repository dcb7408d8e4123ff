// Package replay runs a policy over a trace, in the formats of Dogwood's conformance corpus.
package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

// Case is a policy and what it is loaded with. Only Policy is required.
type Case struct {
	Policy *syntax.File
	Macros syntax.Macros
	Schema *syntax.File // Cedar's schema of the actions
	Events *syntax.File
	// Validate checks the policy against the schemas. It needs Schema.
	Validate bool
}

// Run returns a line for each decision in the trace. Its error is the policy's refusal, or a fault in
// one of the files.
func Run(c Case, trace *syntax.File) (output string, err error) {
	defer syntax.Catch(&err)
	r := &replayer{states: map[string]*monitor.State{}}
	sources, err := r.load(c)
	if err != nil {
		return "", err
	}
	events := readTrace(trace)
	ordered := true
	for i := 1; i < len(events); i++ {
		ordered = ordered && events[i-1].time <= events[i].time
	}
	r.program = monitor.NewProgram(monitor.Options{TicksPerSecond: 1, Unordered: !ordered}, monitor.Paths{})
	for _, source := range sources {
		rule, err := dogwood.Compile(source, r.program)
		if err != nil {
			return "", err
		}
		r.rules = append(r.rules, rule)
	}
	r.program.Finish()
	var out strings.Builder
	for i, e := range events {
		if allowed, decided := r.step(e); decided {
			fmt.Fprintf(&out, "@%d (time point %d): %t\n", e.time, i, allowed)
		}
	}
	return out.String(), nil
}

type replayer struct {
	schema    dogwood.Schema
	validator *validate.Validator // of the trace's entities; nil if nothing is validated
	keys      []dogwood.Pin
	program   *monitor.Program
	rules     []*dogwood.Rule
	states    map[string]*monitor.State // one for each value of the keys
}

func (r *replayer) load(c Case) (rules []*syntax.Rule, err error) {
	if c.Events == nil {
		c.Events = syntax.NewFile("default event schema", dogwood.DefaultEvents)
	}
	if r.schema.Events, err = dogwood.ParseEvents(c.Events); err != nil {
		return nil, err
	}
	r.keys, r.schema.Actions = r.schema.Events.Keys(), &resolved.Schema{}
	if c.Schema != nil {
		var parsed schema.Schema
		parsed.SetFilename(c.Schema.Name)
		if err := parsed.UnmarshalCedar([]byte(c.Schema.Text)); err != nil {
			return nil, err
		}
		if r.schema.Actions, err = parsed.Resolve(); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Schema.Name, err)
		}
	}
	if c.Validate {
		r.validator = validate.New(r.schema.Actions)
	}
	if rules, err = dogwood.Parse(c.Policy, c.Macros); err != nil {
		return nil, err
	}
	for _, rule := range rules {
		if c.Validate {
			if err := r.schema.Check(rule); err != nil {
				return nil, err
			}
		}
		r.schema.Events.Pin(rule)
	}
	return rules, nil
}

func (r *replayer) step(e *event) (allowed, decided bool) {
	var loggedKey, requestKey []string
	for _, pin := range r.keys {
		loggedKey = append(loggedKey, e.logged.Field(&monitor.Path{Parts: pin.Field}).String())
		requestKey = append(requestKey, e.Field(&monitor.Path{Parts: pin.Request}).String())
	}
	key := strings.Join(loggedKey, ",")
	if r.states[key] == nil {
		r.states[key] = r.program.NewState()
	}
	state := r.states[key]
	state.Stage(monitor.Event{Time: e.time, Action: e.action, Kind: e.kind, Logged: e.logged, Request: e})
	defer state.Commit()
	if kind := r.schema.Events.Kinds[e.kind]; kind == nil || !kind.Decision {
		return false, false
	}
	if !slices.Equal(loggedKey, requestKey) {
		// The request is not in its own history, so it is decided after that history's last event.
		if state = r.states[strings.Join(requestKey, ",")]; state == nil {
			state = r.program.NewState()
		}
		state.Stage(monitor.Event{Time: e.time, Logged: record{}, Request: e})
		defer state.Discard()
	}
	return r.decide(e, state), true
}

// decide is Cedar's own: a rule that fails to evaluate is skipped.
func (r *replayer) decide(e *event, state *monitor.State) (allowed bool) {
	principal, hasPrincipal := e.scope["principal"].(types.EntityUID)
	resource, hasResource := e.scope["resource"].(types.EntityUID)
	if !hasPrincipal || !hasResource {
		return false
	}
	entities := types.EntityMap{principal: {UID: principal}, resource: {UID: resource}}
	for uid, action := range r.schema.Actions.Actions {
		entities[uid] = action.Entity
	}
	for uid, given := range e.entities {
		attributes := maps.Clone(given.attributes)
		maps.DeleteFunc(attributes, func(_ string, value any) bool { return value == nil })
		entities[uid] = types.Entity{UID: uid, Attributes: toCedar(attributes).(types.Record), Parents: types.NewEntityUIDSet(given.parents...)}
		if r.validator != nil && r.validator.Entity(entities[uid]) != nil {
			return false
		}
	}
	evaluator := dogwood.Evaluator{Entities: entities, Holds: func(b *monitor.Block) monitor.Truth {
		truth, _ := state.Holds(b)
		return truth
	}}
	request := cedar.Request{Principal: principal, Action: e.action, Resource: resource, Context: toCedar(e.context).(types.Record)}
	for _, rule := range r.rules {
		if truth, err := evaluator.Eval(rule, request); err == nil && truth == monitor.Yes {
			if rule.Forbids() {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

// Field gives a logged field.
func (r record) Field(path *monitor.Path) monitor.Value { return follow(r, path.Parts, nil) }

// Field gives a part of the request.
func (e *event) Field(path *monitor.Path) monitor.Value {
	if path.Parts[0] == "context" {
		return follow(e.context, path.Parts[1:], nil)
	}
	return follow(e.scope, path.Parts, e.entities)
}

func follow(value any, path []string, entities map[types.EntityUID]entity) monitor.Value {
	for _, name := range path {
		fields, _ := value.(record)
		if uid, ok := value.(types.EntityUID); ok && entities != nil {
			if fields = (record{"id": uid.ID, "type": types.String(uid.Type)}); entities[uid].attributes[name] != nil {
				fields = entities[uid].attributes
			}
		}
		var ok bool
		if value, ok = fields[name]; !ok {
			return monitor.Value{}
		}
	}
	return toMonitor(value)
}
