package replay

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

// record is a value of a trace. The others are nil for null, []any, and Cedar's own scalars.
type record map[string]any

type entity struct {
	attributes record
	parents    []types.EntityUID
}

// event is one line of a trace.
type event struct {
	time     int64
	scope    record
	entities map[types.EntityUID]entity
	context  record
	action   types.EntityUID
	kind     string
	logged   record
}

// reader reads one line. A trace's values may be any text, so it has no tokens.
type reader struct {
	file     *syntax.File
	at, end  int
	depth    int
	patterns *patterns
}

type patterns struct{ name, key, uid, text, bare, call *regexp.Regexp }

func readTrace(file *syntax.File) (events []*event) {
	const text = `"(?:[^"\\]|\\.)*"`
	r := &reader{file: file, patterns: &patterns{
		name: regexp.MustCompile(`^[A-Za-z_]\w*`),
		key:  regexp.MustCompile(`^[^\s:,()\[\]{}"]+`),
		uid:  regexp.MustCompile(`^((?:[A-Za-z_]\w*::)+)(` + text + `)`),
		text: regexp.MustCompile(`^` + text),
		bare: regexp.MustCompile(`^(?:[^,()\[\]{}"]|\([^()]*\))+`),
		call: regexp.MustCompile(`^(decimal|datetime|duration|ip)\("([^"]*)"\)$`),
	}}
	for line := range strings.Lines(file.Text) {
		r.at, r.end = r.end, r.end+len(line)
		if r.rest() != "" {
			events = append(events, r.event())
		}
	}
	return events
}

func (r *reader) rest() string {
	rest := strings.TrimLeft(r.file.Text[r.at:r.end], " \t")
	r.at = r.end - len(rest)
	return strings.TrimSuffix(rest, "\n")
}

func (r *reader) pos() syntax.Pos { return syntax.Pos{File: r.file, Offset: r.at} }

func (r *reader) take(text string) bool {
	found := strings.HasPrefix(r.rest(), text)
	if found {
		r.at += len(text)
	}
	return found
}

func (r *reader) require(text string) {
	if !r.take(text) {
		syntax.Fail(r.pos(), "expected `%s`", text)
	}
}

func (r *reader) match(pattern *regexp.Regexp, what string) []string {
	found := pattern.FindStringSubmatch(r.rest())
	if found == nil {
		syntax.Fail(r.pos(), "expected %s", what)
	}
	r.at += len(found[0])
	return found
}

func (r *reader) event() *event {
	r.require("@")
	stamp, _, _ := strings.Cut(strings.ReplaceAll(r.rest(), "\t", " "), " ")
	time, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		syntax.Fail(r.pos(), "expected a time in whole seconds")
	}
	r.at += len(stamp)
	e := &event{time: time, entities: map[types.EntityUID]entity{}}
	for more := true; more; {
		switch {
		case r.take("scope("):
			e.scope = r.record(")")
		case r.take("entities("):
			r.list(")", func() { r.entity(e.entities) })
		case r.take("request_context("):
			e.context = r.record(")")
		default:
			more = false
		}
	}
	e.action = r.uid()
	r.require("::")
	e.kind = r.match(r.patterns.name, "an event kind")[0]
	r.require("(")
	if e.logged = r.record(")"); r.rest() != "" {
		syntax.Fail(r.pos(), "expected the end of the line")
	}
	return e
}

func (r *reader) list(closer string, item func()) {
	if r.depth++; r.depth > syntax.MaxDepth {
		syntax.Fail(r.pos(), "values nest more than %d deep", syntax.MaxDepth)
	}
	for !r.take(closer) {
		if item(); !r.take(",") {
			r.require(closer)
			break
		}
	}
	r.depth--
}

func (r *reader) entity(entities map[types.EntityUID]entity) {
	at, uid := r.pos(), r.uid()
	if _, seen := entities[uid]; seen {
		syntax.Fail(at, "the entity %s is given twice", uid)
	}
	r.require(":")
	r.require("{")
	e := entity{attributes: r.record("}")}
	if r.take("in") {
		r.require("[")
		r.list("]", func() { e.parents = append(e.parents, r.uid()) })
	}
	entities[uid] = e
}

func (r *reader) unquote(quoted string) string {
	return syntax.Token{Text: quoted, At: r.pos()}.Unquote()
}

func (r *reader) uid() types.EntityUID {
	found := r.match(r.patterns.uid, `an entity, such as App::Action::"read"`)
	return types.NewEntityUID(types.EntityType(strings.TrimSuffix(found[1], "::")), types.String(r.unquote(found[2])))
}

func (r *reader) record(closer string) record {
	fields := record{}
	r.list(closer, func() {
		var key string
		at := r.pos()
		if strings.HasPrefix(r.rest(), `"`) {
			key = r.unquote(r.match(r.patterns.text, "a string")[0])
		} else {
			key = r.match(r.patterns.key, "a field's name")[0]
		}
		if _, seen := fields[key]; seen {
			syntax.Fail(at, "the field `%s` is given twice", key)
		}
		r.require(":")
		fields[key] = r.value()
	})
	return fields
}

func (r *reader) value() any {
	switch {
	case r.take("{"):
		return r.record("}")
	case r.take("["):
		items := []any{}
		r.list("]", func() { items = append(items, r.value()) })
		return items
	case strings.HasPrefix(r.rest(), `"`):
		return types.String(r.unquote(r.match(r.patterns.text, "a closed string")[0]))
	case r.patterns.uid.MatchString(r.rest()):
		return r.uid()
	}
	return r.scalar(strings.TrimSpace(r.match(r.patterns.bare, "a value")[0]))
}

func (r *reader) scalar(text string) any {
	switch text {
	case "null":
		return nil
	case "true", "false":
		return types.Boolean(text == "true")
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return types.Long(n)
	}
	function, argument := "decimal", text
	if call := r.patterns.call.FindStringSubmatch(text); call != nil {
		function, argument = call[1], call[2]
	}
	var value types.Value
	var err error
	switch function {
	case "decimal":
		value, err = types.ParseDecimal(argument)
	case "datetime":
		value, err = types.ParseDatetime(argument)
	case "duration":
		value, err = types.ParseDuration(argument)
	case "ip":
		value, err = types.ParseIPAddr(argument)
	}
	if err != nil {
		return types.String(text)
	}
	return value
}

// toCedar gives Cedar, which has no null, an empty string for it, as Dogwood does.
func toCedar(value any) types.Value {
	switch value := value.(type) {
	case nil:
		return types.String("")
	case record:
		fields := types.RecordMap{}
		for key, field := range value {
			fields[types.String(key)] = toCedar(field)
		}
		return types.NewRecord(fields)
	case []any:
		var items []types.Value
		for _, item := range value {
			items = append(items, toCedar(item))
		}
		return types.NewSet(items...)
	}
	return value.(types.Value)
}

func toMonitor(value any) monitor.Value {
	var parts []string
	switch value := value.(type) {
	case nil:
		return monitor.Null()
	case record:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, strconv.Quote(key)+":"+toMonitor(value[key]).String())
		}
		return monitor.Opaque("{" + strings.Join(parts, ",") + "}")
	case []any:
		for _, item := range value {
			parts = append(parts, toMonitor(item).String())
		}
		return monitor.Opaque("[" + strings.Join(parts, ",") + "]")
	}
	return monitor.FromCedar(value.(types.Value))
}
