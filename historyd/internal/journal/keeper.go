// Package journal is historyd's side of the protocol with policyd. It writes each batch and only then
// delivers the verdict that waits on it, so nothing is permitted that is not on record.
package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/services/history"
)

// maxGroup bounds how many batches share one sync, so that a flood cannot put it off for ever.
const maxGroup = 1024

// Keeper stores the journal.
type Keeper struct {
	daemon   *bus.Daemon
	store    *history.Store
	batches  <-chan *nats.Msg
	received func() uint64 // the last entry that every target has
	fleet    *fleetCursor  // nil without a fleet
	horizon  atomic.Int64
	saving   sync.Mutex // one snapshot at a time

	mu    sync.Mutex // held while batches are stored, and while the epoch changes
	epoch string
	lease io.Closer // policyd's socket for the epoch
	// needSync says that the replies in waiting, and any that follow them, wait for a sync.
	needSync bool
	waiting  []bus.Batch
}

// Listen subscribes to policyd's batches.
func Listen(d *bus.Daemon, store *history.Store, fleet bool, received func() uint64) (*Keeper, error) {
	batches, err := d.Listen(bus.VerbJournal)
	k := &Keeper{daemon: d, store: store, batches: batches, received: received}
	if fleet {
		k.fleet = loadFleetCursor(store.Dir())
	}
	return k, err
}

// Run serves until the launcher ends the daemon, or the history can no longer be trusted to be as written.
func (k *Keeper) Run() error {
	ctx, stop := context.WithCancel(context.Background())
	var upkeep sync.WaitGroup
	defer upkeep.Wait()
	defer stop()
	upkeep.Go(func() { k.keepUp(ctx) })
	go func() {
		for dialled := range k.daemon.Accept(bus.ServiceJournal) {
			go k.serve(ctx, dialled)
		}
	}()
	for {
		select {
		case message := <-k.batches:
			if err := k.storeGroup(message); err != nil {
				return err
			}
		case <-k.daemon.Done():
			return nil
		}
	}
}

// storeGroup stores a batch and those queued behind it, with one sync for them all.
func (k *Keeper) storeGroup(first *nats.Msg) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.storeBatch(first.Data)
	for n := 1; err == nil && n < maxGroup && len(k.batches) > 0; n++ {
		err = k.storeBatch((<-k.batches).Data)
	}
	if err == nil && k.needSync {
		_, err = k.store.Sync()
	}
	for _, batch := range k.waiting {
		k.reply(&batch, err)
	}
	clear(k.waiting)
	k.waiting, k.needSync = k.waiting[:0], false
	return err
}

// storeBatch returns only the errors that end the daemon.
func (k *Keeper) storeBatch(data []byte) error {
	batch, err := bus.DecodeBatch(data)
	if err != nil {
		k.endEpoch()
		return nil
	}
	if k.epoch == "" || batch.Epoch != k.epoch {
		return nil
	}
	if err := k.store.Append(&batch); err != nil {
		// policyd is now ahead of the disk. Ending the epoch makes it start again from what is stored.
		k.endEpoch()
		if !errors.Is(err, history.ErrOutOfSequence) {
			k.reply(&batch, err)
		}
		if errors.Is(err, history.ErrBroken) {
			return err
		}
		return nil
	}
	if k.needSync = k.needSync || batch.Sync; k.needSync {
		k.waiting = append(k.waiting, batch)
	} else {
		k.reply(&batch, nil)
	}
	return nil
}

func (k *Keeper) reply(batch *bus.Batch, failure error) {
	if batch.Inbox == "" {
		return
	}
	if failure != nil {
		batch.Reply = bus.Failure(fmt.Errorf("the box cannot record this, so it does not allow it: %w", failure))
	}
	_ = k.daemon.Deliver(batch.Inbox, batch.Reply) // a reply that is lost is asked for again
}

func (k *Keeper) endEpoch() {
	if k.lease != nil {
		k.lease.Close()
	}
	k.epoch, k.lease = "", nil
}

// beginEpoch disowns every batch that is still on its way, so that the head it returns is final.
func (k *Keeper) beginEpoch(lease io.Closer) bus.Head {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.endEpoch()
	k.epoch, k.lease = rand.Text()[:8], lease
	head := k.store.Head()
	head.Epoch = k.epoch
	return head
}

func (k *Keeper) isCurrent(epoch string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return epoch != "" && epoch == k.epoch
}
