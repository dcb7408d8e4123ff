package uplink

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/services/chain"
	"boxwood/services/durable"
	"boxwood/services/fleet"
)

// messageBytes is about how many bytes of whole lines go in one message.
const messageBytes = 512 << 10

// A cursor is how far the stream has the journal. Each message is published on
// the condition that the last one is Revision, so none is stored twice.
type cursor struct {
	Sent     uint64 `json:"sent"`     // the last entry that the stream has
	Revision uint64 `json:"revision"` // the stream's number of the last message
	// Trying is the last entry of a message that may or may not have been stored.
	Trying uint64 `json:"trying,omitzero"`
}

// upload returns when the stream has the end of this run.
func (u *uplink) upload() {
	var at cursor
	if text, err := os.ReadFile(u.cursorFile()); err == nil {
		// Without a cursor all is sent again, which `box fleet verify` reports.
		_ = bus.Unmarshal(text, &at)
	}
	if max(at.Sent, at.Trying) > u.setup.Stored {
		// The journal was cut short here. What follows goes up all the same, as the evidence.
		at.Sent, at.Trying = u.setup.Stored, 0
	}
	for u.follow(&at) != nil {
		time.Sleep(200 * time.Millisecond)
	}
}

func (u *uplink) cursorFile() string { return filepath.Join(u.setup.Dir, "cursor.json") }

func (u *uplink) save(at *cursor) error {
	text, err := bus.Marshal(at)
	if err != nil {
		return err
	}
	return durable.Replace(u.cursorFile(), text)
}

func (u *uplink) follow(at *cursor) error {
	if _, err := u.online(); err != nil {
		return err
	}
	journal, err := u.daemon.Dial(bus.ServiceJournal)
	if err != nil {
		return err
	}
	defer journal.Close()
	lines := bufio.NewReaderSize(journal, messageBytes)
	for {
		// The first of these starts the lines; each later one lets historyd prune.
		if err := journal.Send(bus.JournalRequest{Follow: &at.Sent}); err != nil {
			return err
		}
		message, last, through, err := gather(lines, at.Trying)
		if err == nil {
			err = u.publish(at, message, through)
		}
		if err != nil {
			return err
		}
		if through > u.setup.Stored && endsRun(last) {
			return errors.Join(u.save(at), journal.Send(bus.JournalRequest{Follow: &at.Sent}))
		}
	}
}

// gather reads the lines that are ready, or exactly those up to entry until.
func gather(lines *bufio.Reader, until uint64) (message, last []byte, through uint64, err error) {
	for {
		if last, err = lines.ReadBytes('\n'); err != nil {
			return nil, nil, 0, err
		}
		message = append(message, last...)
		if until == 0 && lines.Buffered() > 0 && len(message) < messageBytes {
			continue
		}
		_, link, err := chain.Split(last)
		if err != nil || link.N >= until {
			return message, last, link.N, err
		}
	}
}

func (u *uplink) publish(at *cursor, lines []byte, through uint64) error {
	again := at.Trying != 0
	at.Trying = through
	if err := u.save(at); err != nil {
		return err
	}
	ack, err := u.cluster.JetStream.PublishMsg(context.Background(), fleet.Message(fleet.Log+string(u.id), lines),
		jetstream.WithExpectLastSequencePerSubject(at.Revision))
	if err == nil {
		*at = cursor{Sent: through, Revision: ack.Sequence}
		return nil
	}
	revision, known := lastRevision(err)
	switch {
	case known && again && revision > at.Revision: // the earlier try was stored
		*at = cursor{Sent: through, Revision: revision}
		return nil
	case known:
		at.Trying, at.Revision = 0, revision
	case !again && fleet.Overtaken(err):
		at.Trying = 0
	}
	return err
}

// lastRevision reads, from the refusal of a publish, where its subject stands. A
// box may read nothing of the stream, and so has no other way to learn it.
func lastRevision(err error) (revision uint64, known bool) {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	if !ok || refusal.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequence {
		return 0, false
	}
	_, err = fmt.Sscan(strings.TrimPrefix(refusal.Description, "wrong last sequence:"), &revision)
	return revision, err == nil
}

func endsRun(line []byte) bool {
	var entry bus.Entry
	return bytes.Contains(line, []byte(bus.BoxStopped)) && bus.Unmarshal(line, &entry) == nil &&
		entry.Control != nil && entry.Control.Operation == bus.BoxStopped
}
