package journal

import (
	"bufio"
	"context"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/link"
)

// followPeriod spaces a follower's syncs, which would otherwise come with every decision.
const followPeriod = 20 * time.Millisecond

const fleetCursorName = "fleet.cursor"

// fleetCursor is the last entry that the fleet is known to have. If it is lost, more is merely kept.
type fleetCursor struct {
	received atomic.Uint64
	saved    uint64
}

func loadFleetCursor(dir history.Dir) *fleetCursor {
	var cursor fleetCursor
	text, _ := os.ReadFile(dir.File(fleetCursorName))
	cursor.saved, _ = strconv.ParseUint(string(text), 10, 64)
	cursor.received.Store(cursor.saved)
	return &cursor
}

func (c *fleetCursor) save(dir history.Dir) {
	if received := c.received.Load(); received != c.saved && dir.Replace(fleetCursorName, strconv.AppendUint(nil, received, 10)) == nil {
		c.saved = received
	}
}

// follow sends the lines after an entry, each once it is synced: a line that a power cut could take back
// must not leave the machine.
func (k *Keeper) follow(ctx context.Context, conn *link.Conn, after uint64) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	go func() {
		defer hangUp()
		k.hearAcknowledgements(conn, after)
	}()
	cursor, err := k.store.Dir().Cursor(after + 1)
	if err != nil {
		return
	}
	defer cursor.Close()
	out := bufio.NewWriterSize(conn, 64<<10)
	for {
		_, changed := k.store.Watch()
		synced, err := k.store.Sync()
		if err != nil || cursor.CopyTo(out, synced) != nil || out.Flush() != nil {
			return
		}
		select {
		case <-changed:
			history.Sleep(ctx, followPeriod)
		case <-ctx.Done():
			return
		}
	}
}

func (k *Keeper) hearAcknowledgements(conn *link.Conn, received uint64) {
	for request := (bus.JournalRequest{Follow: &received}); request.Follow != nil; {
		if k.fleet != nil {
			k.fleet.received.Store(*request.Follow)
		}
		if _, err := conn.Receive(&request); err != nil {
			return
		}
	}
}
