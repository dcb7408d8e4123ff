package records

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"pgregory.net/rapid"

	"boxwood/bus"
	"boxwood/services/history/historytest"
	"boxwood/services/vocabulary"
)

var everything = Options{Box: "demo", Include: []string{"deny", "permit", "trace"}, Local: true}

// render returns the records of the entries, as OpenTelemetry's parser reads them.
func render(t rapid.TB, options Options, entries ...bus.Entry) (logs []plog.LogRecord, spans []ptrace.Span) {
	r := NewRenderer(options, "run", func(signal Signal, request []byte) {
		if !utf8.Valid(request) || strings.Contains(string(request), "\n") {
			t.Fatalf("not one line of text: %q", request)
		}
		if signal == Traces {
			parsed, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(request)
			if err != nil {
				t.Fatal(err)
			}
			for _, span := range parsed.ResourceSpans().At(0).ScopeSpans().At(0).Spans().All() {
				spans = append(spans, span)
			}
			return
		}
		parsed, err := (&plog.JSONUnmarshaler{}).UnmarshalLogs(request)
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range parsed.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().All() {
			logs = append(logs, record)
		}
	})
	for i, entry := range entries {
		entry.Seq, entry.Time = uint64(i+1), 1e18
		r.Add(&entry)
	}
	r.Flush()
	return logs, spans
}

func TestADenialInBoxsLayout(t *testing.T) {
	entry := historytest.Read("~/project/.env", "no_env")
	entry.ID, entry.Verdict.Description = "shelld.x.1.0", "Not that."
	entry.Act.Traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00"
	logs, spans := render(t, everything, entry)
	want := map[string]any{
		"strands.box.policy.action": "fs:read", "strands.box.policy.resource": "~/project/.env", "strands.box.policy.verdict": "deny",
		"strands.box.policy.cause": "forbidden", "strands.box.policy.rule": "no_env", "strands.box.policy.category": "fs",
		"strands.box.policy.reason":      "policy denied this operation on '~/project/.env' [policy: no_env]: Not that.",
		"strands.box.policy.description": "Not that.", "strands.box.policy.principal": "agent:self",
		"strands.box.policy.determining.ids": []any{"no_env"}, "strands.box.policy.operation": "read_content",
		"strands.box.policy.caller": "agent", "file.path": "~/project/.env", "strands.box.request.id": "shelld.x.1.0",
		"strands.box.trace.parent_span_id": "b7ad6b7169203331", "strands.box.entry": int64(1),
	}
	log, span := logs[0], spans[0]
	if got := log.Attributes().AsRaw(); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(span.Attributes().AsRaw(), want) {
		t.Errorf("got %v", got)
	}
	if log.EventName() != "strands.box.policy.decision" || log.Timestamp() != 1e18 || log.SpanID() != span.SpanID() || log.TraceID() != span.TraceID() ||
		span.TraceID().String() != "0af7651916cd43dd8448eb211c80319c" || span.ParentSpanID().String() != "b7ad6b7169203331" {
		t.Errorf("event %s in trace %s under %s", log.EventName(), span.TraceID(), span.ParentSpanID())
	}
}

func TestArgumentsFromAnExpansionAreRedacted(t *testing.T) {
	in := vocabulary.Input{
		Program: "curl", Args: []string{"literal", "hunter2", "-s", "-phunter2", "--verbose", "--token=hunter2", "--Hunter2", "a=b"},
		Expanded: []int{1, 2, 3, 4, 5, 6, 7},
	}
	if got := strings.Join(arguments(&in), " "); got != "curl literal <redacted> -s <redacted> --verbose --token=<redacted> <redacted> <redacted>" {
		t.Error(got)
	}
	if in.Args = make([]string, maxArguments); len(arguments(&in)) != maxArguments {
		t.Error("too many arguments")
	}
}

func TestAnyTextStaysOneValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.Just(`"},{"key":"x`), rapid.Just(strings.Repeat("é", maxValue/2))).Draw(t, "text")
		path := text + rapid.SampledFrom([]string{"", "x"}).Draw(t, "one more")
		entry := historytest.Read(path, text)
		entry.Act.Traceparent = text
		logs, _ := render(t, everything, entry)
		got, _ := logs[0].Attributes().AsRaw()["file.path"].(string)
		if len(got) > maxValue || got != path && (len(path) <= maxValue || !strings.HasSuffix(got, "é"+truncated) && !strings.HasSuffix(got, truncated)) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestAMalformedTraceparentIsIgnored(t *testing.T) {
	const trace, span = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	for header, valid := range map[string]bool{
		"00-" + trace + "-" + span + "-01": true, "01-" + trace + "-" + span + "-01-more": true,
		"00-" + trace + "-" + span + "-01-more": false, "ff-" + trace + "-" + span + "-01": false,
		"00-" + strings.Repeat("0", 32) + "-" + span + "-01": false, "00-" + trace + `-b7ad6b"169203331-01`: false,
		"00-" + strings.ToUpper(trace) + "-" + span + "-01": false, "00-" + trace + "-" + span: false,
	} {
		if _, ok := parseTraceparent(header); ok != valid {
			t.Errorf("%s: %v", header, ok)
		}
	}
}

func TestIncludeAndWhatLeavesTheMachine(t *testing.T) {
	start, permit := historytest.Start("run"), historytest.Read("a", "")
	start.Control.Run.Config, permit.ID = bus.Source{Name: "box.toml", Text: "private"}, "id"
	entries := []bus.Entry{start, permit, {Kind: bus.KindOutcome, ID: "id", Ending: vocabulary.Unknown}, historytest.Read("b", "no")}
	for word, want := range map[string]string{"deny": "deny", "permit": "permit unknown", "trace": "control"} {
		logs, _ := render(t, Options{Include: []string{word}}, entries...)
		var got []string
		for _, log := range logs {
			got = append(got, log.SeverityText())
			if _, has := log.Attributes().Get("strands.box.config.text"); has {
				t.Error("a collector got the config")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("include %s: %v", word, got)
		}
	}
	if logs, _ := render(t, everything, start); logs[0].Attributes().AsRaw()["strands.box.config.text"] != "private" {
		t.Error("a file did not get the config")
	}
}
