package decider

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"boxwood/bus"
	"boxwood/services/ledger"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// longestAct is how far before a window a rebuild begins, in order to meet the
// requests of the outcomes that fall inside it.
const longestAct = 24 * time.Hour

// open starts an epoch, and takes the state from the disk. If this run is new
// to the history, it records the start.
func (d *decider) open() error {
	if d.journal.epoch != nil {
		d.journal.epoch.Close()
	}
	var head bus.Head
	epoch, err := d.askHistory(bus.JournalRequest{Open: &bus.Retain{Horizon: int64(d.rules.Horizon() + longestAct)}}, &head)
	if err != nil {
		return err
	}
	if head.Error != "" {
		epoch.Close()
		return errors.New(head.Error)
	}
	d.journal, d.clock = newJournal(d.daemon.Conn, epoch, &head), newClock(d.setup.Boot, &head)
	if err := d.restore(&head); err != nil {
		epoch.Close()
		return err
	}
	d.replies.Purge()
	for _, r := range d.waiting {
		r.verdicts = nil // the permits that reached the disk are found again
	}
	if head.Run != d.setup.Run.ID {
		d.abandon("")
		d.control(bus.Control{Operation: bus.BoxStarted, Run: &d.setup.Run, Clock: &d.clock.Clock})
		d.recordPolicy()
	}
	return nil
}

// reopen tries until historyd is back. Meanwhile nothing is answered, and so
// nothing is permitted.
func (d *decider) reopen() {
	for d.open() != nil {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-d.daemon.Done():
			return
		}
	}
	d.resume()
}

// barrier waits until the entries so far are stored.
func (d *decider) barrier() error {
	return d.daemon.Expect(context.Background(), func(inbox string) { d.journal.flush(inbox, bus.Result(nil)) })
}

func (d *decider) askHistory(request bus.JournalRequest, answer any) (*link.Conn, error) {
	conn, err := d.daemon.Dial(bus.ServiceJournal)
	if err != nil {
		return nil, err
	}
	if err = conn.Send(request); err == nil && answer != nil {
		_, err = conn.Receive(answer)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("historyd did not answer: %w", err)
	}
	return conn, nil
}

func (d *decider) restore(head *bus.Head) error {
	if head.Seq == 0 {
		d.ledger = ledger.New(d.rules)
		return nil
	}
	request := bus.Restore{Key: d.rules.Key(), Through: head.Seq}
	switch now := d.clock.now(); {
	case head.Run != d.setup.Run.ID:
		request.Since = min(d.rules.Oldest(now, now), head.Time) - int64(longestAct)
	case d.ledger != nil:
		request.Since = min(d.rules.Oldest(now, d.ledger.RunStart)-int64(longestAct), d.ledger.RunStart)
	}
	var restored bus.Restored
	conn, err := d.askHistory(bus.JournalRequest{Restore: &request}, &restored)
	if err != nil {
		return err
	}
	defer conn.Close()
	stream := bufio.NewReaderSize(conn, 64<<10)
	state := ledger.New(d.rules)
	if restored.Bytes > 0 {
		snapshot := make([]byte, restored.Bytes)
		if _, err := io.ReadFull(stream, snapshot); err != nil {
			return err
		}
		if state, err = ledger.Restore(d.rules, snapshot); err != nil {
			return fmt.Errorf("the snapshot of the rules' state is unreadable: %w", err)
		}
	}
	replayed, err := replay(stream, state)
	if err != nil {
		return err
	}
	d.ledger = state
	d.journal.snapshotSeq, d.journal.snapshotBytes = head.Seq-replayed, int(restored.Bytes)
	return nil
}

// replay applies the entries up to an empty line, and reads historyd's last word.
func replay(stream *bufio.Reader, state *ledger.Ledger) (count uint64, err error) {
	for ; ; count++ {
		line, err := stream.ReadBytes('\n')
		if err != nil {
			return 0, fmt.Errorf("the history ended early: %w", err)
		}
		if len(line) == 1 {
			break
		}
		entry := new(bus.Entry)
		if err := bus.Unmarshal(line, entry); err != nil {
			return 0, fmt.Errorf("the history has an unreadable entry; run `box verify`: %w", err)
		}
		state.Apply(entry)
	}
	var end bus.Failed
	if err := link.Read(stream, &end); err != nil {
		return 0, err
	}
	if end.Error != "" {
		return 0, errors.New(end.Error)
	}
	return count, nil
}

// snapshot stores the state in the background, and closes the channel when it
// is done. A snapshot that fails costs the next start some time, and no more.
func (d *decider) snapshot() <-chan struct{} {
	d.journal.flush("", nil)
	data, err := d.ledger.Snapshot()
	request := bus.Snapshot{Epoch: d.journal.batch.Epoch, Key: d.rules.Key(), Seq: d.journal.next() - 1, Bytes: int64(len(data))}
	d.journal.snapshotSeq, d.journal.snapshotBytes = request.Seq, len(data)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err != nil {
			return
		}
		conn, err := d.askHistory(bus.JournalRequest{Snapshot: &request}, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(bus.Patience))
		if _, err := conn.Write(data); err == nil {
			_, _ = conn.Receive(&bus.Failed{})
		}
	}()
	return done
}

func (d *decider) recordPolicy() {
	installed := d.setup.Policy
	d.control(bus.Control{Operation: bus.PolicyInstalled, Run: &d.setup.Run, Policy: &installed})
}

// abandon ends as unknown the permits in flight whose ID has the prefix.
func (d *decider) abandon(prefix string) {
	for _, permit := range d.openPermits(prefix) {
		d.settle(permit, bus.Outcome{ID: permit.ID, Ending: vocabulary.Unknown})
	}
}
