package journal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"boxwood/bus"
	"boxwood/services/link"
)

// maxSnapshot is far above the state of any window that fits in memory.
const maxSnapshot = 4 << 30

// serve answers one request on a direct socket. A failed send needs no handling: the asker has gone.
func (k *Keeper) serve(ctx context.Context, conn bus.Dialled) {
	var request bus.JournalRequest
	_, err := conn.Receive(&request)
	switch fromPolicyd := conn.From == bus.Policyd; {
	case err != nil:
	case fromPolicyd && request.Open:
		k.serveEpoch(conn.Conn)
	case fromPolicyd && request.Restore != nil:
		_ = conn.Send(failed(k.restore(conn.Conn, request.Restore)))
	case fromPolicyd && request.Snapshot != nil:
		_ = conn.Send(failed(k.saveSnapshot(ctx, conn, request.Snapshot)))
	case request.Follow != nil:
		k.follow(ctx, conn.Conn, *request.Follow)
	}
	conn.Close()
}

func failed(err error) bus.Failed {
	if err == nil {
		return bus.Failed{}
	}
	return bus.Failed{Error: err.Error()}
}

// restore sends everything but the closing frame.
func (k *Keeper) restore(conn *link.Conn, request *bus.Restore) (err error) {
	state, cursor := k.store.Dir().Snapshot(request.Key, request.Through)
	if cursor == nil {
		cursor, err = k.store.Dir().SegmentAt(request.Since)
	}
	_ = conn.Send(bus.Restored{Bytes: int64(len(state))})
	out := bufio.NewWriterSize(conn, 64<<10)
	_, _ = out.Write(state) // Flush reports it
	if err == nil {
		defer cursor.Close()
		err = cursor.CopyTo(out, request.Through)
	}
	return errors.Join(err, out.WriteByte('\n'), out.Flush())
}

func (k *Keeper) saveSnapshot(ctx context.Context, conn io.Reader, snapshot *bus.Snapshot) error {
	if snapshot.Bytes < 0 || snapshot.Bytes > maxSnapshot {
		return fmt.Errorf("a snapshot may have at most %d GiB", maxSnapshot>>30)
	}
	state := make([]byte, snapshot.Bytes)
	if _, err := io.ReadFull(conn, state); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, bus.Patience)
	defer cancel()
	for {
		// The head is read first: if the epoch is current after that, the entries up to the head are its own.
		head, changed := k.store.Watch()
		if !k.isCurrent(snapshot.Epoch) {
			return errors.New("the snapshot's epoch has ended")
		}
		if head >= snapshot.Seq {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("record %d, which the snapshot follows, never came", snapshot.Seq)
		}
	}
	k.saving.Lock()
	defer k.saving.Unlock()
	return k.store.SaveSnapshot(snapshot.Key, snapshot.Seq, state)
}
