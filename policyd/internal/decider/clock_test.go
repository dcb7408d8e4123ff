package decider

import (
	"testing"
	"time"

	"boxwood/bus"
)

func TestWithinABootTheDateMovesNoClock(t *testing.T) {
	const year = int64(365 * 24 * time.Hour)
	first := newClock("boot", &bus.Head{}, 50*year)
	head := &bus.Head{Clock: first.Clock, Time: first.now()}
	for _, date := range []int64{0, 49 * year, 51 * year} {
		next := newClock("boot", head, date)
		if passed := time.Duration(next.now() - head.Time); passed <= 0 || passed > time.Hour {
			t.Errorf("with the date at %d, %v have passed", date, passed)
		}
	}
	if next := newClock("another", head, 0); next.now() <= head.Time {
		t.Error("the clock went back in a new boot")
	}
}
