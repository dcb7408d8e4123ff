package fleet

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
)

// A Register is a value that many may change: the last message under a prefix,
// which each writer follows with its own name. Its stream must not allow direct
// gets, so that the leader answers every read.
type Register[Value any] struct {
	Conn   *Conn
	Stream jetstream.Stream
	Prefix string
}

// LookBack bounds how many stray messages a read steps over.
// A stream keeps more than that of each subject, so strays never push a value out.
const LookBack = 8

// Read returns the value, which is zero at first, and its revision.
func (r Register[Value]) Read(ctx context.Context) (value Value, revision uint64, err error) {
	last, err := r.Stream.GetLastMsgForSubject(ctx, r.Prefix+"*")
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return value, 0, nil
	} else if err != nil {
		return value, 0, err
	}
	revision = last.Sequence
	for seq := revision; !Genuine(last.Header); {
		if seq--; seq == 0 {
			return value, revision, nil
		}
		if revision-seq > LookBack {
			return value, 0, fmt.Errorf("%s ends in messages that are not Boxwood's; purge them", r.Prefix+"*")
		}
		earlier, err := r.Stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(r.Prefix+"*"))
		if err != nil {
			return value, 0, err
		}
		last = earlier
	}
	return value, revision, bus.Unmarshal(last.Data, &value)
}

// Update applies change to the latest value, again if another writer came
// between. An error from change leaves the value as it was.
func (r Register[Value]) Update(ctx context.Context, change func(*Value) error) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		value, revision, err := r.Read(ctx)
		if err == nil {
			err = change(&value)
		}
		if err != nil {
			return err
		}
		data, err := bus.Marshal(value)
		if err != nil {
			return err
		}
		_, err = r.Conn.JetStream.PublishMsg(ctx, Message(r.Prefix+r.Conn.Name, data),
			jetstream.WithExpectLastSequenceForSubject(revision, r.Prefix+"*"))
		if !Overtaken(err) {
			return err
		}
		time.Sleep(rand.N(pause))
	}
}

// Overtaken reports whether a publish was refused because its subject had moved on.
func Overtaken(err error) bool {
	const wrongLastSequenceInFlight = 10164 // a cluster's answer while the other write is being replicated
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == wrongLastSequenceInFlight)
}
