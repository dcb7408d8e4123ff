package fleet

import (
	"context"
	"fmt"
	"strings"
	"time"
)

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
	return (s.Owner == "" || s.Owner == box.Owner) &&
		(s.Name == "" || s.Name == box.Name || s.Name == id.Credential() || s.Name == string(id))
}

// Flags spells the selector as on the command line.
func (s Selector) Flags() string {
	var flags []string
	if s.Owner != "" {
		flags = append(flags, "--owner "+word(s.Owner))
	}
	if s.Name != "" {
		flags = append(flags, "--name "+word(s.Name))
	}
	if flags == nil {
		return "--all"
	}
	return strings.Join(flags, " ")
}

// word quotes a text for a shell, unless it is a name or an ID.
func word(text string) string {
	if validName.MatchString(strings.ReplaceAll(text, ".", "")) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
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

// Orders returns those in force, and the number of the message that holds them.
func (c *Conn) Orders(ctx context.Context) (orders Orders, revision uint64, err error) {
	stream, err := c.Stream(ctx, OrdersStream)
	if err != nil {
		return orders, 0, err
	}
	last, err := Last(ctx, stream, Order)
	if err != nil || last.Sequence == 0 {
		return orders, 0, err
	}
	return orders, last.Sequence, Decode(last.Header, last.Data, &orders)
}

// ChangeOrders applies change to the latest orders. An error from it leaves them as they were.
func (c *Conn) ChangeOrders(ctx context.Context, change func(*Orders) error) error {
	return c.Amend(ctx, Order, func() (any, uint64, error) {
		orders, revision, err := c.Orders(ctx)
		if err == nil {
			err = change(&orders)
		}
		return orders, revision, err
	})
}
