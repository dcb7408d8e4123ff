package decider

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"boxwood/bus"
	"boxwood/services/ledger"
	"boxwood/services/link"
	"boxwood/services/policy"
)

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
	conn, err := d.askHistory(bus.JournalRequest{Restore: &request})
	if err == nil {
		err = hearHistory(conn, &restored)
	}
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
	d.journal.send()
	data, err := d.ledger.Snapshot()
	request := bus.Snapshot{Epoch: d.journal.name, Key: d.rules.Key(), Seq: d.journal.next() - 1, Bytes: int64(len(data))}
	d.journal.snapshotSeq, d.journal.snapshotBytes = request.Seq, len(data)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err != nil {
			return
		}
		conn, err := d.askHistory(bus.JournalRequest{Snapshot: &request})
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
