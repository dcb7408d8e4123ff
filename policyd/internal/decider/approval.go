package decider

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"time"

	"boxwood/bus"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// mostHeld keeps an agent from burying a person in questions.
const mostHeld = 64

// hold keeps a request for a person, and reports whether it is to wait on.
func (d *decider) hold(r *request, act *vocabulary.Act, decision policy.Decision) bool {
	now := time.Now()
	switch {
	case r.held == nil && len(d.held()) >= mostHeld:
		r.refuse(because(decision.Verdict, fmt.Sprintf("%d requests already wait for approval.", mostHeld)))
		return false
	case r.held == nil || !covers(r.refusal.Rules, decision.Verdict.Rules):
		if r.doubted == nil {
			r.doubted = []string{}
			for denial := range d.objections(r) {
				if !covers(r.doubted, grounds(denial)) {
					r.doubted = append(r.doubted, grounds(denial)...)
				}
			}
		}
		// A further reason makes it another question, which an answer to the first does not settle.
		sum := sha256.Sum256(fmt.Append(nil, r.id(), decision.Verdict.Rules))
		r.deadline, r.refusal, r.answerer = now.Add(d.setup.ApprovalTimeout), decision.Verdict, ""
		r.held = &bus.Held{
			ID: hex.EncodeToString(sum[:4]), Act: *act, Rule: decision.Verdict.Rules[0], Why: decision.Why,
			Since: now.UnixNano(), Expires: r.deadline.UnixNano(),
		}
		if data, err := bus.Marshal(r.held); err == nil {
			_ = d.daemon.Send(bus.VerbHeld, data) // `box pending` lists it all the same
		}
	case !now.Before(r.deadline):
		r.refuse(because(decision.Verdict, "Nobody approved this in time."))
		return false
	}
	return true
}

// objections yields the denials that a request's earlier acts would get now. A
// probe counts such an act a second time, so a limit can object to it at once.
func (d *decider) objections(r *request) iter.Seq[vocabulary.Verdict] {
	return func(yield func(vocabulary.Verdict) bool) {
		for i := range r.verdicts {
			if verdict := d.ledger.Engine.Probe(d.clock.now(), &r.Acts[i]); !verdict.Permit && !yield(verdict) {
				return
			}
		}
	}
}

func grounds(denial vocabulary.Verdict) []string {
	return append([]string{string(denial.Cause)}, denial.Rules...)
}

// recheck refuses a released request if a rule has come to stand against one of
// the acts that go with it, which were permitted before it was held.
func (d *decider) recheck(r *request) {
	for denial := range d.objections(r) {
		if !covers(r.doubted, grounds(denial)) {
			r.refuse(denial)
			return
		}
	}
}

func covers(rules, others []string) bool {
	return !slices.ContainsFunc(others, func(rule string) bool { return !slices.Contains(rules, rule) })
}

func because(denial vocabulary.Verdict, reason string) vocabulary.Verdict {
	if denial.Description != "" {
		reason = denial.Description + " " + reason
	}
	denial.Description = reason
	return denial
}

func (d *decider) held() []*request {
	var held []*request
	for _, r := range d.waiting {
		if r.held != nil {
			held = append(held, r)
		}
	}
	return held
}

func (d *decider) pending(bus.Identity, bus.None) ([]*bus.Held, error) {
	list := []*bus.Held{}
	for _, r := range d.held() {
		list = append(list, r.held)
	}
	return list, nil
}

// answer releases or denies one held request. An approval lifts the forbids
// that the person was shown, for that very request; the other rules decide it afresh.
func (d *decider) answer(_ bus.Identity, answer bus.Answer) (*vocabulary.Verdict, error) {
	for _, r := range d.held() {
		if r.held.ID != answer.ID {
			continue
		}
		r.held, r.deadline, r.answerer = nil, time.Time{}, answer.By
		if answer.Approve {
			r.mode, r.approved = 0, r.refusal.Rules
		} else {
			r.refuse(because(r.refusal, "A person denied this."))
		}
		index := len(r.verdicts)
		if d.advance(r) {
			d.forget(r)
		}
		if index < len(r.verdicts) {
			return &r.verdicts[index], nil
		}
		return nil, nil // it now waits for something else
	}
	return nil, fmt.Errorf("no request %q is waiting; see `box pending`", answer.ID)
}
