package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"boxwood/bus"
	"boxwood/launcher/internal/trail"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
	"boxwood/services/vocabulary"
)

func TestTheTimelineCountsEveryDecisionInItsBucket(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var timeline Timeline
		start := time.Unix(1e9, 0)
		offsets := append([]int64{0}, rapid.SliceOf(rapid.Int64Range(-1e9, 1e17)).Draw(t, "offsets")...)
		for _, offset := range offsets {
			timeline.add(start.Add(time.Duration(offset)), true)
		}
		want := make([]Bucket, len(timeline.Buckets))
		for _, offset := range offsets {
			want[max(offset, 0)/int64(timeline.Width)].Permitted++
		}
		if len(want) > maxBuckets || fmt.Sprint(want) != fmt.Sprint(timeline.Buckets) {
			t.Fatalf("got %v, want %v", timeline.Buckets, want)
		}
	})
}

func TestAFloodHidesNoRefusalAndIsOwnedUpTo(t *testing.T) {
	w := historytest.Open(t, history.In(t.TempDir()), history.Options{})
	w.Fill(60_000)
	w.Add(historytest.Read("~/the-last-refusal", "late"))
	w.Finish()
	r, err := Build(w.Dir(), "test", history.Range{})
	if err != nil {
		t.Fatal(err)
	}
	read := newTable("", "", "", &r.Read)
	if len(read.Rows) != maxRows || read.Omitted != 60_001-maxRows || read.Rows[600].Key != "~/the-last-refusal" || len(r.Read.Sorted()) > 11_000 {
		t.Errorf("%d rows, %d omitted", len(read.Rows), read.Omitted)
	}
	var page strings.Builder
	if err := r.Write(&page); err != nil || !strings.Contains(page.String(), "Not shown here: 101 more records") || len(r.Events) != maxEvents {
		t.Errorf("%v, with %d events", err, len(r.Events))
	}
}

func TestARequestThatIsDecidedInStepsCountsOnce(t *testing.T) {
	var r Report
	steps := func(in vocabulary.Input, permit bool, actions ...string) {
		for i, action := range actions {
			verdict := &vocabulary.Verdict{Permit: permit || i < len(actions)-1}
			r.addDecision(&bus.Entry{Act: &vocabulary.Act{Action: action, Input: in}, Verdict: verdict})
		}
	}
	for _, permit := range []bool{true, false} {
		steps(vocabulary.Input{Host: "a.test", Port: 443}, permit, vocabulary.NetConnect, vocabulary.NetConnect, vocabulary.HTTPRequest)
		steps(vocabulary.Input{Server: "s", Tool: "t"}, permit, vocabulary.MCPCall, vocabulary.MCPTool)
	}
	steps(vocabulary.Input{Host: "resolved.test", Port: 443}, true, vocabulary.NetConnect)
	steps(vocabulary.Input{Host: "refused.test", Port: 443}, false, vocabulary.NetConnect)
	var got []string
	for _, count := range append(r.Hosts.Sorted(), r.Tools.Sorted()...) {
		got = append(got, fmt.Sprint(count.Key, " ", count.Permitted, count.Refused))
	}
	if want := "[a.test:443 1 1 refused.test:443 0 1 resolved.test:443 0 0 s/t 1 1]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// Whatever text an act has, the page has the same elements, and a row is one line with no escape sequence.
func FuzzTheAgentsTextAddsNoMarkup(f *testing.F) {
	for _, seed := range []string{`</code><script>alert(1)</script>`, `"><img src=x>`, "\x1b]0;title\a\n\u202e", "<!--", strings.Repeat("é", 600)} {
		f.Add(seed)
	}
	render := func(t *testing.T, text string) (page, lines string) {
		var r Report
		for _, action := range []string{vocabulary.FsRead, vocabulary.FsWrite, vocabulary.HTTPRequest, vocabulary.ShellExec, vocabulary.MCPTool} {
			entry := &bus.Entry{
				Act: &vocabulary.Act{Action: action, Caller: text, Input: vocabulary.Input{
					Path: text, Host: text, Method: text, Command: text, Program: text, Server: text, Tool: text, Fields: []byte(text),
				}},
				Verdict: &vocabulary.Verdict{Cause: vocabulary.Forbidden, Rules: []string{text}, Description: text},
			}
			r.addDecision(entry)
			lines += trail.Describe(entry).Line(false)
		}
		var out strings.Builder
		if err := r.Write(&out); err != nil {
			t.Fatal(err)
		}
		return out.String(), lines
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain, _ := render(t, "plain")
		page, lines := render(t, "plain"+text)
		if strings.Count(page, "<") != strings.Count(plain, "<") || strings.Count(page, `"`) != strings.Count(plain, `"`) ||
			strings.ContainsAny(page, "\x1b\u202e") || strings.ContainsAny(lines, "\x1b\a\r\n\u202e") {
			t.Errorf("%q changed the page's markup or the line %q", text, lines)
		}
	})
}

func TestThePageKeepsTheLatestPolicies(t *testing.T) {
	var r Report
	for i := range maxPolicies + 1 {
		policy := &bus.Policy{Sources: []bus.Source{{Text: fmt.Sprint(i)}}}
		for range 2 { // a run with the same policy adds none
			r.addControl(&bus.Entry{Control: &bus.Control{Operation: bus.PolicyInstalled, Policy: policy, Run: &bus.Run{}}})
		}
	}
	if len(r.Policies) != maxPolicies || r.Policies[0].Control.Policy.Sources[0].Text != "1" {
		t.Errorf("%d policies, from %+v", len(r.Policies), r.Policies[0].Control.Policy)
	}
}
