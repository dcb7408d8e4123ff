package bus

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"boxwood/services/vocabulary"
)

// A line writes the messages of a decision's path without reflection, which
// would take a third of a decision's time. A test holds it to the library's bytes.
type line struct {
	text []byte
	err  error
}

// AppendEntry appends what Marshal gives for an entry.
func AppendEntry(text []byte, e *Entry) ([]byte, error) {
	l := line{text: strconv.AppendUint(append(text, `{"seq":`...), e.Seq, 10)}
	l.text = strconv.AppendInt(append(l.text, `,"time":`...), e.Time, 10)
	l.number("wall", e.Wall)
	l.required("kind", string(e.Kind))
	l.optional("id", e.ID)
	if e.Act != nil {
		l.name("act")
		l.act(e.Act)
	}
	if e.Verdict != nil {
		l.name("verdict")
		l.verdict(e.Verdict)
	}
	l.optional("ending", string(e.Ending))
	l.output(&e.Output)
	if e.Control != nil {
		l.other("control", e.Control)
	}
	return append(l.text, '}'), l.err
}

func (l *line) ask(ask *Ask) {
	l.text = append(l.text, `{"acts":`...)
	list(l, ask.Acts, l.act)
	l.flag("all", ask.All)
	l.number("holds", int64(ask.Holds))
	if len(ask.Repeats) > 0 {
		l.name("repeats")
		list(l, ask.Repeats, func(repeat *vocabulary.Repeat) { l.quote((*string)(repeat)) })
	}
	l.add('}')
}

func (l *line) act(act *vocabulary.Act) {
	l.add('{')
	l.required("action", act.Action)
	l.required("caller", act.Caller)
	l.name("input")
	l.input(&act.Input)
	l.optional("floor", act.Floor)
	l.optional("floor_why", act.FloorWhy)
	l.flag("scratch", act.Scratch)
	l.optional("traceparent", act.Traceparent)
	l.add('}')
}

func (l *line) input(in *vocabulary.Input) {
	l.add('{')
	l.optional("path", in.Path)
	l.optional("operation", in.Operation)
	l.flag("git_tracking", in.GitTracking)
	l.optional("host", in.Host)
	l.number("port", in.Port)
	l.optional("ip", in.IP)
	l.optional("method", in.Method)
	l.number("body_bytes", in.BodyBytes)
	l.flag("intercepted", in.Intercepted)
	l.optional("command", in.Command)
	l.optional("program", in.Program)
	l.optional("program_path", in.ProgramPath)
	l.strings("args", in.Args)
	if len(in.Expanded) > 0 {
		l.other("expanded", in.Expanded)
	}
	l.optional("cwd", in.Cwd)
	l.strings("credential_reads", in.CredentialReads)
	l.optional("server", in.Server)
	l.optional("tool", in.Tool)
	l.optional("prompt", in.Prompt)
	l.optional("uri", in.URI)
	if in.Fields != nil {
		l.other("fields", in.Fields)
	}
	l.add('}')
}

func (l *line) verdict(v *vocabulary.Verdict) {
	l.text = strconv.AppendBool(append(l.text, `{"permit":`...), v.Permit)
	l.required("cause", string(v.Cause))
	l.strings("rules", v.Rules)
	l.optional("description", v.Description)
	l.number("retry_after", v.RetryAfter)
	l.flag("watched", v.Watched)
	l.flag("observed", v.Observed)
	l.optional("answered_by", v.AnsweredBy)
	l.add('}')
}

func (l *line) outcome(o *Outcome) {
	l.add('{')
	l.required("id", o.ID)
	l.required("ending", string(o.Ending))
	l.output(&o.Output)
	l.add('}')
}

func (l *line) output(out *vocabulary.Output) {
	if out.Result == "" && out.Status == 0 && out.Reply == "" && out.Structured == nil {
		return
	}
	l.name("output")
	l.add('{')
	l.optional("result", out.Result)
	l.number("status", out.Status)
	l.optional("reply", out.Reply)
	if out.Structured != nil {
		l.other("structured", out.Structured)
	}
	l.add('}')
}

func (l *line) add(c byte) { l.text = append(l.text, c) }

func (l *line) name(name string) {
	if l.text[len(l.text)-1] != '{' {
		l.add(',')
	}
	l.text = append(append(append(l.text, '"'), name...), '"', ':')
}

func (l *line) quote(text *string) {
	l.text, _ = jsontext.AppendQuote(l.text, *text) // what is not UTF-8 is replaced, as Marshal does
}

func (l *line) required(name, text string) {
	l.name(name)
	l.quote(&text)
}

func (l *line) optional(name, text string) {
	if text != "" {
		l.required(name, text)
	}
}

func (l *line) number(name string, n int64) {
	if n != 0 {
		l.name(name)
		l.text = strconv.AppendInt(l.text, n, 10)
	}
}

func (l *line) flag(name string, set bool) {
	if set {
		l.name(name)
		l.text = append(l.text, "true"...)
	}
}

func (l *line) strings(name string, texts []string) {
	if len(texts) > 0 {
		l.name(name)
		list(l, texts, l.quote)
	}
}

func (l *line) other(name string, value any) {
	l.name(name)
	text, err := Marshal(value)
	if l.text = append(l.text, text...); err != nil {
		l.err = err
	}
}

func list[T any](l *line, items []T, write func(*T)) {
	l.add('[')
	for i := range items {
		if i > 0 {
			l.add(',')
		}
		write(&items[i])
	}
	l.add(']')
}
