package fleet

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go"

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

// A Response is what a box replies to a person.
type Response struct {
	Stopped bool       `json:"stopped,omitzero"` // it permits nothing more
	Held    []bus.Held `json:"held,omitempty"`
	// Outcome says what became of an answered request.
	Outcome string `json:"outcome,omitzero"`
	Error   string `json:"error,omitzero"`
}

// formatHeader marks Boxwood's messages and gives their format.
const (
	formatHeader = "Boxwood-Format"
	format       = "1"
)

// Message makes a message in this version's format.
func Message(subject string, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{formatHeader: {format}}}
}

// Decode reads the JSON of a message that Message made.
func Decode(header nats.Header, data []byte, value any) error {
	if header.Get(formatHeader) != format {
		return errors.New("the cluster has a message in a format that this version of Boxwood does not know")
	}
	return bus.Unmarshal(data, value)
}
