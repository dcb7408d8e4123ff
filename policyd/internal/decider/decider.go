// Package decider puts a box's requests and outcomes in one order, decides each
// request, and sends the result through historyd, so that no permit arrives
// before its record. Whenever it and the disk may disagree, it starts over from
// the disk.
package decider

import (
	"fmt"
	"runtime/debug"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/services/ledger"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// A decider belongs to one goroutine.
type decider struct {
	daemon  *bus.Daemon
	setup   *bus.PolicydSetup
	rules   *policy.Rules
	ledger  *ledger.Ledger
	journal journal
	clock   clock

	messages <-chan *nats.Msg
	backlog  []bus.Message // taken from messages, and not yet heard

	waiting  []*request // oldest first
	byKey    map[string]*request
	wake     *time.Timer
	pausedAt time.Time
	// A request that is sent again gets the reply that it got. One from before
	// this epoch gets the permits in flight and the denials that were stored.
	replies  recent[[]byte]
	denials  recent[*vocabulary.Verdict]
	redeemed map[string]bool
	speakers map[bus.Identity]string // the connection on which each mediator last asked
	dead     map[string]bool         // connections whose mediator has gone
	warned   map[string]bool
	reserved chan reservation
}

// Run serves until the launcher ends the daemon.
func Run(daemon *bus.Daemon, setup *bus.PolicydSetup) error {
	d := &decider{
		daemon: daemon, setup: setup, byKey: map[string]*request{},
		wake: time.NewTimer(time.Hour), redeemed: map[string]bool{}, reserved: make(chan reservation),
		speakers: map[bus.Identity]string{}, dead: map[string]bool{}, warned: map[string]bool{},
	}
	// historyd answers while the rules load.
	epoch, err := d.askHistory(bus.JournalRequest{Open: true})
	if err != nil {
		return err
	}
	if d.rules, err = ledger.Load(&setup.Policy, nil); err != nil {
		return err
	}
	if d.messages, err = daemon.Listen(bus.Policyd.Hears()...); err != nil {
		return err
	}
	if err := d.open(epoch); err != nil {
		return err
	}
	if err := d.barrier(); err != nil {
		return err
	}
	if err := daemon.Ready(d.rules.Warnings()...); err != nil {
		return err
	}
	for {
		for len(d.backlog) > 0 {
			message := d.backlog[0]
			d.backlog = d.backlog[1:]
			d.turn(message.Inbox, func() { d.hear(message) })
		}
		d.backlog = nil
		if len(d.messages) == 0 {
			d.journal.send()
		}
		select {
		case raw := <-d.messages:
			message := bus.Open(raw)
			d.turn(message.Inbox, func() { d.hear(message) })
		case <-d.wake.C:
			d.turn("", d.resume)
		case answer := <-d.reserved:
			d.turn("", func() { d.reservationArrived(answer) })
		case <-d.journal.ended:
			d.turn("", d.reopen)
		case <-daemon.Done():
			return nil
		}
	}
}

// turn does one piece of work. If that panics, it fails the requests that may
// be the cause, or they would be sent again and end each new policyd in turn.
func (d *decider) turn(inbox string, work func()) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		d.warn(fmt.Sprintf("a fault in policyd denied a request; please report it: %v\n%s", cause, debug.Stack()))
		inboxes := []string{inbox}
		for _, r := range d.waiting {
			inboxes = append(inboxes, r.inbox)
		}
		d.waiting = nil
		clear(d.byKey)
		d.reopen()
		for _, inbox := range inboxes {
			d.reply(inbox, bus.Failure(fmt.Errorf("a fault in policyd: %v", cause)))
		}
	}()
	d.retain()
	if work(); d.journal.snapshotDue(duringRun) {
		d.snapshot()
	}
}

// hear handles one message. Every reply follows the entries before it to the disk.
func (d *decider) hear(message bus.Message) {
	if message.Inbox == "" {
		return
	}
	if quick := message.Verb == bus.VerbAsk || message.Verb == bus.VerbOutcome; !quick || len(message.Data) > gatherBytes {
		d.journal.send() // earlier verdicts do not wait for long work
	}
	if reply, ok := d.replies.get(message.Inbox); ok {
		d.journal.flush(message.Inbox, reply)
		return
	}
	switch message.Verb {
	case bus.VerbAsk:
		d.ask(message)
	case bus.VerbOutcome:
		serve(d, message, d.outcomes)
	case bus.VerbNote:
		serve(d, message, d.note)
	case bus.VerbTools:
		serve(d, message, d.learnTools)
	case bus.VerbRedeem:
		serve(d, message, d.redeem)
	case bus.VerbGone:
		serve(d, message, d.gone)
	case bus.VerbFinish:
		serve(d, message, d.finish)
	case bus.VerbRules:
		defer d.keepWaiting()()
		serve(d, message, d.install)
	case bus.VerbHalt:
		serve(d, message, d.halt)
	case bus.VerbPending:
		serve(d, message, d.pending)
	case bus.VerbAnswer:
		serve(d, message, d.answer)
	case bus.VerbBudgets:
		serve(d, message, d.budgets)
	}
}

func serve[Request, Reply any](d *decider, message bus.Message, handle func(bus.Identity, Request) (Reply, error)) {
	var request Request
	if err := bus.Unmarshal(message.Data, &request); err != nil {
		d.reply(message.Inbox, bus.Failure(fmt.Errorf(bus.Unreadable+"%w", err)))
		return
	}
	if result, err := handle(message.From, request); err != nil {
		d.reply(message.Inbox, bus.Failure(err))
	} else {
		d.reply(message.Inbox, bus.Result(result))
	}
	d.resume()
}

func (d *decider) reply(inbox string, reply []byte) {
	d.replies.add(inbox, reply, len(reply))
	d.journal.flush(inbox, reply)
}

// record stamps an entry that the engine has not seen, and applies it.
func (d *decider) record(entry *bus.Entry, sync bool) {
	entry.Time = d.clock.now()
	d.journal.append(entry, sync)
	d.ledger.Apply(entry)
}

func (d *decider) control(control bus.Control) {
	d.record(&bus.Entry{Kind: bus.KindControl, Control: &control}, false)
}
