package uplink

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/services/fleet"
)

func (p *pool) write(credential string, data []byte, at time.Time) {
	p.revision++
	message := fleet.Message(p.prefix+credential, data)
	p.note(&jetstream.RawStreamMsg{Subject: message.Subject, Header: message.Header, Data: data, Sequence: p.revision, Time: at})
}

func (p *pool) take(credential string, amount int64, now time.Time) error {
	share := p.share
	share.Amount = amount
	own, all := p.tallies(credential, now)
	if err := all.admit(share, now); err != nil {
		return err
	}
	own.add(slotFor(share, now), amount)
	data, err := bus.Marshal(own)
	p.write(credential, data, now)
	return err
}

// A budget never grants more than a window may hold, and refuses only what is
// within a slot of the limit.
func TestABudgetAgainstAnExactWindow(t *testing.T) {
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
	state := newPool("budget.", bus.Share{Window: int64(window), Limit: limit})
	now := time.Unix(1_800_000_000, 0)
	for range 5000 {
		now = now.Add(time.Duration(random.Int64N(int64(2 * time.Minute))))
		amount := random.Int64N(12)
		err := state.take(fmt.Sprint("box", random.IntN(5)), amount, now)
		switch {
		case err == nil && within(now, window)+amount > limit:
			t.Fatalf("overspent at %v", now)
		case err == nil:
			granted = append(granted, grant{now, amount})
		case within(now, window+window/slotsPerWindow+2*clockSlack)+amount <= limit:
			t.Fatalf("refused with room at %v", now)
		}
	}
	if _, all := state.tallies("", now); len(granted) < 1000 || len(all.Slots) > slotsPerWindow+2 {
		t.Errorf("%d grants in %d slots", len(granted), len(all.Slots))
	}
}

// Whatever one credential writes, another's spending stands, and the budget reopens after a window.
func FuzzATallyFreesNothingOfAnothers(f *testing.F) {
	for _, seed := range []string{
		`{}`, `nonsense`, `{"slots":[{"until":1800003000,"amount":-100}]}`, `{"slots":[{"until":9000000000,"amount":5}]}`,
		`{"slots":[{"until":1800003000,"amount":9223372036854775807},{"until":1800002000,"amount":9223372036854775807}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		share, now := bus.Share{Window: int64(time.Hour), Limit: 100}, time.Unix(1_800_000_000, 0)
		state := newPool("budget.", share)
		if err := state.take("honest", 100, now); err != nil {
			t.Fatal(err)
		}
		state.write("other", data, now)
		if _, full := errors.AsType[noRoom](state.take("honest", 1, now.Add(time.Minute))); !full {
			t.Fatal("the budget was overspent")
		}
		if err := state.take("honest", 100, now.Add(lifetime(share))); err != nil {
			t.Fatal(err)
		}
	})
}
