package decider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"boxwood/bus"
	"boxwood/services/vocabulary"
)

var endings = []vocabulary.Ending{vocabulary.Response, vocabulary.Error, vocabulary.Unknown}

func (d *decider) outcomes(from bus.Identity, outcomes []bus.Outcome) (bus.None, error) {
	prefix := string(from) + "."
	for _, outcome := range outcomes {
		if !strings.HasPrefix(outcome.ID, prefix) {
			continue // a mediator speaks only for itself
		}
		if !slices.Contains(endings, outcome.Ending) {
			outcome.Ending = vocabulary.Unknown
		}
		// An outcome of a request that still waits says that its mediator gave up.
		if r := d.byKey[outcome.ID[:strings.LastIndexByte(outcome.ID, '.')]]; r != nil {
			d.withdraw(r)
		}
		if permit := d.ledger.Open[outcome.ID]; permit != nil {
			d.settle(permit, outcome)
		}
	}
	return bus.None{}, nil
}

// withdraw records a waiting request as denied, since an attempt was made.
func (d *decider) withdraw(r *request) {
	r.refuse(vocabulary.Fault(errors.New("the caller stopped waiting")))
	d.decide(r)
	d.forget(r)
}

func (d *decider) settle(permit *bus.Entry, outcome bus.Outcome) {
	delete(d.redeemed, permit.ID)
	entry := &bus.Entry{Kind: bus.KindOutcome, ID: permit.ID, Ending: outcome.Ending, Output: outcome.Output}
	d.record(entry, d.ledger.Engine.Awaits(permit.ID))
	d.settleShares(permit, entry)
}

// abandon ends some of the permits in flight as unknown.
func (d *decider) abandon(which func(id string) bool) {
	var permits []*bus.Entry
	for id, permit := range d.ledger.Open {
		if which(id) {
			permits = append(permits, permit)
		}
	}
	slices.SortFunc(permits, func(a, b *bus.Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, permit := range permits {
		d.settle(permit, bus.Outcome{ID: permit.ID, Ending: vocabulary.Unknown})
	}
}

func all(string) bool { return true }

func (d *decider) gone(_ bus.Identity, gone bus.Gone) (bus.None, error) {
	d.dead[d.speakers[gone.Mediator]] = true
	d.bury(gone.Mediator, "none")
	return bus.None{}, nil
}

// bury ends a mediator's requests and permits, but for those whose ID begins with living.
func (d *decider) bury(mediator bus.Identity, living string) {
	isDead := func(id string) bool {
		return strings.HasPrefix(id, string(mediator)+".") && !strings.HasPrefix(id, living)
	}
	for _, r := range slices.Clone(d.waiting) {
		if isDead(r.key) {
			d.withdraw(r)
		}
	}
	d.abandon(isDead)
}

func (d *decider) redeem(_ bus.Identity, redeem bus.Redeem) (*vocabulary.Act, error) {
	permit := d.ledger.Open[redeem.Permit]
	switch {
	case d.setup.Halt.Stopped:
		return nil, errors.New("the box has been stopped")
	case permit == nil || !strings.HasPrefix(permit.ID, string(redeem.Holder)+"."):
		return nil, fmt.Errorf("%s holds no such permit", redeem.Holder)
	case d.redeemed[permit.ID]:
		return nil, errors.New("the permit has been used")
	}
	d.redeemed[permit.ID] = true
	return permit.Act, nil
}
