package fleet

import (
	"fmt"
	"strings"
	"time"

	"boxwood/bus"
)

// Heartbeat is how often a running box sends its Presence and reads the Orders.
const Heartbeat = 10 * time.Second

// The states of a box.
const (
	Running = "running"
	Ended   = "ended"
	Silent  = "silent" // its last word was that it ran, and that is long ago
)

// Presence is what a box says of itself.
type Presence struct {
	Name   string `json:"name"`
	Owner  string `json:"owner"`
	Host   string `json:"host"`
	Run    string `json:"run"`
	Policy string `json:"policy"` // the SHA-256 of the rules in force
	State  string `json:"state"`
}

// Orders is all that people have told the fleet, and not taken back.
type Orders struct {
	Stops  []Stop `json:"stops,omitempty"`
	Policy string `json:"policy,omitzero"`
}

// A Selector picks boxes. The zero Selector picks them all.
type Selector struct {
	Owner string `json:"owner,omitzero"`
	Name  string `json:"name,omitzero"` // a box's name, its credential's, or its ID
}

// Picks reports whether the selector picks a box.
func (s Selector) Picks(id ID, box Presence) bool {
	credential, _, _ := strings.Cut(string(id), ".")
	return (s.Owner == "" || s.Owner == box.Owner) &&
		(s.Name == "" || s.Name == box.Name || s.Name == credential || s.Name == string(id))
}

// Flags spells the selector as on the command line.
func (s Selector) Flags() string {
	var flags []string
	if s.Owner != "" {
		flags = append(flags, "--owner "+s.Owner)
	}
	if s.Name != "" {
		flags = append(flags, "--name "+s.Name)
	}
	if flags == nil {
		return "--all"
	}
	return strings.Join(flags, " ")
}

// A Stop holds until it is lifted.
type Stop struct {
	Selector
	By string    `json:"by"`
	At time.Time `json:"at"`
}

func (s *Stop) Error() string {
	return fmt.Sprintf("%s stopped this box for the fleet at %s; `box fleet resume %s` lifts that",
		s.By, s.At.Format(time.RFC3339), s.Flags())
}

// StopFor returns the stop that holds a box, if one does.
func (o *Orders) StopFor(id ID, box Presence) *Stop {
	for i := range o.Stops {
		if o.Stops[i].Picks(id, box) {
			return &o.Stops[i]
		}
	}
	return nil
}

// A Response is what a box replies to a person.
type Response struct {
	Stopped bool       `json:"stopped,omitzero"` // it permits nothing more
	Held    []bus.Held `json:"held,omitempty"`
	// Outcome says what became of an answered request.
	Outcome string `json:"outcome,omitzero"`
	Error   string `json:"error,omitzero"`
}
