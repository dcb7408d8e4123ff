// Package journal is historyd's side of the protocol with policyd. It writes each batch and only then
// delivers the verdict that waits on it, so nothing is permitted that is not on record.
package journal

import (
	"context"
	"sync"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/services/history"
)

// Keeper stores the journal.
type Keeper struct {
	daemon   *bus.Daemon
	store    *history.Store
	received func() uint64 // the last entry that every target has
	fleet    *fleetCursor  // nil without a fleet
	horizon  atomic.Int64
	saving   sync.Mutex // one snapshot at a time
	broken   chan error

	current atomic.Pointer[epoch]
	writing sync.Mutex // held by the epoch that may append
}

// NewKeeper returns the keeper of a store.
func NewKeeper(d *bus.Daemon, store *history.Store, fleet bool, received func() uint64) *Keeper {
	k := &Keeper{daemon: d, store: store, received: received, broken: make(chan error, 1)}
	if fleet {
		k.fleet = loadFleetCursor(store.Dir())
	}
	return k
}

// Run serves until the launcher ends the daemon, or the history can no longer be trusted to be as written.
// Nothing is appended after it has returned.
func (k *Keeper) Run() (err error) {
	ctx, stop := context.WithCancel(context.Background())
	var upkeep sync.WaitGroup
	defer upkeep.Wait()
	defer stop()
	_, changed := k.store.Watch() // before anything is appended
	upkeep.Go(func() { k.keepUp(ctx, changed) })
	for {
		select {
		case dialled := <-k.daemon.Accept(bus.ServiceJournal):
			go k.serve(ctx, dialled)
			continue
		case err = <-k.broken:
		case <-k.daemon.Done():
		}
		k.takeOver(nil)
		return err
	}
}
