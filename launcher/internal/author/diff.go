package author

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/printable"
	"boxwood/services/history"
	"boxwood/services/ledger"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// Diff is how a draft would have decided the stored requests.
type Diff struct {
	Decisions int      `json:"decisions"`
	Changed   int      `json:"changed"`
	Changes   []Change `json:"changes"` // the first maxChanges different ones
}

// Change is the requests that read alike and whose verdict changes alike.
type Change struct {
	Request string `json:"request"`
	Was     string `json:"was"`
	Now     string `json:"now"`
	Count   int    `json:"count"`
	First   uint64 `json:"first"`
}

const (
	maxChanges = 1000
	// patience is how long, in the history's time, a request waits for those in flight.
	patience = int64(30 * time.Second)
)

// differ decides each stored request again. What the draft refuses has no outcome; what it newly permits
// has an unknown one.
type differ struct {
	Diff
	draft   *Draft
	ledger  *ledger.Ledger
	since   int64
	now     int64
	waiting []*waiter
	places  map[Change]int
}

// waiter is a request whose verdict hangs on outcomes that are further on in the history.
type waiter struct{ request, outcome *bus.Entry }

// Diff replays the stored history under the draft, and reports the decisions from a time on.
func (d *Draft) Diff(ctx context.Context, store history.Dir, since time.Time) (*Diff, error) {
	rules, err := d.Load(nil)
	if err != nil {
		return nil, err
	}
	x := &differ{Diff: Diff{Changes: []Change{}}, draft: d, ledger: ledger.New(rules), places: map[Change]int{}}
	if !since.IsZero() {
		x.since = since.UnixNano()
	}
	for entry, err := range store.Entries(ctx, history.Range{}) {
		if err == nil {
			err = x.take(entry)
		}
		if err != nil {
			return nil, err
		}
	}
	x.resume(true)
	return &x.Diff, nil
}

func (x *differ) take(entry *bus.Entry) error {
	if len(x.waiting) > 0 && (entry.Control != nil || entry.Time-x.waiting[0].request.Time > patience) {
		x.resume(true)
	}
	x.now = entry.Time
	switch {
	case entry.Act != nil && entry.Verdict != nil:
		if w := (&waiter{request: entry}); !x.decide(w, false) {
			x.waiting = append(x.waiting, w)
		}
	case entry.Kind == bus.KindOutcome:
		if i := slices.IndexFunc(x.waiting, func(w *waiter) bool { return w.request.ID == entry.ID }); i >= 0 {
			x.waiting[i].outcome = entry
		} else {
			x.settle(entry)
			x.resume(false)
		}
	case entry.Control != nil && entry.Control.Tools != nil:
		return x.learn(entry.Control.Tools)
	default:
		x.ledger.Apply(entry)
	}
	return nil
}

func (x *differ) learn(offered *bus.Tools) error {
	tools, news := ledger.WithTools(x.draft.Tools, offered)
	if news == nil {
		return nil
	}
	x.draft.Tools = tools
	rules, err := x.draft.Load(nil)
	if err != nil {
		return err
	}
	return x.ledger.Switch(rules)
}

func (x *differ) settle(outcome *bus.Entry) {
	x.ledger.Engine.Settle(x.now, outcome.ID, policy.Outcome{Ending: outcome.Ending, Output: outcome.Output})
}

func (x *differ) resume(final bool) {
	for before := -1; before != len(x.waiting); {
		before = len(x.waiting)
		x.waiting = slices.DeleteFunc(x.waiting, func(w *waiter) bool { return x.decide(w, final) })
	}
}

// decide returns false if the request must go on waiting.
func (x *differ) decide(w *waiter, final bool) bool {
	entry, was := w.request, *w.request.Verdict
	var mode policy.Mode
	switch {
	case was.Cause == vocabulary.Enforcement || was.Cause == vocabulary.PolicyPending:
		x.ledger.Engine.Apply(x.now, entry.ID, entry.Act, false)
		return true
	case final:
		mode = policy.Final
	}
	decision := x.ledger.Engine.Decide(x.now, entry.ID, entry.Act, mode)
	switch decision.Status {
	case policy.Hangs:
		return false
	case policy.Ask:
		// The person is taken to give the answer that stands in the history.
		x.ledger.Engine.Apply(x.now, entry.ID, entry.Act, was.Permit)
	}
	if w.outcome != nil {
		x.settle(w.outcome)
	} else if !was.Permit {
		x.settle(&bus.Entry{ID: entry.ID, Ending: vocabulary.Unknown})
	}
	x.compare(entry, decision)
	return true
}

func (x *differ) compare(entry *bus.Entry, now policy.Decision) {
	if entry.Date().UnixNano() < x.since {
		return
	}
	x.Decisions++
	was := policy.Decision{Verdict: *entry.Verdict}
	if asked := was.Verdict.AnsweredBy != ""; asked && now.Status == policy.Ask || !asked && word(was) == word(now) {
		return
	}
	x.Changed++
	change := Change{Request: describe(entry.Act), Was: reason(was), Now: reason(now)}
	if i, seen := x.places[change]; seen {
		x.Changes[i].Count++
	} else if len(x.Changes) < maxChanges {
		x.places[change] = len(x.Changes)
		change.Count, change.First = 1, entry.Seq
		x.Changes = append(x.Changes, change)
	}
}

// Print writes the changes for a person.
func (d *Diff) Print(out io.Writer) {
	shown := 0
	for _, change := range d.Changes {
		times := ""
		if shown += change.Count; change.Count > 1 {
			times = fmt.Sprintf("  (%d times)", change.Count)
		}
		fmt.Fprintf(out, "#%d  %s%s\n  %s -> %s\n", change.First, printable.Line(change.Request), times, printable.Line(change.Was), printable.Line(change.Now))
	}
	if shown < d.Changed {
		fmt.Fprintf(out, "... and %d more.\n", d.Changed-shown)
	}
	fmt.Fprintf(out, "%d of %d recorded verdicts would change.\n", d.Changed, d.Decisions)
}
