package uplink

import (
	"cmp"
	"math"
	"slices"
	"time"

	"boxwood/bus"
)

// slotsPerWindow bounds the size of a tally. Each amount is kept until the end
// of its slot, so a budget reopens up to a slot late, and never early.
const slotsPerWindow = 256

// clockSlack covers the time between reading the cluster's clock and the act.
const clockSlack = time.Second

// A tally is what a budget's window holds, soonest to leave first.
type tally struct {
	Slots []slot `json:"slots"`
}

type slot struct {
	Until  int64 `json:"until"` // Unix seconds
	Amount int64 `json:"amount"`
}

// noRoom refuses a share. A wait of zero means that it would never fit.
type noRoom struct{ wait time.Duration }

func (noRoom) Error() string { return "the budget has no room" }

// admit refuses a share that does not fit beside what the tally holds.
func (t tally) admit(share bus.Share, now time.Time) error {
	if share.Exempt {
		return nil
	}
	room := share.Limit - max(share.Amount, 0)
	if room < 0 {
		return noRoom{}
	}
	// The latest slot that does not fit is the last that has to leave.
	for _, s := range slices.Backward(t.Slots) {
		if room -= s.Amount; room < 0 {
			return noRoom{time.Duration(s.Until-now.Unix()) * time.Second}
		}
	}
	return nil
}

// slotFor returns the slot of an amount that is spent at a given time.
func slotFor(share bus.Share, at time.Time) (until int64) {
	width := max(int64(share.Span()/time.Second)/slotsPerWindow, 1)
	return (at.Add(share.Span()+clockSlack).Unix()/width + 1) * width
}

// add changes a slot's amount, within 0 and the largest int64.
func (t *tally) add(until, amount int64) {
	i, found := slices.BinarySearchFunc(t.Slots, until, func(s slot, until int64) int { return cmp.Compare(s.Until, until) })
	if !found {
		t.Slots = slices.Insert(t.Slots, i, slot{Until: until})
	}
	held := t.Slots[i].Amount
	t.Slots[i].Amount = max(held+min(amount, math.MaxInt64-held), 0)
}
