package policy

import (
	"maps"
	"slices"
	"sort"
	"time"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// Mode changes how Decide treats a request. Modes combine with |.
type Mode uint8

const (
	// Final never hangs: the permits in flight count as unknown outcomes.
	Final Mode = 1 << iota
	// Approved lifts the forbids marked @ask.
	Approved
	// Refused commits the request as a denial whatever the rules say. The verdict is the floor's if the
	// act names one (such an act is refused in every mode); otherwise the caller words it.
	Refused
)

// Status is what became of a request.
type Status uint8

const (
	// Decided means that the ::request event is in the history, and that a permit is in flight until Settle.
	Decided Status = iota
	// Hangs means that nothing changed: the verdict depends on permits in flight. Ask again after a Settle.
	Hangs
	// Ask means that nothing changed: only forbids marked @ask stand in the way.
	Ask
)

// Watch says which events of an act can change a later verdict.
type Watch struct{ Request, Outcome bool }

// Decision is the answer to a request. For Hangs and Ask, Verdict is the denial that would stand now.
type Decision struct {
	Status  Status
	Verdict vocabulary.Verdict
	Why     string // for Ask: the text of the @ask annotations
	Watch   Watch
}

// Outcome is the end of a permitted act.
type Outcome struct {
	Ending vocabulary.Ending
	Output vocabulary.Output // for Response
}

// Engine holds the temporal state of one box. It is for one goroutine. Stamps are nanoseconds and never
// go back, counting those of Decide calls that changed nothing. It keeps the acts that it is given.
type Engine struct {
	rules     *Rules
	state     *monitor.State
	flights   map[string]*subject
	evaluator dogwood.Evaluator
	pending   bool // the rule in hand has met a doubt that a permit in flight could settle
	// What one decision works in.
	subject subject
	scratch []int
	found   findings

	damage error
}

// NewEngine starts with an empty history.
func (r *Rules) NewEngine() *Engine { return r.newEngine(r.program.NewState()) }

func (r *Rules) newEngine(state *monitor.State) *Engine {
	e := &Engine{rules: r, state: state, flights: map[string]*subject{}}
	e.evaluator.Holds = e.holds
	return e
}

// Watches answers for one act. A Decision carries the same answer.
func (r *Rules) Watches(act *vocabulary.Act) Watch { return r.watches(r.subject("", act)) }

func (r *Rules) watches(s *subject) Watch {
	if !r.program.Remembers(s.uid) {
		return Watch{}
	}
	return Watch{Request: r.program.Watches(s.request(0)), Outcome: r.program.Watches(s.ending(0, Outcome{}))}
}

// Decide answers a request. The id names it until it is settled.
func (e *Engine) Decide(now int64, id string, act *vocabulary.Act, mode Mode) (d Decision) {
	s := e.rules.describe(&e.subject, id, act)
	if err := e.stage(s.request(now)); err != nil {
		return Decision{Verdict: vocabulary.Fault(err)}
	}
	var horizon int64
	if err := attempt(func() {
		d, horizon = e.judge(s, mode)
		d.Watch = e.rules.watches(s)
	}); err != nil {
		d, horizon = Decision{Verdict: vocabulary.Fault(err), Watch: Watch{Request: true}}, 0
	}
	if d.Status != Decided {
		e.state.Discard()
		return d
	}
	e.must(e.state.Commit)
	if d.Verdict.Permit && d.Watch.Outcome {
		d.Verdict.Watched = true
		e.must(func() { e.launch(s) })
	} else if !d.Verdict.Permit && horizon > 0 {
		_ = attempt(func() { d.Verdict.RetryAfter = e.retryAfter(now, s, horizon) }) // the denial stands without it
	}
	if d.Verdict.Permit && e.damage != nil {
		d.Verdict = vocabulary.Fault(e.damage)
	}
	return d
}

// stage leaves nothing staged if it fails.
func (e *Engine) stage(event monitor.Event) error {
	err := attempt(func() { e.state.Stage(event) })
	if err != nil {
		e.state.Discard()
	}
	return err
}

// Probe gives the verdict that an act would get with a person's approval, and changes nothing.
func (e *Engine) Probe(now int64, act *vocabulary.Act) vocabulary.Verdict {
	return e.probe(now, e.rules.subject("", act))
}

func (e *Engine) probe(now int64, s *subject) vocabulary.Verdict {
	defer e.state.Discard()
	e.state.Probe(s.request(now))
	d, _ := e.judge(s, Final|Approved)
	return d.Verdict
}

// retryAfter finds how many seconds from now the same request would be permitted if nothing else
// happened, or 0 if it never would.
func (e *Engine) retryAfter(now int64, s *subject, horizon int64) int64 {
	const second, century = int64(time.Second), int64(100 * 365 * 24 * time.Hour)
	permitted := func(seconds int) bool { return e.probe(now+int64(seconds)*second, s).Permit }
	latest := int(min(horizon, century)/second) + 1
	if !permitted(latest) {
		return 0
	}
	return int64(1 + sort.Search(latest-1, func(i int) bool { return permitted(i + 1) }))
}

func (e *Engine) launch(s *subject) {
	kept := *s
	kept.requests, e.flights[s.id] = nil, &kept
	e.state.Hold(s.id, kept.ending(0, Outcome{}))
}

// Apply adds a stored request without deciding it.
func (e *Engine) Apply(now int64, id string, act *vocabulary.Act, permitted bool) {
	s := e.rules.describe(&e.subject, id, act)
	if !permitted {
		if e.stage(s.request(now)) == nil {
			e.must(e.state.Commit)
		}
		return
	}
	e.must(func() {
		e.state.Stage(s.request(now))
		if e.state.Commit(); e.rules.watches(s).Outcome {
			e.launch(s)
		}
	})
}

// Settle ends a permit. It ignores an id that is not in flight, or whose outcome no rule reads.
func (e *Engine) Settle(now int64, id string, outcome Outcome) {
	s := e.flights[id]
	if s == nil {
		return
	}
	delete(e.flights, id)
	e.must(func() {
		if e.state.Release(id); e.stage(s.ending(now, outcome)) != nil {
			e.state.Stage(s.ending(now, Outcome{Ending: vocabulary.Unknown}))
		}
		e.state.Commit()
	})
}

// InFlight lists, sorted, the unsettled permits whose outcome a rule reads.
func (e *Engine) InFlight() []string { return slices.Sorted(maps.Keys(e.flights)) }

// Awaits reports whether an id is among InFlight.
func (e *Engine) Awaits(id string) bool { return e.flights[id] != nil }

// Flying is the length of InFlight.
func (e *Engine) Flying() int { return len(e.flights) }

// StartRun marks the start of a run, which empties the windows written "run".
func (e *Engine) StartRun(now int64) { e.state.StartRun(now) }
