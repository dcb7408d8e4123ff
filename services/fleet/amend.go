package fleet

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
)

const longestPause = 3 * time.Second

// Last returns the last message that any credential wrote under a prefix, or one
// numbered zero. The stream must not allow direct gets, so that its leader answers.
func Last(ctx context.Context, stream jetstream.Stream, prefix string) (*jetstream.RawStreamMsg, error) {
	last, err := stream.GetLastMsgForSubject(ctx, prefix+"*")
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return &jetstream.RawStreamMsg{}, nil
	}
	return last, err
}

// Amend stores what next returns under a prefix and this credential's name, provided
// that the last message under the prefix is still the one that next saw. If
// another writer came between, it calls next again.
func (c *Conn) Amend(ctx context.Context, prefix string, next func() (value any, saw uint64, err error), options ...jetstream.PublishOpt) error {
	for tries := time.Duration(2); ; tries = min(2*tries, 64) {
		began := time.Now()
		value, saw, err := next()
		if err != nil {
			return err
		}
		data, err := bus.Marshal(value)
		if err != nil {
			return err
		}
		_, err = c.JetStream.PublishMsg(ctx, Message(prefix+c.Name, data),
			append(options, jetstream.WithExpectLastSequenceForSubject(saw, prefix+"*"))...)
		if !Overtaken(err) {
			return err
		}
		// A try takes longer the more writers there are, so the pause is counted in tries.
		time.Sleep(rand.N(min(tries*time.Since(began), longestPause) + 1))
	}
}

// Overtaken reports whether a publish was refused because its subject had moved on.
func Overtaken(err error) bool {
	const wrongLastSequenceInFlight = 10164 // a cluster's answer while the other write is being replicated
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == wrongLastSequenceInFlight)
}
