package bus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"boxwood/services/vocabulary"
)

const (
	// Outcomes that no rule reads gather for this long, and travel together.
	gatherFor = 20 * time.Millisecond
	// retryAfter is how long outcomes wait that could not be stored.
	retryAfter = 250 * time.Millisecond
)

// A Mediator asks policyd before an act and reports after it. Every permit must
// be reported once. It is safe for concurrent use.
type Mediator struct {
	conn *Conn

	flushing sync.Mutex
	mu       sync.Mutex
	unsent   []Outcome
	timer    *time.Timer
}

// NewMediator returns the Mediator of a connection.
func NewMediator(conn *Conn) *Mediator { return &Mediator{conn: conn} }

// Ask decides one act. A permit is on the disk by the time it returns. A fault
// denies, and so does the end of ctx.
func (m *Mediator) Ask(ctx context.Context, act vocabulary.Act) vocabulary.Verdict {
	return m.AskBatch(ctx, []vocabulary.Act{act})[0]
}

// AskBatch decides unrelated acts in one round trip. It returns the verdicts of
// the first few: at least one, and fewer than all when the next hangs on the
// outcome of these or on a person, or the batch is large. Act on those, report
// them, and ask about the rest.
func (m *Mediator) AskBatch(ctx context.Context, acts []vocabulary.Act) []vocabulary.Verdict {
	if len(acts) == 0 {
		return nil
	}
	return m.ask(ctx, Ask{Acts: acts[:min(len(acts), MaxActs)]})
}

// AskAll decides acts that happen together or not at all. If all are permitted,
// denied is -1. Otherwise it is the index of the refused act, whose verdict is
// the last, and there is nothing to report.
func (m *Mediator) AskAll(ctx context.Context, acts []vocabulary.Act) (verdicts []vocabulary.Verdict, denied int) {
	return m.AskAgain(ctx, acts, nil)
}

// AskAgain is AskAll for acts of which the first few have had a permit. While
// that stands, the verdict's cause says so, and there is nothing to report.
func (m *Mediator) AskAgain(ctx context.Context, acts []vocabulary.Act, repeats []vocabulary.Repeat) (verdicts []vocabulary.Verdict, denied int) {
	for holds := 0; len(verdicts) < len(acts); {
		rest := acts[len(verdicts):]
		ask := Ask{Acts: rest[:min(len(rest), MaxActs)], All: true, Holds: holds, Repeats: repeats[min(len(verdicts), len(repeats)):]}
		for _, verdict := range m.ask(ctx, ask) {
			if verdicts = append(verdicts, verdict); verdict.Watched {
				holds++
			}
		}
		if last := len(verdicts) - 1; !verdicts[last].Permit {
			undone := make([]Outcome, last)
			for i := range undone {
				undone[i] = NotDone(verdicts[i])
			}
			_ = m.Report(undone...) // there is no result to withhold
			return verdicts, last
		}
	}
	return verdicts, -1
}

func (m *Mediator) ask(ctx context.Context, ask Ask) []vocabulary.Verdict {
	id := m.conn.newID()
	key := string(m.conn.Identity) + "." + id
	verdicts := make([]vocabulary.Verdict, 0, len(ask.Acts))
	sent, err := m.conn.call(ctx, id, VerbAsk, ask, &verdicts)
	if sent == 0 && len(ask.Acts) > 1 {
		// It is too large, or one act cannot be encoded.
		ask.Acts = ask.Acts[:len(ask.Acts)/2]
		return m.ask(ctx, ask)
	}
	if err == nil && (len(verdicts) == 0 || len(verdicts) > len(ask.Acts)) {
		err = errors.New("the verdicts do not match the request")
	}
	if err != nil {
		verdicts = append(verdicts[:0], vocabulary.Fault(err))
	}
	for i := range verdicts {
		verdicts[i].ID = RequestID(key, i)
	}
	if err != nil || sent > 1 {
		// A permit may have been stored that was not in the reply, or the request still be held.
		for i := range ask.Acts {
			if i >= len(verdicts) || !verdicts[i].Permit {
				m.gather(gatherFor, Outcome{ID: RequestID(key, i), Ending: vocabulary.Error})
			}
		}
	}
	return verdicts
}

// Report says how permitted acts ended. If a rule reads one of the outcomes, it
// waits until they are in the history, and after an error the result must be
// kept from the agent. Either way they are sent until they are acknowledged.
func (m *Mediator) Report(outcomes ...Outcome) error {
	if !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.watched }) {
		m.gather(gatherFor, outcomes...)
		return nil
	}
	return m.send(outcomes)
}

// Flush sends the outcomes that have gathered.
func (m *Mediator) Flush() {
	m.flushing.Lock()
	defer m.flushing.Unlock()
	m.mu.Lock()
	outcomes := m.unsent
	m.unsent, m.timer = nil, nil
	m.mu.Unlock()
	_ = m.send(outcomes) // what failed has gathered again
}

func (m *Mediator) send(outcomes []Outcome) error {
	for n := MaxActs; len(outcomes) > 0; {
		n = min(n, len(outcomes))
		switch sent, err := m.conn.call(context.Background(), m.conn.newID(), VerbOutcome, outcomes[:n], nil); {
		case err == nil:
			outcomes, n = outcomes[n:], 2*n
		case sent > 0 && !strings.HasPrefix(err.Error(), Unreadable):
			m.gather(retryAfter, outcomes...)
			return err
		case n > 1:
			n /= 2
		default:
			// Its output is too large, too deep or not JSON. It must not hold up the others.
			outcomes[0] = Outcome{ID: outcomes[0].ID, Ending: vocabulary.Unknown}
		}
	}
	return nil
}

func (m *Mediator) gather(wait time.Duration, outcomes ...Outcome) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unsent = append(m.unsent, outcomes...)
	if m.timer == nil && len(m.unsent) > 0 {
		m.timer = time.AfterFunc(wait, m.Flush)
	}
}
