package decider

import (
	"time"

	"boxwood/bus"
	"boxwood/services/link"
)

const (
	// A batch is closed early once it is this large.
	batchBytes = 1 << 20
	// While requests are queued, their batches share a write, up to this size.
	gatherBytes = 16 << 10
)

// A journal numbers entries and sends them to historyd, for one epoch.
type journal struct {
	name          string
	epoch         *link.Conn
	ended         chan struct{} // closed with the epoch's socket
	batch         bus.Batch
	count         uint64 // of the batch's entries
	frame, unsent []byte

	retainedUntil int64 // when historyd must be told again what to keep
	snapshotSeq   uint64
	snapshotBytes int
}

func newJournal(epoch *link.Conn, head *bus.Head) journal {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = epoch.Read(make([]byte, 1)) // historyd only ever closes it
	}()
	return journal{name: head.Epoch, epoch: epoch, ended: ended, batch: bus.Batch{First: head.Seq + 1, Time: head.Time}}
}

// next is the Seq that the next entry gets.
func (j *journal) next() uint64 { return j.batch.First + j.count }

func (j *journal) append(entry *bus.Entry, sync bool) {
	if len(j.batch.Entries) > batchBytes {
		j.flush("", nil)
	}
	entry.Seq = j.next()
	if date := time.Now().UnixNano(); time.Duration(date-entry.Time).Abs() > time.Second {
		entry.Wall = date
	}
	lines, err := bus.AppendEntry(j.batch.Entries, entry)
	if err != nil {
		panic(err) // every part of an entry was decoded from JSON
	}
	j.batch.Entries = append(lines, '\n')
	j.count++
	j.batch.Time = entry.Time
	j.batch.Sync = j.batch.Sync || sync
	j.batch.Controls = j.batch.Controls || entry.Kind == bus.KindControl
}

// flush closes a batch of the entries so far, with the reply to deliver once they are stored.
func (j *journal) flush(inbox string, reply []byte) {
	if inbox == "" && j.count == 0 {
		return
	}
	j.batch.Inbox, j.batch.Reply = inbox, reply
	j.frame = j.batch.Append(j.frame[:0])
	j.unsent = link.AppendFrame(j.unsent, j.frame)
	if len(j.unsent) > gatherBytes {
		j.send()
	}
	j.batch, j.count = bus.Batch{First: j.next(), Time: j.batch.Time, Entries: j.batch.Entries[:0]}, 0
}

// send writes the closed batches. It comes before every wait.
func (j *journal) send() {
	if len(j.unsent) > 0 {
		if _, err := j.epoch.Write(j.unsent); err != nil {
			j.epoch.Close()
		}
		j.unsent = j.unsent[:0]
	}
}

// A pace says when a snapshot is worth its cost: after a least number of
// entries, and after one for every so many bytes that the last snapshot had.
type pace struct{ entries, bytesPerEntry int }

var (
	duringRun = pace{entries: 50_000, bytesPerEntry: 64}
	atRest    = pace{entries: 32, bytesPerEntry: 8192}
)

func (j *journal) snapshotDue(p pace) bool {
	return j.next()-1-j.snapshotSeq >= uint64(max(p.entries, j.snapshotBytes/p.bytesPerEntry))
}
