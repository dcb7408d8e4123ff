package bench

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// engineRules are the kinds of rule on history.
var engineRules = []struct{ name, condition string }{
	{"count", `rate_limit(1000000000NUMBER, 1d, EVENT{ output.status: 200 })`},
	{"sum", `budget(1000000000000NUMBER, 1d, input.body_bytes, EVENT)`},
	{"since", `temporal { !EVENT{ output.status: 200 } since within 1d EVENT{ output.status: 500 } }`},
	{"keyed", `rate_limit(1000000000NUMBER, 1d, EVENT{ input.path: context.input.path })`},
}

// benchEngine is an engine that is fed requests and their responses.
type benchEngine struct {
	*policy.Engine
	rules *policy.Rules
	now   int64
	acts  []vocabulary.Act
}

// newBenchEngine loads some rules, and spreads its requests over as many hosts. Each rule has a host of its
// own or, if they are alike, all are for every host.
func newBenchEngine(b *testing.B, condition string, rules int, alike bool) *benchEngine {
	var text strings.Builder
	text.WriteString("permit (principal, action, resource);\n")
	for i := range rules {
		host := strconv.Quote("host" + strconv.Itoa(i))
		guard, pattern := "context.input.host == "+host, "input.host: "+host
		if alike {
			guard, pattern = "true", ""
		}
		fmt.Fprintf(&text, "forbid (principal, action == Box::Action::\"http:request\", resource) when { %s && %s };\n", guard,
			strings.NewReplacer("NUMBER", strconv.Itoa(i), "EVENT", `Box::Action::"http:request"::response{ `+pattern+` }`).Replace(condition))
	}
	loaded, err := policy.Load([]policy.Source{{Name: "bench.dw", Text: text.String()}}, policy.Options{})
	if err != nil {
		b.Fatal(err)
	}
	e := &benchEngine{Engine: loaded.NewEngine(), rules: loaded, now: time.Now().UnixNano()}
	for i := range 1000 {
		e.acts = append(e.acts, vocabulary.Act{Action: vocabulary.HTTPRequest, Caller: vocabulary.Agent, Input: vocabulary.Input{
			Host: "host" + strconv.Itoa(i%rules), Port: 443, Method: "POST", Path: "/" + strconv.Itoa(i%97), BodyBytes: 100,
		}})
	}
	return e
}

// feed makes n requests, each with its response, a step apart.
func (e *benchEngine) feed(b *testing.B, n int, step time.Duration) {
	for i := range n {
		e.now += int64(step)
		if !e.Decide(e.now, "id", &e.acts[i%len(e.acts)], 0).Verdict.Permit {
			b.Fatal("a request was refused")
		}
		e.Settle(e.now+1, "id", policy.Outcome{Ending: vocabulary.Response, Output: vocabulary.Output{Status: 200}})
	}
}

// fastestOf times each task in turn, several times over, and returns each one's least nanoseconds.
func fastestOf(tasks ...func()) []float64 {
	least := make([]float64, len(tasks))
	for round := range 10 {
		for i, task := range tasks {
			start := time.Now()
			task()
			if took := float64(time.Since(start)); round == 0 || took < least[i] {
				least[i] = took
			}
		}
	}
	return least
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkPolicyEngine times a decision with its outcome in the engine alone, where no bus or disk hides
// a cost that grows. The windows are full, so an event leaves for each that enters.
func BenchmarkPolicyEngine(b *testing.B) {
	const day, batch, million = 24 * time.Hour, 2000, 1_000_000
	for _, kind := range engineRules {
		b.Run(kind.name, func(b *testing.B) {
			small, large := newBenchEngine(b, kind.condition, 1, false), newBenchEngine(b, kind.condition, 1, false)
			empty := liveHeap()
			large.feed(b, million, day/million)
			b.ReportMetric((liveHeap()-empty)/million, "bytes/event")
			took := fastestOf(func() { small.feed(b, batch, day/100) }, func() { large.feed(b, batch, day/million) })
			b.ReportMetric(took[0]/batch, "ns/op")
			b.ReportMetric(took[1]/took[0], "x-1M-events/100")

			snapshot := large.Snapshot()
			b.ReportMetric(float64(len(snapshot))/million, "snapshot-bytes/event")
			b.ReportMetric(fastestOf(func() {
				var err error
				if large.Engine, err = large.rules.Restore(snapshot); err != nil {
					b.Fatal(err)
				}
				large.feed(b, 1, day/million)
			})[0]/1e6, "ms-restore-and-decide")

			for metric, alike := range map[string]bool{"x-1000-rules/10": false, "x-1000-alike-rules/10": true} {
				few, many := newBenchEngine(b, kind.condition, 10, alike), newBenchEngine(b, kind.condition, 1000, alike)
				took = fastestOf(func() { few.feed(b, batch, time.Second) }, func() { many.feed(b, batch, time.Second) })
				b.ReportMetric(took[1]/took[0], metric)
			}
		})
	}
}

// BenchmarkPolicyLoad times what a box's start spends on its rules.
func BenchmarkPolicyLoad(b *testing.B) {
	for _, rules := range []int{10, 1000} {
		b.Run(strconv.Itoa(rules), func(b *testing.B) {
			b.ReportMetric(fastestOf(func() { newBenchEngine(b, engineRules[0].condition, rules, false) })[0], "ns/op")
		})
	}
}
