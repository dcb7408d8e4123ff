package decider

import (
	"context"
	"fmt"

	"boxwood/bus"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// A shareState is how far an act is with the budgets that a fleet shares.
type shareState int

const (
	unasked shareState = iota
	asking
	reserved
)

// A reservation is fleetd's answer about a request's next act.
type reservation struct {
	request *request
	id      string
	spent   bus.Spent
	err     error
}

// reserve reports whether the act has its share of the fleet's budgets, or
// needs none. If not, it asks fleetd, and the answer resumes the request.
func (d *decider) reserve(r *request, act *vocabulary.Act) bool {
	if !d.setup.Policy.Fleet || r.share == reserved || act.Floor != "" {
		return true
	}
	spend := bus.Spend{ID: r.id(), Shares: d.shares(act, nil)}
	if len(spend.Shares) == 0 {
		return true
	}
	if r.share == unasked && r.mayWait() {
		r.share = asking
		go func() {
			answer := reservation{request: r, id: spend.ID}
			answer.err = d.daemon.Call(context.Background(), bus.VerbSpend, spend, &answer.spent)
			d.reserved <- answer
		}()
	}
	return false
}

func (d *decider) reservationArrived(answer reservation) {
	r := answer.request
	switch {
	case d.byKey[r.key] != r || r.id() != answer.id:
		if d.ledger.Open[answer.id] == nil {
			d.giveBack(bus.Spend{ID: answer.id})
		}
	case answer.err != nil:
		r.refuse(vocabulary.Fault(fmt.Errorf("the fleet's budget cannot be reached: %w", answer.err)))
	case answer.spent.Over != "":
		r.refuse(vocabulary.Verdict{
			Cause: vocabulary.Forbidden, Rules: []string{answer.spent.Over}, RetryAfter: answer.spent.RetryAfter,
			Description: "The budget that the fleet shares is spent.",
		})
	default:
		r.share = reserved
	}
	d.resume()
}

// release gives back the share of an act that was denied after all.
func (d *decider) release(r *request) {
	if r.share == reserved {
		d.giveBack(bus.Spend{ID: r.id()})
	}
}

// settleShares gives back what an act turned out not to use.
func (d *decider) settleShares(permit, outcome *bus.Entry) {
	if d.setup.Policy.Fleet && outcome.Ending != vocabulary.Unknown && len(d.shares(permit.Act, nil)) > 0 {
		d.giveBack(bus.Spend{ID: permit.ID, Shares: d.shares(permit.Act, &policy.Outcome{Ending: outcome.Ending, Output: outcome.Output})})
	}
}

// giveBack may fail: the share then stays spent, which is the safe side.
func (d *decider) giveBack(spend bus.Spend) {
	spend.Settle = true
	go func() { _ = d.daemon.Call(context.Background(), bus.VerbSpend, spend, nil) }()
}

func (d *decider) shares(act *vocabulary.Act, outcome *policy.Outcome) []bus.Share {
	var shares []bus.Share
	for _, s := range d.rules.Spends(act, outcome) {
		shares = append(shares, bus.Share{Rule: s.Rule, Key: s.Key, Window: int64(s.Window), Limit: s.Limit, Amount: s.Amount, Exempt: s.Exempt})
	}
	return shares
}
