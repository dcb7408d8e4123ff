package decider

import (
	"golang.org/x/sys/unix"

	"boxwood/bus"
)

// A clock counts the machine's uptime, sleep included, from a point that the
// history fixes once in each boot. Setting the date does not move it.
type clock struct {
	bus.Clock
	last int64
}

// newClock goes on with the history's clock or, in a new boot, starts at a time.
func newClock(boot string, head *bus.Head, start int64) clock {
	if boot != "" && head.Clock.Boot == boot {
		return clock{Clock: head.Clock, last: head.Time}
	}
	return clock{Clock: bus.Clock{Boot: boot, Offset: max(start, head.Time) - uptime()}, last: head.Time}
}

func (c *clock) now() int64 {
	c.last = max(uptime()+c.Offset, c.last+1)
	return c.last
}

func uptime() int64 {
	var now unix.Timespec
	if err := unix.ClockGettime(uptimeClock, &now); err != nil {
		panic(err) // without a clock nothing can be decided
	}
	return now.Nano()
}
