package decider

import (
	"context"
	"errors"
	"fmt"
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

// open takes up the epoch that was asked for and the state on the disk, and
// records whatever of the launcher's orders the disk lacks.
func (d *decider) open(epoch *link.Conn) error {
	var head bus.Head
	if err := hearHistory(epoch, &head); err != nil {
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
		d.journal.batch.Horizon = now - d.rules.Oldest(now, d.ledger.RunStart) + int64(longestAct)
	}
}

// reopen tries until historyd is back. Meanwhile nothing is answered, and so
// nothing is permitted.
func (d *decider) reopen() {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		d.journal.epoch.Close()
		epoch, err := d.askHistory(bus.JournalRequest{Open: true})
		if err == nil {
			err = d.open(epoch)
		}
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
	return d.daemon.Expect(ctx, func(inbox string) {
		d.journal.flush(inbox, bus.Result(nil))
		d.journal.send()
	})
}

func (d *decider) askHistory(request bus.JournalRequest) (*link.Conn, error) {
	conn, err := d.daemon.Dial(bus.ServiceJournal)
	if err == nil {
		_ = conn.Send(request) // the answer fails too
	}
	return conn, err
}

// hearHistory reads the first frame of an answer, or closes the socket.
func hearHistory(conn *link.Conn, answer any) error {
	if _, err := conn.Receive(answer); err != nil {
		conn.Close()
		return fmt.Errorf("historyd did not answer: %w", err)
	}
	return nil
}

func (d *decider) recordPolicy() {
	installed := d.setup.Policy
	d.control(bus.Control{Operation: bus.PolicyInstalled, Run: &d.setup.Run, Policy: &installed})
}
