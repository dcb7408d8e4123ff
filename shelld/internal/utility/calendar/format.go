// Package calendar reads and writes dates as the GNU tools do.
package calendar

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	_ "time/tzdata" // the sandbox may not hold the system's zones

	"github.com/itchyny/timefmt-go"

	"boxwood/shelld/internal/utility/gnu"
)

type namedZone struct {
	name string
	zone *time.Location
}

// lastZone spares a utility that prints many times from reading the zone's file for each.
var lastZone atomic.Pointer[namedZone]

// Zone returns the time zone of a utility's environment.
func Zone(p *gnu.Program) *time.Location {
	name, last := p.Getenv("TZ"), lastZone.Load()
	if last == nil || last.name != name {
		last = &namedZone{name, ZoneNamed(name)}
		lastZone.Store(last)
	}
	return last.zone
}

// ZoneNamed returns the zone that a value of TZ stands for.
func ZoneNamed(name string) *time.Location {
	switch name = strings.TrimPrefix(name, ":"); name {
	case "":
		return time.Local
	case "UTC", "UTC0":
		return time.UTC
	}
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	// Go reads a POSIX rule such as EST5EDT,M3.2.0,M11.1.0 only as the footer of a
	// zone file. This is such a file, twice over as the format asks, with one zone
	// and no transitions.
	empty := "TZif2" + strings.Repeat("\x00", 15+16) + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x00\x00\x00\x00UTC\x00"
	if zone, err := time.LoadLocationFromTZData(name, []byte(empty+empty+"\n"+name+"\n")); err == nil {
		return zone
	}
	return time.UTC
}

// Format is strftime, with GNU's %N and %q.
func Format(t time.Time, format string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		if out.WriteString(before); !found {
			return out.String()
		}
		rest := strings.TrimLeft(after, "-_0^#123456789:EO")
		if rest == "" {
			return out.String() + "%" + after
		}
		flags := after[:len(after)-len(rest)]
		switch rest[0] {
		case 'N':
			digits, _ := strconv.ParseUint(strings.TrimLeft(flags, "-_0"), 10, 8)
			out.WriteString((fmt.Sprintf("%09d", t.Nanosecond()) + strings.Repeat("0", int(digits)))[:cmp.Or(digits, 9)])
		case 'q':
			out.WriteString(strconv.Itoa((int(t.Month()) + 2) / 3))
		case 'f', 'v', '+': // timefmt's own
			out.WriteString("%" + flags + rest[:1])
		default:
			out.WriteString(timefmt.Format(t, "%"+strings.Trim(flags, "EO")+rest[:1]))
		}
		format = rest[1:]
	}
}

// Full is the format of ls --full-time, stat and diff.
const Full = "%F %T.%N %z"
