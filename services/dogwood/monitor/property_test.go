package monitor_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

var seeds = flag.Int("seeds", 600, "how many random programs each property test tries")

// trial is some random blocks in one program, and the history that it has been given.
type trial struct {
	*generator
	t       *testing.T
	seed    int
	texts   []string
	sources []*syntax.Node
	blocks  []*monitor.Block
	program *monitor.Program
	state   *monitor.State
	history []event
	now     int64
	run     int
}

func newTrial(t *testing.T, seed int, flat, unordered bool) *trial {
	x := &trial{generator: &generator{rand.New(rand.NewPCG(uint64(seed), 1)), flat}, t: t, seed: seed}
	x.program = monitor.NewProgram(monitor.Options{TicksPerSecond: 1, Unordered: unordered}, monitor.Paths{})
	for range 1 + x.IntN(4) {
		text, source := x.block(t)
		block, err := x.program.Add(source)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		x.texts, x.sources, x.blocks = append(x.texts, text), append(x.sources, source), append(x.blocks, block)
	}
	x.program.Finish()
	x.state = x.program.NewState()
	return x
}

func (e event) forMonitor(request fields) monitor.Event {
	out := monitor.Event{Time: e.time, Action: types.NewEntityUID("A::Action", types.String(e.action)), Kind: e.kind, Logged: e.logged, Request: request}
	if e.kind == "unknown" {
		out.Kind, out.OrKind = "response", "error"
	}
	return out
}

// next advances the clock, often not at all, and sometimes restarts, probes or begins a run.
func (x *trial) next() (event, fields) {
	x.now += pick[int64](x.generator, 0, 0, 1, 1, 1, 1, 2, 3, 7)
	if x.chance(5) {
		x.run++
		x.state.StartRun(x.now)
	}
	if x.chance(10) {
		x.state.Probe(x.event(x.now+int64(x.IntN(20)), x.run).forMonitor(x.fields("context.input", fields{})))
		x.state.Holds(x.blocks[0])
		x.state.Discard()
	}
	return x.event(x.now, x.run), x.fields("context.input", fields{})
}

func (x *trial) restart() {
	var err error
	if x.state, err = x.program.Restore(x.state.AppendSnapshot(nil)); err != nil {
		x.t.Fatal(err)
	}
}

func (x *trial) answer(i int) monitor.Truth {
	block := x.blocks[i]
	truth, _ := x.state.Holds(block)
	if x.state.Awake()[0]>>i&1 == 0 && block.Idle != monitor.Maybe && truth != block.Idle {
		x.fail(i, x.history, nil, "an idle block gave another answer")
	}
	if x.state.Err() != nil {
		x.t.Fatal(x.state.Err())
	}
	return truth
}

func (x *trial) fail(i int, history []event, request fields, problem string) {
	var lines strings.Builder
	for position, e := range history {
		fmt.Fprintf(&lines, "%d: %+v\n", position, e)
	}
	x.t.Fatalf("seed %d: %s\n%s\nrequest %v, slow %v, after\n%s", x.seed, problem, x.texts[i], request, x.blocks[i].Slow != nil, lines.String())
}

// agree fails if the monitor is sure of an answer that the naive evaluator does not give.
func (x *trial) agree(i int, truth monitor.Truth, history []event, request fields) {
	if want := (naive{history, request}).holds(x.sources[i]); truth != monitor.Maybe && (truth == monitor.Yes) != want {
		x.fail(i, history, request, fmt.Sprintf("the monitor says %t", !want))
	}
}

func TestMonitorsAgreeWithTheNaiveEvaluator(t *testing.T) {
	counts := map[string]int{}
	for seed := range *seeds {
		unordered := seed%10 == 0
		x := newTrial(t, seed, false, unordered)
		for range 25 {
			e, request := x.next()
			if unordered && x.chance(20) {
				e.time -= 4
			}
			if x.chance(10) {
				x.restart()
			}
			x.history = append(x.history, e)
			x.state.Stage(e.forMonitor(request))
			for i, block := range x.blocks {
				truth := x.answer(i)
				if truth == monitor.Maybe {
					x.fail(i, x.history, request, "the monitor has a doubt")
				}
				x.agree(i, truth, x.history, request)
				counts[fmt.Sprintf("constant %t, holds %t", block.Slow == nil, truth == monitor.Yes)]++
			}
			// An event that is not watched may be lost in a crash, so it must make no difference.
			if x.program.Watches(e.forMonitor(nil)) {
				x.state.Commit()
			} else {
				x.state.Discard()
			}
		}
	}
	for _, count := range counts {
		if len(counts) < 4 || count < *seeds {
			t.Fatalf("the random cases are lopsided: %v", counts)
		}
	}
}

// Long histories fill many pages.
func TestLongHistories(t *testing.T) {
	const x, y = `A::Action::"x"::response`, `A::Action::"y"::request`
	for _, total := range []string{
		`count_within(1m, ` + x + `{})`,
		`sum_within(v, 1m, ` + x + `{ input.n: v, input.s: context.input.s })`,
		`count_distinct_within(k, 1m, ` + x + `{ input.id: k })`,
		`(sum v for (v: Long), (t: Timepoint). where !` + y + `{ input.n: -3, input.s: "b" } since within 1m (` + x + `{ input.n: v } && tp(t)))`,
	} {
		text := total + " == context.want"
		source, err := parse(text)
		if err != nil {
			t.Fatal(err)
		}
		program := monitor.NewProgram(monitor.Options{TicksPerSecond: 1}, monitor.Paths{})
		block, _ := program.Add(source)
		program.Finish()
		x := &trial{generator: &generator{Rand: rand.New(rand.NewPCG(1, 1))}, t: t, texts: []string{text}, blocks: []*monitor.Block{block}, program: program, state: program.NewState()}
		for i := range 3000 {
			e, request := x.event(int64(i/15), 0), x.fields("context.input", fields{})
			e.logged["input.id"] = strconv.Itoa(x.IntN(500))
			x.history = append(x.history, e)
			if x.state.Stage(e.forMonitor(request)); i%150 == 0 {
				request["context.want"] = naive{x.history, request}.term(source.Args[0], i, nil)
				if x.answer(0) != monitor.Yes {
					x.fail(0, nil, request, "another total at event "+strconv.Itoa(i))
				}
			}
			if x.state.Commit(); i%700 == 0 {
				x.restart()
			}
		}
	}
}

func doubtful(e event) event {
	e.kind, e.logged = "unknown", maps.Clone(e.logged)
	e.logged["output.s"], e.logged["output.n"] = unknown{}, unknown{}
	return e
}

// resolve picks one way that each unknown outcome could really have gone.
func (x *trial) resolve(history []event) []event {
	history = slices.Clone(history)
	for i, e := range history {
		if e.kind == "unknown" {
			e.kind, e.logged = pick(x.generator, "response", "response", "error"), maps.Clone(e.logged)
			delete(e.logged, "output.s")
			delete(e.logged, "output.n")
			x.fields("output", e.logged)
			history[i] = e
		}
	}
	return history
}

func TestAnswersHoldHoweverDoubtsResolve(t *testing.T) {
	sure, doubted := 0, 0
	for seed := range *seeds {
		x := newTrial(t, seed, seed%2 == 0, false)
		var flights []event
		for range 20 {
			e, request := x.next()
			if x.chance(10) {
				x.restart()
			}
			for id := range flights {
				x.state.Release(strconv.Itoa(id))
			}
			if flights = flights[min(len(flights), x.IntN(2)):]; x.flat && x.chance(50) {
				flights = append(flights, doubtful(x.event(x.now, x.run)))
			}
			for id := range flights {
				flights[id].time, flights[id].run = x.now, x.run
				x.state.Hold(strconv.Itoa(id), flights[id].forMonitor(nil))
			}
			if x.chance(20) {
				e = doubtful(e)
			}
			x.state.Stage(e.forMonitor(request))
			for i := range x.blocks {
				truth := x.answer(i)
				if truth == monitor.Maybe {
					doubted++
					continue
				}
				sure++
				for range 3 {
					x.agree(i, truth, x.resolve(slices.Concat(x.history, flights[x.IntN(len(flights)+1):], []event{e})), request)
				}
			}
			x.state.Commit()
			x.history = append(x.history, e)
		}
	}
	if doubted < *seeds || sure < 2*doubted {
		t.Errorf("%d answers were sure and %d in doubt", sure, doubted)
	}
}

func TestWhichBlocksHaveConstantCost(t *testing.T) {
	const x, y = `A::Action::"x"::response`, `A::Action::"y"::response`
	for block, constant := range map[string]bool{
		`formerly within 1h ` + x + `{ input.s: context.input.s }`:                                                                       true,
		`previous within 1h ` + x + `{}`:                                                                                                 true,
		`!` + x + `{ input.s: context.input.s } since within 1h ` + y + `{ input.s: context.input.s }`:                                   true,
		x + `{ input.s: context.input.s } since within 1h ` + y + `{}`:                                                                   true,
		`count_within(1h, ` + x + `{ input.s: context.input.s }) > 3`:                                                                    true,
		`sum_within(v, 1h, ` + x + `{ input.n: v } && v > 0) + context.input.n > 3`:                                                      true,
		`count_distinct_within(k, 1h, ` + x + `{ input.s: k }) > 3`:                                                                      true,
		`bind(n, count for (t: Timepoint). where !` + x + `{} since within 1h (` + y + `{} && tp(t)), n > 3)`:                            true,
		`exists (n: Long). formerly within 1h ` + x + `{ input.n: n } && n > 100`:                                                        true,
		`exists (s: String). formerly within run ` + x + `{ input.s: s } && s != context.input.s`:                                        true,
		`formerly within 1h (` + x + `{ input.s: context.input.s } && formerly within 1h ` + y + `{ input.s: context.input.s })`:         true,
		`exists (n: Long). formerly within 1h ` + x + `{ input.n: n } && n > context.input.n`:                                            false,
		`exists (s: String). formerly within 1h ` + x + `{ input.s: s } && formerly within 1h ` + y + `{ input.s: s }`:                   false,
		`formerly within 1h (` + x + `{} && !formerly within 1h ` + y + `{ input.s: context.input.s })`:                                  false,
		`(count for (t: Timepoint). where formerly within 1h (tp(t) && exists (n: Long). ` + x + `{ a: n } && n > context.input.n)) > 1`: false,
	} {
		source, err := parse(block)
		if err != nil {
			t.Fatal(err)
		}
		compiled, err := monitor.NewProgram(monitor.Options{TicksPerSecond: 1}, monitor.Paths{}).Add(source)
		if err != nil || (compiled.Slow == nil) != constant {
			t.Errorf("%s: constant should be %t; got %v, %v", block, constant, compiled.Slow, err)
		}
	}
}
