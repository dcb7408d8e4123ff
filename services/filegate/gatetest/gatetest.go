// Package gatetest gives tests a real gate whose policy is a function.
package gatetest

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"boxwood/bus"
	"boxwood/services/filegate"
	"boxwood/services/vocabulary"
)

// Rule is the id under which a Policy refuses.
const Rule = "test"

// New returns a gate that starts in dir, and permits everything on the machine.
func New(t testing.TB, dir string) *filegate.Gate { return With(t, dir, &Policy{}) }

// With is New with a policy.
func With(t testing.TB, dir string, policy *Policy) *filegate.Gate {
	t.Helper()
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Fatal(err)
	}
	return filegate.New(filegate.Settings{Reach: []string{"/"}, Umask: 0o022}, policy).In(dir)
}

// Policy is a filegate.Mediator that keeps what it was asked and told.
type Policy struct {
	// Forbid, if set, says which acts to refuse.
	Forbid func(vocabulary.Act) bool

	mu       sync.Mutex
	events   []Event
	requests int
}

// Event is one act with its verdict and, once reported, its ending.
type Event struct {
	vocabulary.Act
	Permit bool
	Ending vocabulary.Ending
	Result string
}

// Events returns what has been asked, in order.
func (p *Policy) Events() []Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.events)
}

// Requests counts the round trips that a bus would have made.
func (p *Policy) Requests() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests
}

// AskBatch implements filegate.Mediator.
func (p *Policy) AskBatch(_ context.Context, acts []vocabulary.Act) []vocabulary.Verdict {
	verdicts := make([]vocabulary.Verdict, len(acts))
	for i, act := range acts {
		verdicts[i] = vocabulary.Verdict{Permit: true, Cause: vocabulary.Permitted}
		if act.Floor != "" || p.Forbid != nil && p.Forbid(act) {
			verdicts[i] = vocabulary.Verdict{Cause: vocabulary.Forbidden, Rules: []string{Rule}}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests++
	for i, act := range acts {
		verdicts[i].ID = strconv.Itoa(len(p.events))
		p.events = append(p.events, Event{Act: act, Permit: verdicts[i].Permit})
	}
	return verdicts
}

// AskAll implements filegate.Mediator.
func (p *Policy) AskAll(ctx context.Context, acts []vocabulary.Act) ([]vocabulary.Verdict, int) {
	verdicts := p.AskBatch(ctx, acts)
	return verdicts, slices.IndexFunc(verdicts, func(v vocabulary.Verdict) bool { return !v.Permit })
}

// Report implements filegate.Mediator.
func (p *Policy) Report(outcomes ...bus.Outcome) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, outcome := range outcomes {
		i, err := strconv.Atoi(outcome.ID)
		if err != nil {
			return err
		}
		p.events[i].Ending, p.events[i].Result = outcome.Ending, outcome.Output.Result
	}
	return nil
}
