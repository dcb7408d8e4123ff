package author

import (
	"context"
	"sort"
	"strconv"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/ledger"
	"boxwood/services/vocabulary"
)

// relived is a policy's state after some of the stored history.
type relived struct {
	*ledger.Ledger
	events  []stamped // those that a rule may still read, oldest first
	stopped bool
}

type stamped struct {
	stamp int64
	Event
}

// from returns the events from a stamp on.
func (p *relived) from(stamp int64) []stamped {
	return p.events[sort.Search(len(p.events), func(i int) bool { return p.events[i].stamp >= stamp }):]
}

// relive applies the entries before a number, or all of them.
func (d *Draft) relive(ctx context.Context, store history.Dir, act *vocabulary.Act, before uint64) (*relived, error) {
	rules, err := d.Load(untypedTools(map[string][]string{}, act))
	if err != nil {
		return nil, err
	}
	past := &relived{Ledger: ledger.New(rules)}
	if store == "" {
		return past, nil
	}
	for entry, err := range store.Entries(ctx, history.Range{}) {
		if err != nil {
			return nil, err
		}
		if entry.Seq == before {
			break
		}
		past.remember(entry)
		past.Apply(entry)
	}
	return past, nil
}

func (p *relived) remember(entry *bus.Entry) {
	var what string
	switch open := p.Open[entry.ID]; {
	case entry.Control != nil:
		p.stopped = entry.Control.Operation == bus.BoxStopped || p.stopped && entry.Control.Operation != bus.BoxStarted
	case entry.Act != nil && p.Rules.Watches(entry.Act).Request:
		what = describe(entry.Act) + ": asked"
	case entry.Kind == bus.KindOutcome && open != nil && p.Watches(open.Act):
		what = describe(open.Act) + ": " + describeOutcome(open.Act, entry)
	}
	if what != "" {
		p.events = append(p.from(p.Rules.Oldest(entry.Time, p.RunStart)), stamped{entry.Time, Event{entry.Seq, entry.Date(), what}})
	}
}

func describeOutcome(act *vocabulary.Act, entry *bus.Entry) string {
	switch output := entry.Output; {
	case entry.Ending == vocabulary.Error:
		return "did not happen"
	case entry.Ending != vocabulary.Response:
		return "outcome unknown"
	case output.Status != 0 || act.Action == vocabulary.ShellExec || act.Action == vocabulary.ShellSpawn:
		return "status " + strconv.FormatInt(output.Status, 10)
	case output.Reply != "":
		return output.Reply
	}
	return "done"
}
