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
	"boxwood/services/policy"
)

const (
	// longestAct is how far before a window a rebuild begins, in order to meet
	// the requests of the outcomes that fall inside it.
	longestAct = 24 * time.Hour
	retainFor  = time.Hour
)

// open starts an epoch, takes the state from the disk, and records whatever of
// the launcher's orders the disk lacks.
func (d *decider) open() error {
	if d.journal.epoch != nil {
		d.journal.epoch.Close()
	}
	var head bus.Head
	epoch, err := d.askHistory(bus.JournalRequest{Open: d.needs(time.Now().UnixNano(), 0)}, &head)
	if err != nil {
		return err
	}
	d.journal = newJournal(epoch, &head)
	resumed := head.Run == d.setup.Run.ID
	var since int64
	if !resumed {
		since = d.rules.Oldest(head.Time, head.Time) - int64(longestAct)
	} else if d.ledger != nil {
		since = d.since(d.rules)
	}
	state, err := d.restore(d.rules, since)
	if err != nil {
		epoch.Close()
		return err
	}
	d.ledger, d.replies = state, recent[[]byte]{}
	d.clock = newClock(d.setup.Boot, &head, state.TimeAt(time.Now().UnixNano()))
	if resumed {
		d.journal.batch.Sync = true // historyd may have ended between a write and its sync
		d.recallTools()
	} else {
		d.abandon(all)
		d.control(bus.Control{Operation: bus.BoxStarted, Run: &d.setup.Run, Clock: &d.clock.Clock})
	}
	if state.Policy != ledger.Digest(&d.setup.Policy) {
		d.recordPolicy()
	}
	d.recordPause()
	for _, r := range d.waiting {
		r.rewind(state)
	}
	d.retain()
	return nil
}

// recallTools gives the rules the MCP tools that the history has. Should that
// fail, calls to them are pending, and mcpd offers them again.
func (d *decider) recallTools() {
	if d.ledger.Tools == nil && len(d.setup.Policy.Servers) == 0 {
		return
	}
	if rules, err := ledger.Load(&d.setup.Policy, d.ledger.Tools); err == nil && d.ledger.Switch(rules) == nil {
		d.rules = rules
	} else {
		d.ledger.Tools = nil
	}
}

// since is the time from which the history gives some rules' state, and the run's.
func (d *decider) since(rules *policy.Rules) int64 {
	return min(rules.Oldest(d.ledger.Time, d.ledger.RunStart)-int64(longestAct), d.ledger.RunStart)
}

// retain tells historyd what the rules need kept. For a window that spans the
// run that grows, so it is told again well before its margin is used up.
func (d *decider) retain() {
	if now := d.clock.now(); now > d.journal.retainedUntil {
		d.journal.retainedUntil = now + int64(retainFor)
		d.journal.batch.Horizon = d.needs(now, d.ledger.RunStart).Horizon
	}
}

func (d *decider) needs(now, runStart int64) *bus.Retain {
	return &bus.Retain{Horizon: now - d.rules.Oldest(now, runStart) + int64(longestAct)}
}

// reopen tries until historyd is back. Meanwhile nothing is answered, and so
// nothing is permitted.
func (d *decider) reopen() {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := d.open()
		if err == nil {
			break
		}
		if pause == time.Second {
			d.warn("everything is denied until the history can be read: " + err.Error())
		}
		select {
		case <-time.After(pause):
		case <-d.daemon.Done():
			return
		}
	}
	d.resume()
}

// barrier waits until the entries so far are stored.
func (d *decider) barrier() error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go func(ended <-chan struct{}) {
		select {
		case <-ended:
			// A failed write's own reason comes over the bus, a little later.
			time.AfterFunc(time.Second, func() { cancel(errors.New("historyd stopped recording; see `box status`")) })
		case <-ctx.Done():
		}
	}(d.journal.ended)
	return d.daemon.Expect(ctx, func(inbox string) { d.journal.flush(inbox, bus.Result(nil)) })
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

// restore builds the state of some rules after the entries so far, which must
// be stored. A snapshot only saves time, so one that is unreadable is passed over.
func (d *decider) restore(rules *policy.Rules, since int64) (*ledger.Ledger, error) {
	request := bus.Restore{Key: rules.Key(), Since: since, Through: d.journal.next() - 1}
	if request.Through == 0 {
		return ledger.New(rules), nil
	}
	state, err := d.read(rules, request)
	if errors.Is(err, errSnapshot) {
		request.Key = ""
		return d.read(rules, request)
	}
	return state, err
}

var errSnapshot = errors.New("the snapshot of the rules' state is unreadable")

func (d *decider) read(rules *policy.Rules, request bus.Restore) (*ledger.Ledger, error) {
	var restored bus.Restored
	conn, err := d.askHistory(bus.JournalRequest{Restore: &request}, &restored)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	stream := bufio.NewReaderSize(conn, 64<<10)
	state := ledger.New(rules)
	if restored.Bytes > 0 {
		snapshot := make([]byte, restored.Bytes)
		if _, err := io.ReadFull(stream, snapshot); err != nil {
			return nil, err
		}
		if state, err = ledger.Restore(rules, snapshot); err != nil {
			return nil, errSnapshot
		}
	}
	replayed, err := d.replay(stream, state)
	if err != nil {
		return nil, err
	}
	d.journal.snapshotSeq, d.journal.snapshotBytes = request.Through-replayed, int(restored.Bytes)
	return state, nil
}

// replay applies the entries up to an empty line, and reads historyd's last word.
func (d *decider) replay(stream *bufio.Reader, state *ledger.Ledger) (count uint64, err error) {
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
		if state.Apply(entry); entry.Verdict != nil && !entry.Verdict.Permit {
			d.denials.add(entry.ID, entry.Verdict, 256)
		}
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
	request := bus.Snapshot{Epoch: d.journal.name, Key: d.rules.Key(), Seq: d.journal.next() - 1, Bytes: int64(len(data))}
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
