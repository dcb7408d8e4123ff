// Package records turns the history's entries into OTLP JSON requests, laid out as Strands Box's are.
package records

import (
	"slices"
	"strconv"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

// A Signal is a kind of telemetry, as it ends the path of an OTLP endpoint.
type Signal string

// The signals.
const (
	Logs    Signal = "logs"
	Traces  Signal = "traces"
	Metrics Signal = "metrics"
)

const (
	// groupBytes is the size at which a request is full.
	groupBytes = 256 << 10
	// maxInFlight bounds the memory of permits whose outcome never comes.
	maxInFlight = 1 << 16
)

// Options say what a target receives.
type Options struct {
	Box string
	// Traceparent is the trace context of the run whose ID is Run. An earlier run's is not known.
	Run, Traceparent string
	Include          []string
	// Local is for a file. Each decision and control then has a line to itself, for people and grep.
	Local bool
}

// Renderer renders entries in order, and hands each request to emit, which must not keep it.
type Renderer struct {
	options Options
	emit    func(Signal, []byte)

	run      string
	resource attributes
	trace    trace // of the run
	inFlight map[string]permit

	decisions, decisionSpans, outcomes, controls, controlSpans group
	attributes                                                 attributes
	request                                                    []byte
}

type permit struct {
	act   *vocabulary.Act
	trace trace
}

// group gathers the records of one request.
type group struct {
	signal Signal
	scope  string
	items  []byte
}

// NewRenderer starts in the middle of a run.
func NewRenderer(options Options, run string, emit func(Signal, []byte)) *Renderer {
	r := &Renderer{
		options: options, emit: emit, inFlight: map[string]permit{},
		decisions: group{signal: Logs, scope: "strands-box.policy"}, decisionSpans: group{signal: Traces, scope: "strands-box.policy"},
		controls: group{signal: Logs, scope: "strands-box.control"}, controlSpans: group{signal: Traces, scope: "strands-box.control"},
		outcomes: group{signal: Logs, scope: "strands-box.outcome"},
	}
	r.beginRun(run)
	return r
}

// Run is the ID of the run that the last entry belongs to.
func (r *Renderer) Run() string { return r.run }

func (r *Renderer) beginRun(id string) {
	r.run, r.resource = id, nil
	r.resource.text("service.name", "strands-box")
	r.resource.text("strands.box.name", r.options.Box)
	r.resource.text("strands.box.source", "box")
	r.resource.text("strands.box.run.id", id)
	var inherited bool
	if r.trace, inherited = parseTraceparent(r.options.Traceparent); !inherited || id != r.options.Run {
		r.trace = trace{id: derivedID(id, 0, 16)}
	}
}

// Add renders an entry. Some of it may wait for Flush.
func (r *Renderer) Add(entry *bus.Entry) {
	r.attributes = r.attributes[:0]
	switch {
	case entry.Act != nil && entry.Verdict != nil:
		r.addDecision(entry)
	case entry.Kind == bus.KindOutcome && r.includes("permit"):
		r.addOutcome(entry)
	case entry.Control != nil:
		r.addControl(entry)
	}
}

func (r *Renderer) includes(word string) bool { return slices.Contains(r.options.Include, word) }

func (r *Renderer) addDecision(entry *bus.Entry) {
	word := history.Word(entry.Verdict)
	if !r.includes(word) {
		return
	}
	place, own := parseTraceparent(entry.Act.Traceparent)
	if !own {
		place = r.trace
	}
	place.span = derivedID(r.run, entry.Seq, 8)
	if entry.Verdict.Permit && len(r.inFlight) < maxInFlight {
		r.inFlight[entry.ID] = permit{entry.Act, place}
	}
	r.attributes.decision(entry)
	r.attributes.text("strands.box.trace.parent_span_id", place.parent)
	r.log(&r.decisions, entry, place, "strands.box.policy.decision", word)
	action, _ := actionOf(entry.Act)
	r.span(&r.decisionSpans, entry, place, "policy "+action)
	if r.options.Local {
		r.send(&r.decisions)
	}
}

func (r *Renderer) addOutcome(entry *bus.Entry) {
	decided, known := r.inFlight[entry.ID]
	if !known {
		decided.trace = r.trace
	}
	delete(r.inFlight, entry.ID)
	r.attributes.outcome(entry, decided.act)
	r.log(&r.outcomes, entry, decided.trace, "strands.box.outcome", string(entry.Ending))
}

func (r *Renderer) addControl(entry *bus.Entry) {
	r.Flush()
	control := entry.Control
	if control.Operation == bus.BoxStarted && control.Run != nil {
		r.beginRun(control.Run.ID)
	}
	if !r.includes("trace") {
		return
	}
	place := r.trace
	place.span = derivedID(r.run, entry.Seq, 8)
	r.attributes.control(control, r.options.Local)
	r.log(&r.controls, entry, place, "strands.box.control.operation", "control")
	// The span repeats all but the files' texts.
	r.attributes = r.attributes[:0]
	r.attributes.control(control, false)
	r.span(&r.controlSpans, entry, place, "control "+control.Operation)
	r.Flush()
}

func (r *Renderer) log(g *group, entry *bus.Entry, place trace, event, severity string) {
	const info, warn = "9", "13"
	level := info
	if severity == "deny" {
		level = warn
	}
	r.attributes.number("strands.box.entry", int64(entry.Seq))
	at := strconv.FormatInt(entry.Date().UnixNano(), 10)
	r.item(g, `{"timeUnixNano":"`, at, `","observedTimeUnixNano":"`, at, `","severityNumber":`, level,
		`,"severityText":`, string(quote(nil, severity)), `,"eventName":"`, event, `","traceId":"`, place.id, `","spanId":"`, place.span)
}

func (r *Renderer) span(g *group, entry *bus.Entry, place trace, name string) {
	const internal = "1"
	at := strconv.FormatInt(entry.Date().UnixNano(), 10)
	r.item(g, `{"name":`, string(quote(nil, cut(name))), `,"kind":`, internal, `,"startTimeUnixNano":"`, at, `","endTimeUnixNano":"`, at,
		`","traceId":"`, place.id, `","spanId":"`, place.span, `","parentSpanId":"`, place.parent)
}

// item adds a record to a group: the fields, the last of which is an unclosed string, and the attributes.
func (r *Renderer) item(g *group, fields ...string) {
	g.items = appendAll(g.items, fields...)
	g.items = append(append(append(g.items, `","attributes":[`...), r.attributes...), "]},"...)
	if len(g.items) > groupBytes {
		r.send(g)
	}
}

// Flush emits all that has been added.
func (r *Renderer) Flush() {
	for _, g := range []*group{&r.decisions, &r.decisionSpans, &r.outcomes, &r.controls, &r.controlSpans} {
		r.send(g)
	}
}

func (r *Renderer) send(g *group) {
	if len(g.items) == 0 {
		return
	}
	kind, list := "Logs", "logRecords"
	if g.signal == Traces {
		kind, list = "Spans", "spans"
	}
	r.request = append(appendAll(r.request[:0], `{"resource`, kind, `":[{"resource":{"attributes":[`), r.resource...)
	r.request = appendAll(r.request, `]},"scope`, kind, `":[{"scope":{"name":"`, g.scope, `"},"`, list, `":[`)
	r.request = append(append(r.request, g.items[:len(g.items)-1]...), "]}]}]}"...)
	g.items = g.items[:0]
	r.emit(g.signal, r.request)
}

func appendAll(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(dst, text...)
	}
	return dst
}
