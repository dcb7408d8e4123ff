// Package bench_test measures Boxwood beside its peers.
package bench_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/call"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// The test program stands in for two daemons.
func init() {
	switch os.Args[len(os.Args)-1] {
	case "timing-mediator":
		bus.Main(timingMediator)
	case "echoing-policyd":
		bus.Main(echoingPolicyd)
	default:
		return
	}
	os.Exit(0)
}

// echoingPolicyd permits at once and records nothing: a bare NATS round trip.
func echoingPolicyd(d *bus.Daemon, _ *json.RawMessage) error {
	messages, err := d.Listen(bus.Policyd.Hears()...)
	if err != nil {
		return err
	}
	permit, done := bus.Result([]vocabulary.Verdict{{Permit: true}}), bus.Result(nil)
	go func() {
		for raw := range messages {
			if message := bus.Open(raw); message.Verb == bus.VerbAsk {
				_ = d.Deliver(message.Inbox, permit)
			} else {
				_ = d.Deliver(message.Inbox, done)
			}
		}
	}()
	err = d.Ready()
	<-d.Done()
	return err
}

// A load is what the stand-in for the shell is asked to do.
type load struct {
	Fill     int    // writes to put in the window first
	Action   string // of the timed acts
	Singles  int
	Batched  int
	NoReport bool
}

type timing struct {
	Single    time.Duration // the median
	PerSecond float64       // in batches, outcomes included
}

func timingMediator(d *bus.Daemon, _ *json.RawMessage) error {
	var listener net.Listener
	for _, file := range d.Files {
		if found, err := net.FileListener(file); err == nil && found.Addr().Network() == "unix" {
			listener = found
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			call.Serve(&link.Conn{UnixConn: conn.(*net.UnixConn)}, func(ctx context.Context, c *call.Call) call.Exit {
				var l load
				err := json.Unmarshal([]byte(c.Argv[len(c.Argv)-1]), &l)
				if err == nil {
					err = json.NewEncoder(c.Files[1]).Encode(l.run(ctx, d.Mediator()))
				}
				if err != nil {
					return call.Exit{Status: 1, Error: err.Error()}
				}
				return call.Exit{}
			})
		}
	}()
	err := d.Ready()
	<-d.Done()
	return err
}

func shellAct(i int) vocabulary.Act {
	return vocabulary.Act{Action: vocabulary.ShellExec, Caller: vocabulary.Agent, Input: vocabulary.Input{
		Command: "make all", Program: "make", Args: []string{fmt.Sprint("target", i%1000)}, Cwd: "/project",
	}}
}

func (l load) act(i int) vocabulary.Act {
	if l.Action == vocabulary.ShellExec {
		return shellAct(i)
	}
	act := shellAct(i)
	act.Action, act.Input.ProgramPath = vocabulary.ShellSpawn, "/usr/bin/make"
	return act
}

func (l load) run(ctx context.Context, m *bus.Mediator) (result timing) {
	inBatches(ctx, m, l.Fill, shellAct)
	singles := make([]time.Duration, l.Singles)
	for i := range singles {
		start := time.Now()
		verdict := m.Ask(ctx, l.act(i))
		singles[i] = time.Since(start)
		if !verdict.Permit {
			panic(verdict)
		}
		if !l.NoReport {
			_ = m.Report(bus.Happened(verdict, vocabulary.Output{}))
		}
	}
	slices.Sort(singles)
	result.Single = singles[len(singles)/2]
	start := time.Now()
	inBatches(ctx, m, l.Batched, l.act)
	result.PerSecond = float64(l.Batched) / time.Since(start).Seconds()
	return result
}

// inBatches keeps two batches of 250 under way, as a recursive command does.
func inBatches(ctx context.Context, m *bus.Mediator, count int, act func(int) vocabulary.Act) {
	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() {
			for done := 0; done < count/2; {
				acts := make([]vocabulary.Act, min(250, count/2-done))
				for i := range acts {
					acts[i] = act(done + i)
				}
				var outcomes []bus.Outcome
				for _, verdict := range m.AskBatch(ctx, acts) {
					if !verdict.Permit {
						panic(verdict)
					}
					outcomes = append(outcomes, bus.Happened(verdict, vocabulary.Output{}))
				}
				_ = m.Report(outcomes...)
				done += len(outcomes)
			}
		})
	}
	workers.Wait()
	m.Flush()
}

func (l load) in(b *testing.B, box *boxtest.Box, standIns ...string) (result timing) {
	self, procfile := boxtest.Self(b), filepath.Join(box.Home, "Procfile")
	lines := fmt.Sprintf("shelld: %s timing-mediator\n", self)
	for _, name := range standIns {
		lines += fmt.Sprintf("%s: %s echoing-%[1]s\n", name, self)
	}
	box.Write(procfile, lines)
	request, err := json.Marshal(l)
	boxtest.Must(b, err)
	run := boxtest.Start(b, box.Command("box-launch", "--procfile", procfile, box.Config, "--", "-c", string(request))).Wait().Want(0)
	boxtest.Must(b, json.Unmarshal([]byte(run.Stdout), &result))
	return result
}

// bareRoundTrip is a request and its reply between two processes, over a box's bus.
func bareRoundTrip(b *testing.B) time.Duration {
	return load{Singles: 5000, NoReport: true}.in(b, boxtest.New(b, ""), "policyd").Single
}

// oneDecision is a decision with its record, which no rule reads afterwards.
func oneDecision(b *testing.B) time.Duration {
	return load{Singles: 5000}.in(b, boxtest.New(b, boxtest.PermitAll)).Single
}

// oneSync is an append and its sync, on the disk that the boxes use.
func oneSync(b *testing.B) time.Duration {
	file, err := os.Create(filepath.Join(boxtest.TempDir(b), "synced"))
	boxtest.Must(b, err)
	defer file.Close()
	times := make([]time.Duration, 500)
	for i := range times {
		start := time.Now()
		_, err := file.Write(make([]byte, 400))
		boxtest.Must(b, err)
		boxtest.Must(b, file.Sync())
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// Each rule judges every spawn and exec by the execs so far, and never refuses.
var temporalRules = map[string]string{
	"count": `(count for (t: Timepoint). where formerly within 1d (EXEC{} && tp(t))) > 100000000`,
	"sum":   `(sum n for (n: Long), (t: Timepoint). where formerly within 1d (EXEC{ input.arg_count: n } && tp(t))) > 100000000`,
	"since": `!EXEC{ input.program: "make" } since within 1d EXEC{ input.program: "never" }`,
	"keyed": `(count for (t: Timepoint). where formerly within 1d (EXEC{ input.program: context.input.program, input.arg_count: context.input.arg_count } && tp(t))) > 100000000`,
}

func temporalPolicy(kind string, rules int) string {
	block := strings.ReplaceAll(temporalRules[kind], "EXEC", `Box::Action::"shell:exec"::response`)
	const scope = `forbid (principal, action in [Box::Action::"shell:exec", Box::Action::"shell:spawn"], resource) `
	policy := boxtest.PermitAll + scope + "when temporal { " + block + " };\n"
	for i := 2; i < rules; i++ {
		policy += fmt.Sprintf("%swhen { context.input.program == \"program%d\" } when temporal { %s };\n", scope, i, block)
	}
	return policy
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func BenchmarkDecision(b *testing.B) {
	for _, kind := range []string{"count", "sum", "since", "keyed"} {
		b.Run(kind, func(b *testing.B) {
			measure := func(rules int, l load) timing { return l.in(b, boxtest.New(b, temporalPolicy(kind, rules))) }
			bare, sync := bareRoundTrip(b), oneSync(b)
			small := measure(10, load{Fill: 100, Singles: 5000, Batched: 100_000})
			synced := measure(10, load{Fill: 100, Action: vocabulary.ShellExec, Singles: 2000, Batched: 100_000})
			// The window is filled by an earlier run, whose records have been exported by its end.
			filled := boxtest.New(b, temporalPolicy(kind, 10))
			load{Fill: 1_000_000, Singles: 1}.in(b, filled)
			full := load{Singles: 5000}.in(b, filled)
			many := measure(1000, load{Fill: 100, Singles: 5000})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(microseconds(bare), "µs/round-trip")
			b.ReportMetric(microseconds(small.Single), "µs/decision")
			b.ReportMetric(float64(small.Single)/float64(bare), "×round-trip")
			b.ReportMetric(float64(synced.Single-sync)/float64(bare), "×round-trip-less-sync")
			b.ReportMetric(small.PerSecond, "batched/s")
			b.ReportMetric(synced.PerSecond, "batched-synced/s")
			b.ReportMetric(float64(full.Single)/float64(small.Single), "×at-1M-events")
			b.ReportMetric(float64(many.Single)/float64(small.Single), "×at-1000-rules")
		})
	}
}
