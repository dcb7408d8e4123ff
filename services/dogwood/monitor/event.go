// Package monitor evaluates Dogwood's temporal blocks. Each temporal operator becomes a table that is
// updated as events arrive and indexed by the values that it compares with the request, so a decision
// is a look-up. A block that has no such form is evaluated by a scan of its window.
//
// An event may be in doubt: an outcome that is unknown, or one that is yet to come. Every answer is then
// sound for each way that the doubt could resolve, and is Maybe when they might differ.
package monitor

import (
	"math"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// Path names a field, such as input.host, or a part of the request, such as context.input.host.
type Path struct {
	Text  string
	Parts []string
}

// Paths gives each path one address.
type Paths map[string]*Path

// Of returns the path with these parts.
func (p Paths) Of(parts ...string) *Path {
	text := strings.Join(parts, "\x00")
	if p[text] == nil {
		p[text] = &Path{Text: strings.Join(parts, "."), Parts: parts}
	}
	return p[text]
}

// Fields gives values by path.
type Fields interface {
	Field(*Path) Value
}

// Event is one position of a history.
type Event struct {
	Time   int64
	Action types.EntityUID
	Kind   string
	// OrKind puts the event in doubt: it is of Kind, or of OrKind, or matches nothing.
	OrKind  string
	Logged  Fields
	Request Fields // only for an event that is decided
}

// mark places an event.
type mark struct{ time, position int64 }

// moment is an event in its place.
type moment struct {
	Event
	position int64
	run      int64
}

func (m *moment) mark() mark { return mark{m.Time, m.position} }

// window is how far back an operator looks. One that spans the run has no limit in time.
type window struct {
	ticks int64
	run   bool
}

// start is the earliest time in the window that ends at now.
func (w window) start(now int64) int64 {
	if w.run {
		return math.MinInt64
	}
	return widen(now).minus(widen(w.ticks)).clamp()
}

// anything is the fields of an event of which nothing is known.
type anything struct{}

func (anything) Field(*Path) Value { return Unknown() }
