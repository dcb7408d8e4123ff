package journal

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/link"
)

// maxGroup bounds how many batches share one sync, so that a flood cannot put it off for ever.
const maxGroup = 1024

// An epoch is one policyd's unbroken run of batches.
type epoch struct {
	*Keeper
	name   string
	socket *link.Conn
	stream *bufio.Reader
	frame  []byte
	// waiting are the replies behind a sync.
	waiting []bus.Batch
}

// takeOver ends the current epoch, and returns with the right to append.
func (k *Keeper) takeOver(next *epoch) {
	if last := k.current.Swap(next); last != nil {
		last.socket.Close()
	}
	k.writing.Lock()
}

func (k *Keeper) isCurrent(name string) bool {
	current := k.current.Load()
	return current != nil && current.name == name
}

// serveEpoch tells policyd where the history ends, and stores its batches from there. After any failure
// policyd is ahead of the disk, and the end of the socket makes it start again from what is stored.
func (k *Keeper) serveEpoch(socket *link.Conn) {
	e := &epoch{Keeper: k, name: rand.Text()[:8], socket: socket, stream: bufio.NewReaderSize(socket, 64<<10)}
	k.takeOver(e)
	defer k.writing.Unlock()
	defer k.current.CompareAndSwap(e, nil)
	head := k.store.Head()
	head.Epoch = e.name
	err := socket.Send(head)
	for err == nil {
		err = e.storeGroup()
	}
	if errors.Is(err, history.ErrBroken) {
		select {
		case k.broken <- err:
		default:
		}
	}
}

// storeGroup stores a batch and those that have come behind it, with one sync for them all.
func (e *epoch) storeGroup() error {
	err := e.storeBatch()
	for err == nil && e.stream.Buffered() > 0 && len(e.waiting) < maxGroup {
		err = e.storeBatch()
	}
	if len(e.waiting) == 0 {
		return err
	}
	_, failure := e.store.Sync()
	for _, batch := range e.waiting {
		e.reply(&batch, failure)
	}
	clear(e.waiting)
	e.waiting = e.waiting[:0]
	return errors.Join(err, failure)
}

func (e *epoch) storeBatch() (err error) {
	if e.frame, err = link.ReadBytes(e.stream, e.frame); err != nil {
		return err
	}
	batch, err := bus.DecodeBatch(e.frame)
	if err != nil {
		return err
	}
	if batch.Horizon != 0 {
		e.horizon.Store(batch.Horizon)
	}
	if err = e.store.Append(&batch); err == nil && (batch.Sync || len(e.waiting) > 0) {
		e.waiting = append(e.waiting, bus.Batch{Inbox: batch.Inbox, Reply: bytes.Clone(batch.Reply)})
	} else {
		e.reply(&batch, err)
	}
	return err
}

func (e *epoch) reply(batch *bus.Batch, failure error) {
	if batch.Inbox == "" {
		return
	}
	if failure != nil {
		batch.Reply = bus.Failure(fmt.Errorf("the box cannot record this, so it does not allow it: %w", failure))
	}
	_ = e.daemon.Deliver(batch.Inbox, batch.Reply) // a reply that is lost is asked for again
}
