package bus

import (
	"cmp"
	"time"

	"boxwood/services/vocabulary"
)

// An EntryKind says what an Entry holds.
type EntryKind string

// The kinds of entry.
const (
	KindDecision EntryKind = "decision" // ID, Act and Verdict
	KindOutcome  EntryKind = "outcome"  // ID, Ending and Output
	KindControl  EntryKind = "control"  // Control
)

// An Entry is one event in the box's history, as policyd stamps it and historyd
// stores it. Entries on disk outlive releases: add fields, and change none.
type Entry struct {
	Seq uint64 `json:"seq"` // from 1, with no gap
	// Time is the box's own clock, in Unix nanoseconds. It strictly increases,
	// and never runs faster than real time.
	Time int64 `json:"time"`
	// Wall is the machine's date, when that is over a second from Time.
	Wall int64     `json:"wall,omitzero"`
	Kind EntryKind `json:"kind"`

	ID      string              `json:"id,omitzero"`
	Act     *vocabulary.Act     `json:"act,omitzero"`
	Verdict *vocabulary.Verdict `json:"verdict,omitzero"`
	Ending  vocabulary.Ending   `json:"ending,omitzero"`
	Output  vocabulary.Output   `json:"output,omitzero"`
	Control *Control            `json:"control,omitzero"`
}

// Date is when the entry was made, by the machine's clock: the time to show to people.
func (e *Entry) Date() time.Time { return time.Unix(0, cmp.Or(e.Wall, e.Time)) }

// The operations of a Control.
const (
	BoxStarted        = "box_started" // with Run and Clock
	BoxStopped        = "box_stopped"
	BoxPaused         = "box_paused"
	BoxResumed        = "box_resumed"
	PolicyInstalled   = "policy_installed" // with Run and Policy: after BoxStarted, and at each reload
	PolicyRefused     = "policy_refused"
	SchemaInstalled   = "schema_installed" // with Tools
	DiscoveryComplete = "discovery_complete"
	EgressNative      = "egress:native"
)

// A Control is an event of the box itself. It is also the request of VerbNote.
type Control struct {
	Operation string `json:"operation"`
	Subject   string `json:"subject,omitzero"`
	Detail    string `json:"detail,omitzero"`

	Run    *Run    `json:"run,omitzero"`
	Policy *Policy `json:"policy,omitzero"`
	Tools  *Tools  `json:"tools,omitzero"`
	Clock  *Clock  `json:"clock,omitzero"`
}

// A Run is what an auditor needs to know of one start of a box.
type Run struct {
	ID       string            `json:"id"`
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Operator string            `json:"operator"`
	Config   Source            `json:"config"`
	Labels   map[string]string `json:"labels,omitempty"`
	// Grants are the direct grants, as printed at start-up.
	Grants []string `json:"grants,omitempty"`
}

// A Clock ties the box's clock to the machine's uptime, which cannot be set.
type Clock struct {
	Boot   string `json:"boot"`   // names one boot of the machine
	Offset int64  `json:"offset"` // the box's time less the uptime
}

// A JournalRequest is the first frame on ServiceJournal. One field is set.
type JournalRequest struct {
	// Open, from policyd, starts a new epoch. historyd answers with a Head, and
	// then stores each Batch that comes on the socket. It closes the socket after
	// a failed write, and policyd then opens another epoch.
	Open bool `json:"open,omitzero"`
	// Restore, from policyd, is answered with a Restored frame, the snapshot's
	// bytes, the entries after it up to Through (a line of JSON each), an empty
	// line, and a Failed frame. With no usable snapshot under the key, the
	// entries begin at the oldest that is retained, or with the file that
	// holds the time Since.
	Restore *Restore `json:"restore,omitzero"`
	// Snapshot, from policyd, is followed by its bytes, and answered with a
	// Failed frame once it is stored. It is dropped unless its epoch is current;
	// its batches may still be on their way.
	Snapshot *Snapshot `json:"snapshot,omitzero"`
	// Follow, from fleetd, is answered with the stored lines after that Seq, one
	// to an entry and some of them signed, and each later one once it is synced.
	// A later Follow on the socket says how far the fleet has them, so that they
	// may be pruned.
	Follow *uint64 `json:"follow,omitzero"`
}

// Head describes the end of the stored history.
type Head struct {
	Epoch string `json:"epoch"`
	Seq   uint64 `json:"seq"`
	Time  int64  `json:"time"`
	Clock Clock  `json:"clock"` // of the last BoxStarted
	Run   string `json:"run"`   // the ID of the last BoxStarted
}

// Restore asks for the state of the rules with the given key.
type Restore struct {
	Key     string `json:"key"`
	Since   int64  `json:"since"`
	Through uint64 `json:"through"`
}

// Restored begins the answer to Restore.
type Restored struct {
	Bytes int64 `json:"bytes"` // of the snapshot; 0 for none
}

// A Snapshot is the state of the rules with the given key, after an entry.
type Snapshot struct {
	Epoch string `json:"epoch,omitzero"`
	Key   string `json:"key"`
	Seq   uint64 `json:"seq"`
	Bytes int64  `json:"bytes"`
}

// Failed ends an exchange on ServiceJournal. Error is empty after a success.
type Failed struct {
	Error string `json:"error,omitzero"`
}
