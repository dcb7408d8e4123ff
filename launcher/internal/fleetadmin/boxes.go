package fleetadmin

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"boxwood/services/fleet"
)

// A Box is one of the fleet's, as it was last heard.
type Box struct {
	ID fleet.ID `json:"id"`
	fleet.Presence
	Seen time.Time `json:"seen"`
}

// Boxes lists those that the selector picks, by owner and name.
func (a *Admin) Boxes(selector fleet.Selector) ([]Box, error) {
	byID := map[fleet.ID]Box{}
	err := a.each(fleet.SeenStream, fleet.Seen+">", time.Time{}, nil, func(message jetstream.Msg) error {
		position, err := message.Metadata()
		if err != nil {
			return err
		}
		box := Box{Seen: position.Timestamp}
		box.ID, _ = fleet.Split(message.Subject(), fleet.Seen)
		_ = fleet.Decode(message.Headers(), message.Data(), &box.Presence) // a box that writes nonsense is still listed
		if box.State != fleet.Ended && time.Since(box.Seen) > 3*fleet.Heartbeat {
			box.State = fleet.Silent
		}
		if selector.Picks(box.ID, box.Presence) {
			byID[box.ID] = box
		}
		return nil
	})
	return slices.SortedFunc(maps.Values(byID), func(x, y Box) int {
		return cmp.Or(cmp.Compare(x.Owner, y.Owner), cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	}), err
}

// A Reply is one box's part in a question to many.
type Reply struct {
	Box
	fleet.Response
	Replied bool          `json:"replied"`
	After   time.Duration `json:"after_ns,omitzero"` // since the command began
}

// ask publishes to subject+TOKEN, and waits for the boxes that have not ended.
func (a *Admin) ask(subject string, question any, boxes []Box, began time.Time, patience time.Duration) ([]Reply, error) {
	replies, index, awaited := []Reply{}, map[fleet.ID]int{}, 0
	for _, box := range boxes {
		if box.State != fleet.Ended {
			index[box.ID] = len(replies)
			replies = append(replies, Reply{Box: box})
		}
		if box.State == fleet.Running {
			awaited++
		}
	}
	token := rand.Text()
	subscription, err := a.SubscribeSync(fleet.Reply + "*.*." + token)
	if err != nil {
		return nil, err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	// Interest travels to the other nodes ahead of the question, on the same routes.
	if err := a.Say(subject+token, question); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(a.Context, patience)
	defer cancel()
	for awaited > 0 {
		message, err := subscription.NextMsgWithContext(ctx)
		if err != nil {
			break
		}
		id, _ := fleet.Split(message.Subject, fleet.Reply)
		i, known := index[id]
		if !known || replies[i].Replied || fleet.Decode(message.Header, message.Data, &replies[i].Response) != nil {
			continue
		}
		replies[i].Replied, replies[i].After = true, time.Since(began)
		if replies[i].State == fleet.Running {
			awaited--
		}
	}
	return replies, cmp.Or(a.Flush(), context.Cause(a.Context))
}
