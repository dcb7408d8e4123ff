package uplink

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/services/fleet"
)

// spendLimit bounds a reservation, with its retries among racing boxes.
const spendLimit = 20 * time.Second

// budgets reserves shares of the fleet's budgets. It goes by the cluster's
// clock, so that a box whose own is wrong frees nothing early.
type budgets struct {
	online func() (*fleet.Conn, error)
	// claims are what recent acts reserved. A share that is forgotten stays spent.
	claims *lru.Cache[string, []claim]

	turn    sync.Mutex // a box's acts would only race each other
	cluster *fleet.Conn
	stream  jetstream.Stream
	pools   *lru.Cache[string, *pool]
	// The cluster's time was info's, a moment before this machine's was readAt.
	info   jetstream.StreamInfo
	readAt time.Time
}

type claim struct {
	bus.Share
	until int64
}

func newBudgets(online func() (*fleet.Conn, error)) *budgets {
	claims, _ := lru.New[string, []claim](1 << 14) // only a size below 1 fails
	pools, _ := lru.New[string, *pool](256)
	return &budgets{online: online, claims: claims, pools: pools}
}

func (b *budgets) spend(_ bus.Identity, spend bus.Spend) (bus.Spent, error) {
	b.turn.Lock()
	defer b.turn.Unlock()
	var err error
	if b.cluster, err = b.online(); err != nil {
		return bus.Spent{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), spendLimit)
	defer cancel()
	if err := b.readClock(ctx); err != nil {
		return bus.Spent{}, err
	}
	claims, known := b.claims.Get(spend.ID)
	if spend.Settle {
		b.claims.Remove(spend.ID)
		return bus.Spent{}, b.giveBack(ctx, claims, spend.Shares)
	} else if known {
		return bus.Spent{}, nil
	}
	for _, share := range spend.Shares {
		var until int64
		err := b.amend(ctx, share, func(own *tally, all tally, now time.Time) error {
			until = slotFor(share, now)
			own.add(until, max(share.Amount, 0))
			return all.admit(share, now)
		})
		if err != nil {
			_ = b.giveBack(ctx, claims, nil) // what cannot be given back stays spent
			if full, ok := errors.AsType[noRoom](err); ok {
				return bus.Spent{Over: share.Rule, RetryAfter: int64(full.wait / time.Second)}, nil
			}
			return bus.Spent{}, err
		}
		claims = append(claims, claim{share, until})
	}
	b.claims.Add(spend.ID, claims)
	return bus.Spent{}, nil
}

func (b *budgets) giveBack(ctx context.Context, claims []claim, used []bus.Share) error {
	for _, c := range claims {
		unused := c.Amount
		if i := slices.IndexFunc(used, func(s bus.Share) bool { return budgetName(s) == budgetName(c.Share) }); i >= 0 {
			unused -= max(used[i].Amount, 0)
		}
		if unused == 0 {
			continue
		}
		err := b.amend(ctx, c.Share, func(own *tally, _ tally, _ time.Time) error {
			own.add(c.until, -unused)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *budgets) readClock(ctx context.Context) error {
	// The date moves while the machine sleeps, and the time that has elapsed does not.
	elapsed, byDate := time.Since(b.readAt), time.Since(b.readAt.Round(0))
	if b.stream != nil && elapsed < time.Minute && (byDate-elapsed).Abs() < clockSlack/2 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, fleet.Timeout)
	defer cancel()
	stream, err := b.cluster.Stream(ctx, fleet.SpendStream)
	if err != nil {
		return err
	}
	info, err := stream.Info(ctx)
	if err != nil {
		return err
	}
	if !info.Created.Equal(b.info.Created) {
		b.pools.Purge() // a new stream numbers its messages anew
	}
	b.stream, b.info, b.readAt = stream, *info, time.Now()
	return nil
}

// amend changes this credential's tally of a budget, given all the credentials' together.
func (b *budgets) amend(ctx context.Context, share bus.Share, change func(own *tally, all tally, now time.Time) error) error {
	prefix := fleet.Spend + budgetName(share) + "."
	known, ok := b.pools.Get(prefix)
	if !ok {
		known = newPool(prefix, share)
		b.pools.Add(prefix, known)
	}
	// Time runs out in a read. A write that was given up could stand, and spend a share for nothing.
	writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), spendLimit+fleet.Timeout)
	defer cancel()
	return b.cluster.Amend(writing, prefix, func() (any, uint64, error) {
		if err := known.catchUp(ctx, b.stream); err != nil {
			return nil, 0, err
		}
		now := b.info.TimeStamp.Add(time.Since(b.readAt))
		own, all := known.tallies(b.cluster.Name, now)
		err := change(&own, all, now)
		return own, known.revision, err
	}, jetstream.WithMsgTTL(lifetime(share)))
}

func budgetName(share bus.Share) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %d", share.Rule, share.Key, share.Window)))
}
