package author

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/printable"
	"boxwood/services/history"
	"boxwood/services/ledger"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// Explanation is why one request was, or would be, permitted or refused.
type Explanation struct {
	Seq     uint64          `json:"seq,omitempty"` // 0 for an imagined request
	Time    time.Time       `json:"time"`
	Act     *vocabulary.Act `json:"act"`
	Verdict string          `json:"verdict"` // permit, deny or ask
	Reason  string          `json:"reason"`
	// Denial is what the agent reads.
	Denial string     `json:"denial,omitempty"`
	Lifts  *time.Time `json:"lifts,omitempty"`
	Rules  []RuleView `json:"rules"`
	Notes  []string   `json:"notes,omitempty"`
}

// RuleView is what one rule made of the request.
type RuleView struct {
	ID      string `json:"id"`
	Place   string `json:"place"`
	Effect  string `json:"effect"`
	Finding string `json:"finding"`
	// Counted is how many earlier events the rule read, and Events the last few of them.
	Counted int     `json:"counted"`
	Events  []Event `json:"events,omitempty"`
}

// Event is an earlier event that a rule read.
type Event struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	What string    `json:"what"`
}

// recorded is a stored decision, with the rules that made it.
type recorded struct {
	entry  *bus.Entry
	policy *bus.Policy
	tools  map[string]*bus.Tools
}

// findDecision looks for a record's number or a request's id, or with neither for the last refusal.
func findDecision(ctx context.Context, store history.Dir, name string) (found recorded, err error) {
	var current recorded
	for entry, err := range store.Entries(ctx, history.Range{NoOutcomes: true}) {
		switch {
		case err != nil:
			return found, err
		case entry.Control != nil && entry.Control.Policy != nil && entry.Control.Operation == bus.PolicyInstalled:
			current.policy = entry.Control.Policy
		case entry.Control != nil && entry.Control.Operation == bus.BoxStarted:
			current.tools = nil
		case entry.Control != nil && entry.Control.Tools != nil:
			current.tools, _ = ledger.WithTools(current.tools, entry.Control.Tools)
		case entry.Act == nil || entry.Verdict == nil:
		case name == "" && !entry.Verdict.Permit:
			found, found.entry = current, entry
		case name != "" && (name == entry.ID || name == strconv.FormatUint(entry.Seq, 10)):
			current.entry = entry
			return current, nil
		}
	}
	if found.entry == nil && name == "" {
		return found, errors.New("nothing has been refused; name a record from `box log`, or imagine a request such as `fs:read ./README.md`")
	} else if found.entry == nil {
		return found, fmt.Errorf("the history has no decision %q; see `box log`, or imagine a request such as `fs:read ./README.md`", name)
	}
	return found, nil
}

// ExplainRecorded explains a stored decision by the rules then in force. The draft is opened only if
// those are no longer in the history.
func ExplainRecorded(ctx context.Context, store history.Dir, name string, draft func() (*Draft, error)) (*Explanation, error) {
	found, err := findDecision(ctx, store, name)
	if err != nil {
		return nil, err
	}
	entry := found.entry
	x := &Explanation{Seq: entry.Seq, Time: entry.Date(), Act: entry.Act}
	d := &Draft{Tools: found.tools}
	if found.policy != nil {
		d.Policy = *found.policy
	} else if d, err = draft(); err != nil {
		return nil, err
	} else {
		x.Notes = append(x.Notes, "The rules of that time have been pruned from the history, so these are today's.")
	}
	past, err := d.relive(ctx, store, entry.Act, entry.Seq)
	if err != nil {
		return nil, err
	}
	x.Rules = past.views(entry.Time, entry.ID, entry.Act, entry.Verdict.Cause == vocabulary.NoMatch || entry.Verdict.Observed)
	if entry.Verdict.Cause == vocabulary.Enforcement {
		x.Notes = append(x.Notes, "The box itself refused this, and no permit would change that.")
	}
	x.conclude(policy.Decision{Verdict: *entry.Verdict})
	return x, nil
}

// ExplainImagined explains what the draft would make of a request now, after the stored history.
func (d *Draft) ExplainImagined(ctx context.Context, store history.Dir, request []string, now time.Time) (_ *Explanation, err error) {
	if len(request) == 1 {
		if request, err = words(request[0]); err != nil {
			return nil, err
		}
	}
	act, err := parseAct(request, new(d.Options()))
	if err != nil {
		return nil, err
	}
	past, err := d.relive(ctx, store, act, 0)
	if err != nil {
		return nil, err
	}
	stamp := past.TimeAt(now.UnixNano()) + 1
	x := &Explanation{Time: now, Act: act}
	if past.stopped {
		past.Engine.StartRun(stamp)
		x.Notes = append(x.Notes, "The box is not running, so this is for the start of its next run.")
	}
	x.Rules = past.views(stamp, "imagined", act, true)
	decision := past.Engine.Decide(stamp, "imagined", act, policy.Final)
	if decision.Verdict.Cause != vocabulary.NoMatch {
		x.Rules = slices.DeleteFunc(x.Rules, func(view RuleView) bool { return view.Finding == mismatch })
	}
	x.conclude(decision)
	return x, nil
}

func (x *Explanation) conclude(decision policy.Decision) {
	x.Verdict, x.Reason = word(decision), reason(decision)
	if x.Verdict == "deny" {
		x.Denial = vocabulary.Denial(x.Act, decision.Verdict)
	}
	if wait := decision.Verdict.RetryAfter; wait > 0 {
		x.Lifts = new(x.Time.Add(seconds(wait)))
	}
}

// The findings.
const (
	applies  = "applies"
	inDoubt  = "may apply, as an outcome is unknown or still in flight"
	notYet   = "does not apply, given the history"
	mismatch = "does not match"
)

// views lists the rules that bear on a request. With permits, it lists every permit of the action.
func (p *relived) views(now int64, id string, act *vocabulary.Act, permits bool) []RuleView {
	const mostEvents = 10
	views := []RuleView{}
	for _, f := range p.Engine.Explain(now, id, act) {
		view := RuleView{ID: f.Rule, Place: fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line), Effect: "permit", Finding: mismatch}
		if f.Forbids {
			view.Effect = "forbid"
		}
		switch {
		case f.Err != nil:
			view.Finding = "fails: " + f.Err.Error()
		case f.InDoubt:
			view.Finding = inDoubt
		case f.Applies:
			view.Finding = applies
		case f.Temporal:
			view.Finding = notYet
		case f.Forbids || !permits:
			continue
		}
		for _, stamp := range f.Counted {
			if events := p.from(stamp); len(events) > 0 && events[0].stamp == stamp {
				view.Counted++
				view.Events = append(view.Events[max(len(view.Events)+1-mostEvents, 0):], events[0].Event)
			}
		}
		views = append(views, view)
	}
	return views
}

// Print writes the explanation for a person.
func (x *Explanation) Print(out io.Writer) {
	say := func(format string, args ...any) { fmt.Fprintln(out, printable.Line(fmt.Sprintf(format, args...))) }
	if x.Seq > 0 {
		say("#%d  %s  %s", x.Seq, x.Time.Format(time.DateTime), describe(x.Act))
	} else {
		say("%s", describe(x.Act))
	}
	if say("%s", x.Reason); x.Denial != "" {
		say("  %s", x.Denial)
	}
	if x.Lifts != nil {
		say("  It lifts after %s, at %s, if nothing else happens.", x.Lifts.Sub(x.Time), x.Lifts.Format(time.DateTime))
	}
	for _, rule := range x.Rules {
		say("%s %s %s", rule.Effect, strings.TrimSuffix(rule.ID+" ("+rule.Place+")", " ("+rule.ID+")"), rule.Finding)
		if hidden := rule.Counted - len(rule.Events); hidden > 0 {
			say("  %d earlier events counted, and these:", hidden)
		}
		for _, event := range rule.Events {
			say("  #%d  %s  %s", event.Seq, event.Time.Format(time.DateTime), event.What)
		}
	}
	if len(x.Rules) == 0 {
		say("No rule covers %s.", x.Act.Action)
	}
	for _, note := range x.Notes {
		say("%s", note)
	}
}
