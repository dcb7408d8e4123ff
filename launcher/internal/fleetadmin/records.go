package fleetadmin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/services/chain"
	"boxwood/services/fleet"
	"boxwood/services/history"
)

// Lines visits the stored lines of the boxes that the selector picks, in the
// order in which they arrived, from a time on. With idle set, it goes on with later ones.
func (a *Admin) Lines(selector fleet.Selector, arrived time.Time, idle func(), visit func(fleet.ID, []byte) error) error {
	picked, subject := map[fleet.ID]bool{}, fleet.Log+">"
	if selector != (fleet.Selector{}) {
		boxes, err := a.Boxes(selector)
		if err != nil {
			return err
		}
		for _, box := range boxes {
			picked[box.ID] = true
		}
		if len(boxes) == 1 && idle == nil {
			subject = fleet.Log + boxes[0].ID.Credential() + ".*"
		}
	}
	return a.each(fleet.LogStream, subject, arrived, idle, func(message jetstream.Msg) error {
		id, _ := fleet.Split(message.Subject(), fleet.Log)
		if _, known := picked[id]; !known && selector.Picks(id, fleet.Presence{}) {
			picked[id] = true
		} else if !known && idle != nil { // it may have joined since
			if presence, ok := a.presence(id); ok {
				picked[id] = selector.Picks(id, presence)
			}
		}
		if !picked[id] {
			return nil
		}
		for line := range bytes.Lines(message.Data()) {
			if err := visit(id, line); err != nil {
				return err
			}
		}
		return nil
	})
}

// presence is what a box last said of itself, if that can be had.
func (a *Admin) presence(id fleet.ID) (presence fleet.Presence, ok bool) {
	stream, err := a.Stream(a.Context, fleet.SeenStream)
	if err != nil {
		return presence, false
	}
	last, err := stream.GetLastMsgForSubject(a.Context, fleet.Seen+string(id))
	ok = err == nil && fleet.Decode(last.Header, last.Data, &presence) == nil
	return presence, ok
}

// fastClock is how far a box's clock may be ahead of the cluster's, and its records still be found by their time.
const fastClock = time.Hour

// Entries is Lines as entries, of those in a span whose ends may be zero. It sets from
// to the box of each that it yields, and leaves a line that is no entry for Verify to name.
func (a *Admin) Entries(selector fleet.Selector, since, until time.Time, idle func(), from *fleet.ID) iter.Seq2[*bus.Entry, error] {
	enough := errors.New("the reader has had enough")
	return func(yield func(*bus.Entry, error) bool) {
		err := a.Lines(selector, since.Add(-fastClock), idle, func(id fleet.ID, line []byte) error {
			entry := new(bus.Entry)
			if bus.Unmarshal(line, entry) != nil || entry.Date().Before(since) || !until.IsZero() && !entry.Date().Before(until) {
				return nil
			}
			if *from = id; !yield(entry, nil) {
				return enough
			}
			return nil
		})
		if err != nil && !errors.Is(err, enough) {
			yield(nil, err)
		}
	}
}

// A Check is the result of verifying one box's records.
type Check struct {
	ID fleet.ID `json:"id"`
	chain.Summary
	Problem string `json:"problem,omitzero"`
}

type check struct {
	verifier *chain.Verifier
	last     chain.Position
	err      error
}

// Verify checks each box's chain as the stream has it. A box's keys are those
// that its own credential sent. The local histories, by instance, are compared
// with it too.
func (a *Admin) Verify(selector fleet.Selector, local map[string]history.Dir) ([]Check, error) {
	checks := map[fleet.ID]*check{}
	err := a.Lines(selector, time.Time{}, nil, func(id fleet.ID, line []byte) error {
		_, link, err := chain.Split(line)
		c := checks[id]
		if c == nil {
			c = &check{}
			checks[id] = c
		}
		if c.err == nil {
			c.err = cmp.Or(err, c.add(line, &link))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	results := []Check{}
	for _, id := range slices.Sorted(maps.Keys(checks)) {
		c, result := checks[id], Check{ID: id}
		if c.err == nil {
			result.Summary, c.err = c.verifier.End()
		}
		if dir, ok := local[id.Instance()]; ok && c.err == nil {
			c.err = compare(dir, c.last)
		}
		if c.err != nil {
			result.Problem = c.err.Error()
		}
		results = append(results, result)
	}
	return results, nil
}

func (c *check) add(line []byte, link *chain.Link) error {
	if c.verifier == nil {
		c.verifier = chain.NewStreamVerifier()
	} else if link.N <= c.last.N {
		return fmt.Errorf("record %d came again after record %d: the history was cut short or rewritten on its machine", link.N, c.last.N)
	}
	c.last = link.Position
	return c.verifier.Line(line)
}

// compare checks that the history on this machine passes through the stream's last record.
func compare(dir history.Dir, last chain.Position) error {
	if stored, err := dir.Last(); err != nil || stored < last.N {
		return cmp.Or(err, fmt.Errorf("the history on this machine was cut short: it ends at record %d, and the fleet has %d", stored, last.N))
	}
	cursor, err := dir.Cursor(last.N)
	if err != nil {
		return err
	}
	defer cursor.Close()
	if _, err := cursor.Next(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if at := cursor.Position(); at.N == last.N && at != last {
		return fmt.Errorf("the history on this machine was rewritten at or before record %d", last.N)
	}
	return nil
}
