package journal

import (
	"context"
	"time"

	"boxwood/services/history"
)

const (
	// sealPeriod is how long an entry goes unsigned at most.
	sealPeriod  = time.Second
	prunePeriod = 10 * time.Second
)

// keepUp seals what has been written and applies retention. It does nothing while the box is idle. Its
// failures need no report: one that matters fails the next append, and the others are tried again.
func (k *Keeper) keepUp(ctx context.Context, changed <-chan struct{}) {
	var pruned time.Time
	for ctx.Err() == nil {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
		if k.horizon.Load() > 0 && time.Since(pruned) > prunePeriod {
			k.prune()
			pruned = time.Now()
		}
		if history.Sleep(ctx, sealPeriod) {
			_, changed = k.store.Watch()
			_ = k.store.Checkpoint()
		}
	}
}

func (k *Keeper) prune() {
	received := k.received()
	if k.fleet != nil {
		k.fleet.save(k.store.Dir())
		received = min(received, k.fleet.received.Load())
	}
	_ = k.store.Prune(time.Duration(k.horizon.Load()), received)
}
