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
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/services/fleet"
)

// spendLimit bounds a reservation, with its retries among racing boxes.
const spendLimit = 20 * time.Second

// budgets reserves shares of the fleet's budgets. It goes by the cluster's
// clock, so that a box whose own is wrong frees nothing early.
type budgets struct {
	cluster *fleet.Conn
	// claims are what recent acts reserved. A share that is forgotten stays spent.
	claims *lru.Cache[string, []claim]

	turn   sync.Mutex // a box's acts would only race each other
	stream jetstream.Stream
	// The cluster's time was clusterTime, a moment before this machine's was readAt.
	clusterTime, readAt time.Time
}

type claim struct {
	bus.Share
	until int64
}

func newBudgets(cluster *fleet.Conn) *budgets {
	claims, _ := lru.New[string, []claim](1 << 14) // only a size below 1 fails
	return &budgets{cluster: cluster, claims: claims}
}

func (b *budgets) spend(_ bus.Identity, spend bus.Spend) (bus.Spent, error) {
	b.turn.Lock()
	defer b.turn.Unlock()
	if !b.cluster.IsConnected() {
		return bus.Spent{}, nats.ErrNoServers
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
		err := b.register(share).Update(ctx, func(t *tally) (err error) {
			until, err = t.take(share, b.now())
			return err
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
		if err := b.register(c.Share).Update(ctx, func(t *tally) error { t.add(c.until, -unused); return nil }); err != nil {
			return err
		}
	}
	return nil
}

func (b *budgets) readClock(ctx context.Context) error {
	if b.stream != nil && time.Now().Round(0).Sub(b.readAt.Round(0)).Abs() < time.Minute {
		return nil // by the date, which also moves while the machine sleeps
	}
	ctx, cancel := context.WithTimeout(ctx, fleet.Timeout)
	defer cancel()
	stream, err := b.cluster.Stream(ctx, fleet.SpendStream)
	if err == nil {
		b.stream, b.clusterTime, b.readAt = stream, stream.CachedInfo().TimeStamp, time.Now()
	}
	return err
}

func (b *budgets) now() time.Time { return b.clusterTime.Add(time.Since(b.readAt)) }

func (b *budgets) register(share bus.Share) fleet.Register[tally] {
	return fleet.Register[tally]{Conn: b.cluster, Stream: b.stream, Prefix: fleet.Spend + budgetName(share) + "."}
}

func budgetName(share bus.Share) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %d", share.Rule, share.Key, share.Window)))
}
