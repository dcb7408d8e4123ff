package trail

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

// Texts that a stored line has if it is such an entry. Lines without them need not be parsed. Each starts
// with a rare byte, which makes the search several times faster than starting with a quote.
var (
	denied   = []byte(`permit":false`)
	observed = []byte(`bserved":true`)
	started  = []byte(`x_started"`)
)

// A Filter selects entries. Its conditions on decisions must all hold, and with any of them set, the box's
// own events are left out. The zero Filter selects every decision and event.
type Filter struct {
	history.Range
	// Deny, Permit and Observed select the decisions of any of those kinds.
	Deny, Permit, Observed bool
	// Actions are whole ("fs:read") or families ("fs").
	Actions, Rules, Callers []string
	// Resource is a part of the path, command, address or tool.
	Resource string
	// Outcomes adds how each selected permit ended, with its Act.
	Outcomes bool

	starts bool // selects only the starts of runs
}

func (f *Filter) narrows() bool {
	return f.Deny || f.Permit || f.Observed || f.Resource != "" || len(f.Actions)+len(f.Rules)+len(f.Callers) > 0
}

func (f *Filter) matches(entry *bus.Entry) bool {
	act, verdict := entry.Act, entry.Verdict
	if f.starts {
		return entry.Control != nil && entry.Control.Operation == bus.BoxStarted && entry.Control.Run != nil
	}
	if act == nil || verdict == nil {
		return !f.narrows() && (f.Outcomes || entry.Kind != bus.KindOutcome)
	}
	family, _, _ := strings.Cut(act.Action, ":")
	anyVerdict := !f.Deny && !f.Permit && !f.Observed
	return (anyVerdict || f.Deny && !verdict.Permit || f.Permit && verdict.Permit || f.Observed && verdict.Observed) &&
		among(f.Actions, act.Action, family) && among(f.Callers, act.Caller) && f.matchesRule(verdict) &&
		(f.Resource == "" || strings.Contains(act.Resource(), f.Resource) || strings.Contains(act.Input.Command, f.Resource))
}

func (f *Filter) matchesRule(verdict *vocabulary.Verdict) bool {
	return among(f.Rules, verdict.Rules...) || among(f.Rules, history.Rule(verdict), strings.Trim(history.Rule(verdict), "<>"))
}

// among reports whether one of the values is wanted, as all are when none is named.
func among(wanted []string, values ...string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(wanted, value) })
}

// Entries yields what the filter selects, oldest first.
func (f Filter) Entries(ctx context.Context, dir history.Dir) iter.Seq2[*bus.Entry, error] {
	f.NoOutcomes, f.Parallel = !f.Outcomes, true
	switch {
	case f.starts:
		f.Containing = [][]byte{started}
	case f.Permit || f.Outcomes:
	case f.Observed:
		f.Containing = [][]byte{denied, observed}
	case f.Deny:
		f.Containing = [][]byte{denied}
	}
	return f.Select(dir.Entries(ctx, f.Range))
}

// Select applies all but the filter's Range to entries from anywhere.
func (f Filter) Select(entries iter.Seq2[*bus.Entry, error]) iter.Seq2[*bus.Entry, error] {
	return func(yield func(*bus.Entry, error) bool) {
		awaited := map[string]*vocabulary.Act{} // the selected permits that have not ended
		for entry, err := range entries {
			selected := err != nil || f.matches(entry)
			switch {
			case err != nil || !f.Outcomes:
			case entry.Kind == bus.KindOutcome:
				entry.Act = awaited[entry.ID]
				selected = selected || entry.Act != nil
				delete(awaited, entry.ID)
			case selected && entry.Verdict != nil && entry.Verdict.Permit:
				awaited[entry.ID] = entry.Act
			}
			if selected && !yield(entry, err) {
				return
			}
		}
	}
}

// Tail returns the number of the entry from which the filter selects its last n decisions or events. It
// reads backwards in growing steps, so its cost does not depend on what lies before them.
func (f Filter) Tail(dir history.Dir, n int) (uint64, error) {
	last, err := dir.Last()
	if f.Through > 0 {
		last = min(last, f.Through)
	}
	start, floor := last+1, max(f.From, 1)
	f.Follow, f.Outcomes = false, false
	for step := uint64(256); err == nil && n > 0 && last >= floor; step = min(4*step, 1<<20) {
		f.From, f.Through = max(floor, last-min(last, step)), last
		var found []uint64
		for entry, err := range f.Entries(context.Background(), dir) {
			if err != nil {
				return 0, err
			}
			found = append(found, entry.Seq)
		}
		if len(found) > 0 {
			start = found[max(0, len(found)-n)]
		}
		n, last = n-len(found), f.From-1
	}
	return start, err
}

// LastStart returns the start of the last run that began at or before an entry (0 for the last), or nil
// if none is kept.
func LastStart(dir history.Dir, through uint64) (*bus.Entry, error) {
	starts := Filter{starts: true, Range: history.Range{Through: through}}
	var err error
	if starts.From, err = starts.Tail(dir, 1); err != nil {
		return nil, err
	}
	for entry, err := range starts.Entries(context.Background(), dir) {
		return entry, err
	}
	return nil, nil
}

// LastRun stands for the ID of the latest run.
const LastRun = "last"

// Run returns the first and last entries of the run whose ID starts with id. The last is 0 for the latest run.
func Run(dir history.Dir, id string) (from, through uint64, err error) {
	if id == LastRun {
		start, err := LastStart(dir, 0)
		if start == nil {
			return 0, 0, err
		}
		return start.Seq, 0, nil
	}
	for entry, err := range (Filter{starts: true}).Entries(context.Background(), dir) {
		switch {
		case err != nil:
			return 0, 0, err
		case from > 0 && strings.HasPrefix(entry.Control.Run.ID, id):
			return 0, 0, fmt.Errorf("more than one run starts with %q; give more of its ID", id)
		case from > 0 && through == 0:
			through = entry.Seq - 1
		case strings.HasPrefix(entry.Control.Run.ID, id):
			from = entry.Seq
		}
	}
	if from == 0 {
		return 0, 0, fmt.Errorf("the history has no run %q; `box log` shows each run's ID where it starts", id)
	}
	return from, through, nil
}
