package watch

import (
	"context"
	"strings"
	"sync"

	"boxwood/bus"
	"boxwood/launcher/internal/trail"
	"boxwood/services/history"
)

const (
	// backlog is how many entries from before the view opened are looked at.
	backlog = 5000
	// keptRows is more than any screen has.
	keptRows = 300
)

// feed follows the history and keeps its latest rows, however fast they come.
type feed struct {
	mu     sync.Mutex
	latest recent
}

type recent struct {
	all, refusals []trail.Row
	// The counts are of what was decided since the view opened.
	permitted, refused int
	err                error
}

func (f *feed) follow(ctx context.Context, dir history.Dir) {
	opened, _ := dir.Last() // Entries meets the same error
	filter := trail.Filter{Range: history.Range{From: opened - min(opened, backlog), Follow: true}}
	for entry, err := range filter.Entries(ctx, dir) {
		f.mu.Lock()
		if f.latest.err = err; err == nil {
			f.latest.add(entry, entry.Seq > opened)
		}
		f.mu.Unlock()
	}
}

// add only ever appends, so a copy of r stays as it was.
func (r *recent) add(entry *bus.Entry, counts bool) {
	row := trail.Describe(entry)
	_, row.Time, _ = strings.Cut(row.Time, " ")
	push := func(rows []trail.Row) []trail.Row { return append(rows[max(0, len(rows)+1-keptRows):], row) }
	r.all = push(r.all)
	switch {
	case entry.Verdict == nil:
	case !entry.Verdict.Permit:
		r.refusals = push(r.refusals)
		if counts {
			r.refused++
		}
	case counts:
		r.permitted++
	}
}

func (f *feed) read() recent {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.latest
}
