package bus

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// A Batch is a frame on the socket of an epoch. historyd appends the entries,
// syncs them if asked, and only then delivers the reply. A reply waits for the
// syncs of earlier batches too. If the write fails, it delivers a Failure instead.
type Batch struct {
	First uint64 // the Seq of the first entry, or of the next if there is none
	Time  int64  // of the last entry so far
	// Horizon, if set, is how far back the rules need the history kept from now on, in nanoseconds.
	Horizon int64
	Sync    bool
	// Controls says that a KindControl entry is among them.
	Controls bool

	Inbox   string // empty when nobody waits
	Reply   []byte // one line of JSON
	Entries []byte // one line of JSON each, every one with its newline
}

const (
	syncFlag = 1 << iota
	controlsFlag
)

// Append appends First, Time, Horizon and the flags as big-endian 64-bit
// numbers, then a line for the inbox, a line for the reply, and the entries.
func (b *Batch) Append(data []byte) []byte {
	var flags uint64
	if b.Sync {
		flags |= syncFlag
	}
	if b.Controls {
		flags |= controlsFlag
	}
	for _, number := range [...]uint64{b.First, uint64(b.Time), uint64(b.Horizon), flags} {
		data = binary.BigEndian.AppendUint64(data, number)
	}
	data = append(append(data, b.Inbox...), '\n')
	data = append(append(data, b.Reply...), '\n')
	return append(data, b.Entries...)
}

// DecodeBatch reverses Append, without parsing or copying the entries.
func DecodeBatch(data []byte) (Batch, error) {
	const numbers = 4 * 8
	parts := bytes.SplitN(data[min(numbers, len(data)):], []byte{'\n'}, 3)
	if len(parts) != 3 {
		return Batch{}, errors.New("a batch is cut short")
	}
	number := func(i int) uint64 { return binary.BigEndian.Uint64(data[8*i:]) }
	return Batch{
		First: number(0), Time: int64(number(1)), Horizon: int64(number(2)),
		Sync: number(3)&syncFlag != 0, Controls: number(3)&controlsFlag != 0,
		Inbox: string(parts[0]), Reply: parts[1], Entries: parts[2],
	}, nil
}
