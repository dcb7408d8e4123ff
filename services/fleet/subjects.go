// Package fleet declares what boxes and people say to each other on a NATS
// cluster. JetStream does all the coordination: a credential writes only subjects
// with its own name in them, and what many share changes by compare-and-set.
package fleet

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// The streams.
const (
	LogStream    = "BOXWOOD_LOG"    // each box's journal
	SeenStream   = "BOXWOOD_SEEN"   // each box's last Presence
	OrdersStream = "BOXWOOD_ORDERS" // Orders
	SpendStream  = "BOXWOOD_SPEND"  // what each credential has spent of each budget
)

// root starts every subject. A client can have the server send an acknowledgement
// to any subject that it names as its reply, whatever its permissions, except to
// one under _R_, which the server keeps for its own replies and refuses.
const root = "_R_.boxwood."

// The subjects. A box's are followed by its ID.
const (
	Log     = root + "log."
	Seen    = root + "seen."
	Reply   = root + "reply."  // ID.TOKEN
	Answers = root + "answer." // ID.PERSON.TOKEN
	Spend   = root + "spend."  // BUDGET.CREDENTIAL
	Order   = root + "order."  // PERSON

	// AskSync and AskPending are followed by a token, under which each box replies.
	AskSync    = root + "ask.sync."
	AskPending = root + "ask.pending."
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

// Credential is the part before the dot.
func (id ID) Credential() string {
	credential, _, _ := strings.Cut(string(id), ".")
	return credential
}

// Instance is the part after it.
func (id ID) Instance() string { return strings.TrimPrefix(string(id), id.Credential()+".") }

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
