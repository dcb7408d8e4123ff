package bus

import (
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// A Message is one request as its receiver sees it.
type Message struct {
	Verb Verb
	From Identity // the bus vouches for it
	Data []byte
	// Inbox is where the reply goes. It is empty unless it is the sender's own:
	// a sender can aim its reply subject anywhere.
	Inbox string
}

// Key names the request. It is the same each time that the request is sent.
func (m Message) Key() string { return strings.TrimPrefix(m.Inbox, "inbox.") }

// Open checks a message from Listen.
func Open(raw *nats.Msg) Message {
	message := Message{Data: raw.Data}
	message.Verb, message.From = parseSubject(raw.Subject)
	if strings.HasPrefix(raw.Reply, message.From.Inbox()) && len(raw.Reply) < 128 {
		message.Inbox = raw.Reply
	}
	return message
}

// Listen delivers the verbs on one channel, in the order in which each sender
// sent them. What does not fit in the channel is dropped, and sent again.
func (c *Conn) Listen(verbs ...Verb) (<-chan *nats.Msg, error) {
	messages := make(chan *nats.Msg, 8192)
	for _, verb := range verbs {
		if _, err := c.nats.ChanSubscribe(Identity("*").Subject(verb), messages); err != nil {
			return nil, err
		}
	}
	return messages, c.nats.Flush()
}

// Serve answers each request of a verb in a goroutine of its own. While the
// handler runs, the sender is kept waiting. A request that is sent again is not run again.
func Serve[Request, Reply any](c *Conn, verb Verb, handle func(Identity, Request) (Reply, error)) error {
	var replies sync.Map // inbox -> []byte
	answer := func(message Message) []byte {
		var request Request
		if err := Unmarshal(message.Data, &request); err != nil {
			return Failure(err)
		}
		reply, err := handle(message.From, request)
		if err != nil {
			return Failure(err)
		}
		return Result(reply)
	}
	_, err := c.nats.Subscribe(Identity("*").Subject(verb), func(raw *nats.Msg) {
		message := Open(raw)
		if message.Inbox == "" {
			go answer(message)
			return
		}
		// A reply that cannot be delivered is asked for again.
		inbox := message.Inbox
		if reply, again := replies.LoadOrStore(inbox, []byte(Holding)); again {
			_ = c.Deliver(inbox, reply.([]byte))
			return
		}
		go func() {
			reply := answer(message)
			replies.Store(inbox, reply)
			_ = c.Deliver(inbox, reply)
			time.AfterFunc(Patience, func() { replies.Delete(inbox) })
		}()
	})
	return err
}

// None is the body of a request or a reply that has nothing to say.
type None struct{}
