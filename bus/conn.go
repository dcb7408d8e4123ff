package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// MaxMessage is the size of the largest message on the bus.
const MaxMessage = 16 << 20

// Patience is how long a request goes without any answer before it fails.
const Patience = 10 * time.Second

const (
	resendAfter     = 500 * time.Millisecond
	resendAtMost    = 2 * time.Second
	resendIfUnheard = 10 * time.Millisecond
)

// A Conn is one identity's connection to the bus.
type Conn struct {
	Identity Identity
	nats     *nats.Conn
	nonce    string // tells this connection from the identity's others
	counter  atomic.Uint64
	waiting  sync.Map // reply subject -> chan []byte
	closed   chan struct{}
}

type dialled struct{ net.Conn }

func (d dialled) Dial(string, string) (net.Conn, error) { return d.Conn, nil }

// Connect speaks as id on a socket that the launcher has bound to id.
func Connect(socket net.Conn, id Identity) (*Conn, error) {
	c := &Conn{Identity: id, nonce: strings.ToLower(rand.Text()[:10]), closed: make(chan struct{})}
	var err error
	c.nats, err = nats.Connect("bus", nats.SetCustomDialer(dialled{socket}), nats.SkipHostLookup(),
		nats.Name(string(id)), nats.NoReconnect(), nats.Timeout(Patience), nats.PingInterval(0),
		nats.WriteBufferSize(1), nats.FlusherTimeout(0), // the sender writes at once, and waits for no other goroutine
		nats.ClosedHandler(func(*nats.Conn) { close(c.closed) }))
	if err != nil {
		return nil, fmt.Errorf("joining the bus as %s: %w", id, err)
	}
	_, err = c.nats.Subscribe(id.Inbox()+c.nonce+".*", func(reply *nats.Msg) {
		if replies, ok := c.waiting.Load(reply.Subject); ok {
			select {
			case replies.(chan []byte) <- reply.Data:
			default: // the request is sent again, and so answered again
			}
		}
	})
	return c, err
}

// Close sends what is buffered and leaves the bus.
func (c *Conn) Close() { c.nats.Close() }

// Closed is closed when the connection has ended.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Send publishes a verb that nobody answers.
func (c *Conn) Send(verb Verb, data []byte) error {
	return c.nats.Publish(c.Identity.Subject(verb), data)
}

// Deliver publishes a reply made by Result or Failure.
func (c *Conn) Deliver(inbox string, reply []byte) error { return c.nats.Publish(inbox, reply) }

// Call sends a request, again until it is answered, and decodes the answer into
// result, which may be nil. The receiver may hear a request more than once.
func (c *Conn) Call(ctx context.Context, verb Verb, request, result any) error {
	_, err := c.call(ctx, c.newID(), verb, request, result)
	return err
}

func (c *Conn) newID() string { return c.nonce + "." + strconv.FormatUint(c.counter.Add(1), 10) }

// call also says how many times the request was sent.
func (c *Conn) call(ctx context.Context, id string, verb Verb, request, result any) (sent int, err error) {
	data, err := Marshal(request)
	if err != nil {
		return 0, err
	}
	if len(data) > MaxMessage/4 {
		return 0, errTooLarge
	}
	err = c.await(ctx, id, Routes[verb].To[0], result, func(inbox string) error {
		sent++
		return c.nats.PublishRequest(c.Identity.Subject(verb), inbox, data)
	})
	return sent, err
}

// Expect waits for a reply from historyd, to a request that send makes by other
// means, again until it is answered.
func (c *Conn) Expect(ctx context.Context, send func(inbox string)) error {
	return c.await(ctx, c.newID(), Historyd, nil, func(inbox string) error {
		send(inbox)
		return nil
	})
}

func (c *Conn) await(ctx context.Context, id string, from Identity, result any, send func(inbox string) error) error {
	inbox, replies := c.Identity.Inbox()+id, make(chan []byte, 4)
	c.waiting.Store(inbox, replies)
	defer c.waiting.Delete(inbox)

	resend := time.NewTimer(resendAfter)
	defer resend.Stop()
	// Silence is counted in waits, so the time that this process was stopped for is not held against another.
	silence, wait := time.Duration(0), resendAfter
	err := send(inbox)
	for err == nil {
		select {
		case data := <-replies:
			if len(data) == 0 { // the server says that nobody listens
				wait = resendIfUnheard
				resend.Reset(wait)
				continue
			}
			reply := envelope{Result: result}
			if err := Unmarshal(data, &reply); err != nil {
				return err
			}
			if reply.Error != "" {
				return Refusal(reply.Error)
			}
			if !reply.Held {
				return nil
			}
			silence = 0
		case <-resend.C:
			if silence += wait; silence > Patience {
				return fmt.Errorf("%w from %s in %v; see `box status`", ErrNoAnswer, from, Patience)
			}
			// The waits grow, so that a crowd's repeats do not bury a daemon that is already behind.
			wait = max(resendAfter, min(silence/2, resendAtMost, Patience-silence))
			resend.Reset(wait)
			err = send(inbox)
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-c.closed:
			err = ErrClosed
		}
	}
	return err
}

// A request leaves room for what the journal adds to it.
var errTooLarge = fmt.Errorf("the request is over the limit of %d MiB", MaxMessage/4>>20)

// ErrNoAnswer is the error of a request that may or may not have been heard.
var ErrNoAnswer = errors.New("no answer came")

// ErrClosed is the error of a request on a bus that has ended.
var ErrClosed = errors.New("the box has ended")
