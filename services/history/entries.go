package history

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"runtime"
	"slices"
	"time"

	"boxwood/bus"
)

// pollPeriod is how often a follower looks for new entries.
const pollPeriod = 50 * time.Millisecond

// Range selects entries. A field that is zero sets no limit.
type Range struct {
	From, Through uint64    // both included
	Since, Until  time.Time // of Entry.Date; Since is included, Until is not
	// NoOutcomes leaves out the outcomes, which spares parsing half of the entries.
	NoOutcomes bool
	// Containing leaves out the entries whose stored line has none of these texts, without parsing them.
	Containing [][]byte
	// Parallel parses on several processors.
	Parallel bool
	// Follow waits for more entries at the end. It calls Idle, if set, each time that it starts to wait.
	Follow bool
	Idle   func()
}

// Entries yields the entries in a range, oldest first, in constant memory, and stops after an error.
// It yields nothing for a box that has never run. Each entry is the caller's to keep.
func (d Dir) Entries(ctx context.Context, r Range) iter.Seq2[*bus.Entry, error] {
	return func(yield func(*bus.Entry, error) bool) {
		if err := d.each(ctx, r, func(entry *bus.Entry) bool { return yield(entry, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (d Dir) each(ctx context.Context, r Range, visit func(*bus.Entry) bool) error {
	cursor, err := d.Seek(r.From, r.Since)
	if err != nil {
		return err
	}
	defer cursor.Close()
	p := parser{visit: func(entry *bus.Entry) bool {
		at := entry.Date()
		ended := !r.Until.IsZero() && !at.Before(r.Until)
		return !ended && (entry.Seq < r.From || at.Before(r.Since) || visit(entry))
	}}
	if r.Parallel {
		p.ahead = min(runtime.GOMAXPROCS(0), 8)
	}
	for idle := false; ; idle = true {
		before := cursor.Position().N
		err := r.readInto(&p, cursor)
		atEnd := errors.Is(err, io.EOF)
		switch p.drain(0); {
		case p.stopped:
			return p.err
		case !atEnd:
			return err
		case !r.Follow:
			return nil
		case r.Idle != nil && (!idle || cursor.Position().N > before):
			r.Idle()
		}
		if !Sleep(ctx, pollPeriod) {
			return nil
		}
	}
}

// readInto returns io.EOF if the history ends before the range does.
func (r *Range) readInto(p *parser, cursor *Cursor) error {
	for !p.stopped && (r.Through == 0 || cursor.Position().N < r.Through) {
		line, err := cursor.Next()
		if err != nil {
			return err
		}
		if !r.skips(line) {
			p.add(line)
		}
	}
	return nil
}

func (r *Range) skips(line []byte) bool {
	has := func(text []byte) bool { return bytes.Contains(line, text) }
	return r.NoOutcomes && isOutcome(line) || r.Containing != nil && !slices.ContainsFunc(r.Containing, has)
}

// isOutcome looks only before the first nested object, where none of the agent's text can be.
func isOutcome(line []byte) bool {
	top, _, _ := bytes.Cut(line[1:], []byte("{"))
	return bytes.Contains(top, []byte(`"kind":"`+bus.KindOutcome+`"`))
}

// Seek returns a cursor before the first entry that is neither before entry from nor earlier than since.
func (d Dir) Seek(from uint64, since time.Time) (*Cursor, error) {
	if since.IsZero() {
		return d.Cursor(from)
	}
	return d.search(func(line []byte) bool {
		stamp, err := stampOf(line)
		return err != nil || stamp.Seq >= from && !stamp.Date().Before(since)
	})
}

// Last returns the number of the last entry stored.
func (d Dir) Last() (uint64, error) {
	cursor, err := d.search(func([]byte) bool { return false })
	if err != nil {
		return 0, err
	}
	defer cursor.Close()
	return cursor.Position().N, nil
}

// SegmentAt returns a cursor at the start of the segment that holds a time of the box's own clock.
func (d Dir) SegmentAt(at int64) (*Cursor, error) {
	return d.searchSegments(func(line []byte) bool {
		stamp, err := stampOf(line)
		return err != nil || stamp.Time >= at
	})
}

// stampOf reads only an entry's number and times.
func stampOf(line []byte) (*bus.Entry, error) {
	var stamp struct {
		Seq  uint64 `json:"seq"`
		Time int64  `json:"time"`
		Wall int64  `json:"wall"`
	}
	err := bus.Unmarshal(line, &stamp)
	return &bus.Entry{Seq: stamp.Seq, Time: stamp.Time, Wall: stamp.Wall}, err
}

// Sleep waits for a time, and reports false if the context ended first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
