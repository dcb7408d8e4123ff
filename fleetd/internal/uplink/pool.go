package uplink

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"boxwood/bus"
	"boxwood/services/fleet"
)

// A box that is far behind reads in up to so many stretches at once, each of at least so many messages.
const stretches, leastStretch = 16, 8

// A pool is what this box has read of one budget. Each credential keeps a tally
// of its own spending, which no other can write, and the budget holds their sum.
type pool struct {
	prefix string
	share  bus.Share
	// revision is the last message under the prefix. A tally that it left out has
	// been replaced by a later one, so a write that expects this revision fails.
	revision uint64

	mu           sync.Mutex
	byCredential map[string]written
}

type written struct {
	tally
	sequence uint64
	// ends is the latest slot that a tally written then can hold.
	ends int64
}

func newPool(prefix string, share bus.Share) *pool {
	return &pool{prefix: prefix, share: share, byCredential: map[string]written{}}
}

// lifetime is how long a tally matters after it is written: a window, a slot, and
// a minute for the difference between the nodes' clocks.
func lifetime(share bus.Share) time.Duration {
	return share.Span() + share.Span()/slotsPerWindow + time.Minute
}

// catchUp reads the tallies that have been written since the revision.
func (p *pool) catchUp(ctx context.Context, stream jetstream.Stream) error {
	last, err := fleet.Last(ctx, stream, p.prefix)
	if err != nil || last.Sequence == p.revision {
		return err
	}
	if last.Sequence < p.revision { // what this box had read has expired, or was purged
		p.revision = 0
		clear(p.byCredential)
	}
	if last.Sequence == 0 {
		return nil
	}
	p.note(last)
	var group errgroup.Group
	length := max((last.Sequence-p.revision)/stretches, leastStretch)
	for from := p.revision + 1; from < last.Sequence; from += length {
		group.Go(func() error { return p.read(ctx, stream, from, min(from+length, last.Sequence)) })
	}
	if err = group.Wait(); err == nil {
		p.revision = last.Sequence
	}
	return err
}

func (p *pool) read(ctx context.Context, stream jetstream.Stream, from, before uint64) error {
	for from < before {
		next, err := stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(p.prefix+"*"))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		} else if err != nil {
			return err
		}
		p.note(next)
		from = next.Sequence + 1
	}
	return nil
}

func (p *pool) note(message *jetstream.RawStreamMsg) {
	w := written{sequence: message.Sequence, ends: message.Time.Add(lifetime(p.share)).Unix()}
	if fleet.Decode(message.Header, message.Data, &w.tally) != nil {
		w.Slots = []slot{{w.ends, math.MaxInt64}} // it may hold anything
	}
	credential := strings.TrimPrefix(message.Subject, p.prefix)
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.sequence > p.byCredential[credential].sequence {
		p.byCredential[credential] = w
	}
}

// tallies returns what the window now holds of one credential's spending, and of all.
// Whatever a credential has written, it takes nothing from another's, and lasts no
// longer than a window.
func (p *pool) tallies(credential string, now time.Time) (own, all tally) {
	for name, w := range p.byCredential {
		if w.ends <= now.Unix() {
			delete(p.byCredential, name)
		}
		for _, s := range w.Slots {
			if until := min(s.Until, w.ends); until > now.Unix() && s.Amount > 0 {
				if all.add(until, s.Amount); name == credential {
					own.add(until, s.Amount)
				}
			}
		}
	}
	return own, all
}
