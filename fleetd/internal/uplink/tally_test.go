package uplink

import (
	"math/rand/v2"
	"testing"
	"time"

	"boxwood/bus"
)

// A tally never grants more than a window may hold, and refuses only what is
// within a slot of the limit.
func TestTallyAgainstAnExactWindow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const window, limit = time.Hour, 100
	type grant struct {
		at     time.Time
		amount int64
	}
	var granted []grant
	within := func(now time.Time, span time.Duration) (sum int64) {
		for _, g := range granted {
			if now.Sub(g.at) <= span {
				sum += g.amount
			}
		}
		return sum
	}
	var state tally
	now := time.Unix(1_800_000_000, 0)
	for range 5000 {
		now = now.Add(time.Duration(random.Int64N(int64(2 * time.Minute))))
		amount := random.Int64N(12)
		_, err := state.take(bus.Share{Window: int64(window), Limit: limit, Amount: amount}, now)
		switch {
		case err == nil && within(now, window)+amount > limit:
			t.Fatalf("overspent at %v", now)
		case err == nil:
			granted = append(granted, grant{now, amount})
		case within(now, window+window/slotsPerWindow+2*clockSlack)+amount <= limit:
			t.Fatalf("refused with room at %v", now)
		}
	}
	if len(granted) < 1000 || len(state.Slots) > slotsPerWindow+2 {
		t.Errorf("%d grants in %d slots", len(granted), len(state.Slots))
	}
}
