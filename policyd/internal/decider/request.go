package decider

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/services/ledger"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// hangLimit is how long a request waits for the permits in flight that its
// verdict hangs on. After that, they count as unknown.
const hangLimit = 30 * time.Second

// A request is one Ask, until its reply is sent.
type request struct {
	bus.Ask
	key, inbox string
	verdicts   []vocabulary.Verdict
	step
}

// A step is the progress on a request's next act.
type step struct {
	deadline time.Time // of the present wait
	held     *bus.Held // set while it waits for a person
	mode     policy.Mode
	refusal  vocabulary.Verdict // for the mode Refused, or what a person was asked to lift
	approved []string           // the rules marked @ask that a person has lifted
	doubted  []string           // what stood against the earlier acts, probed anew, when it was first held
	answerer string
	share    shareState
}

func (r *request) id() string { return bus.RequestID(r.key, len(r.verdicts)) }

func (r *request) refuse(verdict vocabulary.Verdict) {
	r.mode, r.refusal = policy.Refused, verdict
}

// rewind takes back the permits that did not reach the disk.
func (r *request) rewind(state *ledger.Ledger) {
	for i := range r.verdicts {
		if state.Open[bus.RequestID(r.key, i)] == nil {
			r.verdicts, r.step = r.verdicts[:i], step{}
			return
		}
	}
}

func (d *decider) ask(message bus.Message) {
	r := &request{key: message.Key(), inbox: message.Inbox}
	speaker := r.key[:strings.LastIndexByte(r.key, '.')]
	if d.dead[speaker] {
		return
	}
	if d.speakers[message.From] != speaker {
		// The launcher's word that the last one has gone may have found no policyd.
		d.speakers[message.From] = speaker
		d.bury(message.From, speaker+".")
	}
	if d.byKey[r.key] != nil {
		_ = d.daemon.Deliver(r.inbox, []byte(bus.Holding)) // if it is lost, the mediator asks again
		return
	}
	if err := r.read(message); err != nil {
		d.reply(r.inbox, bus.Failure(err))
		return
	}
	if !d.advance(r) {
		d.waiting, d.byKey[r.key] = append(d.waiting, r), r
		d.rearm()
	}
}

func (r *request) read(message bus.Message) error {
	if err := bus.Unmarshal(message.Data, &r.Ask); err != nil {
		return fmt.Errorf(bus.Unreadable+"%w", err)
	}
	if len(r.Acts) == 0 || len(r.Acts) > bus.MaxActs {
		return fmt.Errorf("a request holds 1 to %d acts", bus.MaxActs)
	}
	if len(r.Repeats) > 0 && message.From != bus.Egressd {
		return fmt.Errorf("%s may not repeat an act", message.From)
	}
	for i := range r.Acts {
		if !message.From.MayRaise(r.Acts[i].Action) {
			return fmt.Errorf("%s may not raise %q", message.From, r.Acts[i].Action)
		}
	}
	r.verdicts = make([]vocabulary.Verdict, 0, len(r.Acts))
	return nil
}

// advance decides as many of a request's acts as it can, and reports whether it
// has sent the reply.
func (d *decider) advance(r *request) bool {
	for len(r.verdicts) < len(r.Acts) {
		verdict, decided := d.decide(r)
		if !decided && r.mayWait() {
			d.journal.flush("", nil)
			return false
		}
		if !decided {
			break
		}
		r.verdicts, r.step = append(r.verdicts, verdict), step{}
		if r.All && !verdict.Permit {
			break
		}
	}
	d.reply(r.inbox, bus.Result(r.verdicts))
	return true
}

// mayWait is false when the mediator could be acting on the verdicts so far.
func (r *request) mayWait() bool { return r.All || len(r.verdicts) == 0 }

// decide gives the verdict on a request's next act, unless that has to wait.
func (d *decider) decide(r *request) (vocabulary.Verdict, bool) {
	id, act := r.id(), &r.Acts[len(r.verdicts)]
	denial, _ := d.denials.get(id)
	switch permit := d.ledger.Open[id]; {
	case denial != nil:
		return *denial, true // the first reply was lost
	case d.setup.Halt.Stopped:
		r.refuse(vocabulary.Verdict{Cause: vocabulary.Enforcement, Rules: []string{"enforcement:stopped"}, Description: "The box has been stopped."})
	case d.setup.Halt.Paused:
		return vocabulary.Verdict{}, false
	case permit != nil:
		return *permit.Verdict, true
	case d.stands(r, act):
		return vocabulary.Verdict{Permit: true, Cause: vocabulary.Stands}, true
	}
	if r.doubted != nil && r.held == nil && r.mode != policy.Refused {
		d.recheck(r)
	}
	if r.mode != policy.Refused && !d.reserve(r, act) {
		return vocabulary.Verdict{}, false
	}
	now := d.clock.now()
	decision := d.ledger.Engine.Decide(now, id, act, r.mode)
	if decision.Status == policy.Ask && r.approved != nil && covers(r.approved, decision.Verdict.Rules) {
		decision = d.ledger.Engine.Decide(now, id, act, r.mode|policy.Approved)
	}
	if decision.Status != policy.Decided {
		if r.mayWait() && !d.wait(r, act, decision) {
			return d.decide(r)
		}
		return vocabulary.Verdict{}, false
	}
	verdict := decision.Verdict
	if r.mode == policy.Refused && act.Floor == "" {
		verdict = r.refusal
	}
	verdict.AnsweredBy = r.answerer
	kept := *act // an open permit must not keep its whole batch alive
	entry := &bus.Entry{Time: now, Kind: bus.KindDecision, ID: id, Act: &kept, Verdict: &verdict}
	d.journal.append(entry, decision.Watch.Request || verdict.Permit && decision.Watch.Outcome)
	d.ledger.Decided(entry)
	if !verdict.Permit {
		d.release(r)
	}
	return verdict, true
}

// stands reports whether a repeated act may go on under the permit that is on record.
func (d *decider) stands(r *request, act *vocabulary.Act) bool {
	i := len(r.verdicts)
	return i < len(r.Repeats) && r.mode != policy.Refused && r.held == nil && r.approved == nil &&
		d.ledger.Engine.Stands(d.clock.now(), act, r.Repeats[i])
}

// wait reports whether the request is to wait on. If not, it has changed the
// request's mode so that the next try is decided.
func (d *decider) wait(r *request, act *vocabulary.Act, decision policy.Decision) bool {
	if decision.Status == policy.Ask {
		return d.hold(r, act, decision)
	}
	if r.deadline.IsZero() {
		r.deadline = time.Now().Add(hangLimit)
	}
	if time.Now().Before(r.deadline) && d.othersInFlight(r) {
		return true
	}
	if r.mode&policy.Final != 0 {
		r.refuse(decision.Verdict)
	} else {
		r.mode |= policy.Final
	}
	return false
}

// othersInFlight reports whether a permit that a rule reads may yet end while r
// waits. Those of waiting requests, its own among them, will not.
func (d *decider) othersInFlight(r *request) bool {
	stuck := 0
	count := func(r *request) {
		stuck += r.Holds
		for _, verdict := range r.verdicts {
			if verdict.Permit && verdict.Watched {
				stuck++
			}
		}
	}
	count(r)
	for _, other := range d.waiting {
		if other != r && other.held == nil {
			count(other)
		}
	}
	return d.ledger.Engine.Flying() > stuck
}

// resume tries the waiting requests again, oldest first.
func (d *decider) resume() {
	if len(d.waiting) == 0 {
		return
	}
	for _, r := range slices.Clone(d.waiting) {
		if d.advance(r) {
			d.forget(r)
		}
	}
	d.rearm()
}

func (d *decider) forget(r *request) {
	delete(d.byKey, r.key)
	d.waiting = slices.DeleteFunc(d.waiting, func(other *request) bool { return other == r })
}

// postpone gives back the time of a pause to the requests that waited before it.
func (d *decider) postpone(pause time.Duration) {
	for _, r := range d.waiting {
		if !r.deadline.IsZero() {
			r.deadline = r.deadline.Add(pause)
		}
		if r.held != nil {
			r.held.Expires = r.deadline.UnixNano()
		}
	}
}

// rearm sets the timer for the first deadline. In a pause, none runs out.
func (d *decider) rearm() {
	soonest := time.Hour
	for _, r := range d.waiting {
		if !r.deadline.IsZero() && !d.setup.Halt.Paused {
			soonest = min(soonest, max(time.Until(r.deadline), time.Millisecond))
		}
	}
	d.wake.Reset(soonest)
}
