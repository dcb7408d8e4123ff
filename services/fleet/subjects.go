// Package fleet declares what boxes and people say to each other on a NATS
// cluster. JetStream does all the coordination: each shared value is the last
// message of a subject, and changes by compare-and-set.
package fleet

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"
)

// The streams.
const (
	LogStream    = "BOXWOOD_LOG"    // each box's journal
	SeenStream   = "BOXWOOD_SEEN"   // each box's last Presence
	OrdersStream = "BOXWOOD_ORDERS" // Orders
	SpendStream  = "BOXWOOD_SPEND"  // each budget's Tally
)

// The subjects. A box's are followed by its ID.
const (
	Log     = "boxwood.log."
	Seen    = "boxwood.seen."
	Reply   = "boxwood.reply."  // ID.TOKEN
	Answers = "boxwood.answer." // ID.PERSON.TOKEN
	Spend   = "boxwood.spend."  // BUDGET.CREDENTIAL
	Order   = "boxwood.order."  // PERSON

	// AskSync and AskPending are followed by a token, under which each box replies.
	AskSync    = "boxwood.ask.sync."
	AskPending = "boxwood.ask.pending."
)

// A Role is what a credential is for.
type Role string

// The roles.
const (
	Box    Role = "box"
	Person Role = "person"
)

// CheckName refuses a credential's name that cannot be a token of a subject.
func CheckName(name string) error {
	if len(name) > 64 || !validName.MatchString(name) {
		return fmt.Errorf("%q cannot be a name; use up to 64 letters, digits and _ @ + -", name)
	}
	return nil
}

var validName = regexp.MustCompile(`^[\w@+-]+$`)

// An ID is CREDENTIAL.INSTANCE. The cluster vouches for the credential's name;
// the instance tells apart the boxes that share it.
type ID string

// Instance tells a box from the others that share its credential. It
// outlasts the box's folder, so a history that is wiped does not pass as new.
func Instance(host, boxDir string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(host+"\x00"+boxDir)))
}

// Split takes the ID that follows prefix in a subject, and the tokens after it.
func Split(subject, prefix string) (ID, []string) {
	tokens := strings.Split(strings.TrimPrefix(subject, prefix), ".")
	if len(tokens) < 2 {
		return "", nil
	}
	return ID(tokens[0] + "." + tokens[1]), tokens[2:]
}

// formatHeader marks Boxwood's messages and gives their format. A client can
// have the server send its replies to any subject, but never with this header,
// so readers skip a message without it.
const (
	formatHeader = "Boxwood-Format"
	format       = "1"
)

// Message makes a message that Genuine accepts.
func Message(subject string, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{formatHeader: {format}}}
}

// Genuine reports whether a message came from a client that may write its subject.
func Genuine(header nats.Header) bool { return header.Get(formatHeader) == format }
