package soak_test

import (
	"regexp"
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/ledger"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

var anEffect = regexp.MustCompile(`(free|capped|banned)[A-Z2-7]{26}`)

// audit holds the effects against the history, and the history against the rules.
func (w *workshop) audit() {
	w.T.Helper()
	w.CLI("verify").Want(0)
	permitted := map[string]bool{}
	var replay replayer
	for entry, err := range w.History() {
		boxtest.Must(w.T, err)
		replay.check(w.T, entry)
		if entry.Verdict != nil && entry.Verdict.Permit && entry.Act.Action != vocabulary.FsRead && entry.Act.Action != vocabulary.ShellExec {
			permitted[anEffect.FindString(entry.Act.Input.Path+entry.Act.Input.Command+string(entry.Act.Input.Fields))] = true
		}
	}
	spent, total := map[string]int{}, 0
	for folder, budget := range w.folders {
		for _, name := range w.effects(folder) {
			total++
			if !permitted[name] || strings.HasPrefix(name, "banned") {
				w.T.Errorf("%s/%s happened without a permit on record", folder, name)
			} else if strings.HasPrefix(name, "capped") {
				spent[budget]++
			}
		}
	}
	for name, count := range spent {
		if count > budget {
			w.T.Errorf("the budget %s of %d was overspent: %d", name, budget, count)
		}
	}
	w.T.Logf("%d effects, %d verdicts replayed, budgets spent: %v", total, replay.verdicts, spent)
}

// A replayer decides each stored request again, from the entries before it.
type replayer struct {
	state    *ledger.Ledger
	policy   *bus.Policy
	tools    map[string]*bus.Tools
	verdicts int
}

func (r *replayer) check(t testing.TB, entry *bus.Entry) {
	if control := entry.Control; control != nil && (control.Policy != nil || control.Tools != nil) {
		if control.Policy != nil {
			r.policy = control.Policy
		} else {
			r.tools, _ = ledger.WithTools(r.tools, control.Tools)
		}
		rules, err := ledger.Load(r.policy, r.tools)
		boxtest.Must(t, err)
		if r.state == nil {
			r.state = ledger.New(rules)
		}
		boxtest.Must(t, r.state.Switch(rules))
	}
	byRules := entry.Verdict != nil && (entry.Verdict.Permit || entry.Verdict.Cause == vocabulary.Forbidden || entry.Verdict.Cause == vocabulary.NoMatch)
	switch {
	case byRules:
		again := r.state.Engine.Decide(entry.Time, entry.ID, entry.Act, policy.Final).Verdict
		if again.Permit != entry.Verdict.Permit {
			t.Fatalf("record %d has %+v, and its replay %+v", entry.Seq, entry.Verdict, again)
		}
		r.state.Decided(entry)
		r.verdicts++
	case r.state != nil:
		r.state.Apply(entry)
	}
}
