package history

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"

	"boxwood/services/durable"

	"boxwood/bus"
	"boxwood/services/chain"
)

const (
	snapshotSuffix = ".snapshot"
	// keptSnapshots lets an operator go back and forth between a few policies without a replay.
	keptSnapshots = 3
)

// snapshotHeader is a snapshot's first line. A snapshot only saves time: one that is damaged, or of
// another format or history, is passed over, and the entries rebuild the state. So it is never synced.
type snapshotHeader struct {
	Format int            `json:"format"`
	Key    string         `json:"key"`
	After  chain.Position `json:"after"`
	Bytes  int64          `json:"bytes"`
	CRC    uint32         `json:"crc32"`
}

func snapshotName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%x%s", sum[:8], snapshotSuffix)
}

// SaveSnapshot stores the state of the rules with a key after an entry, which must be stored already.
// Calls must not overlap.
func (s *Store) SaveSnapshot(key string, seq uint64, state []byte) error {
	cursor, err := s.dir.Cursor(seq + 1)
	if err != nil {
		return err
	}
	cursor.Close()
	if cursor.Position().N != seq {
		return fmt.Errorf("a snapshot follows record %d, which is not stored", seq)
	}
	header := snapshotHeader{chain.Format, key, cursor.Position(), int64(len(state)), crc32.ChecksumIEEE(state)}
	err = s.dir.writeSnapshot(header, state)
	snapshots := s.dir.Snapshots()
	for _, old := range snapshots[min(len(snapshots), keptSnapshots):] {
		err = errors.Join(err, os.Remove(s.dir.File(snapshotName(old.Key))))
	}
	return err
}

func (d Dir) writeSnapshot(header snapshotHeader, state []byte) error {
	path := d.File(snapshotName(header.Key))
	draft, err := os.OpenFile(path+durable.Pending, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) // after a failure, this gives a full disk its space back
	if err = json.NewEncoder(draft).Encode(header); err == nil {
		_, err = draft.Write(state)
	}
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Snapshots lists those that are stored, the latest first.
func (d Dir) Snapshots() []bus.Snapshot {
	var snapshots []bus.Snapshot
	files, _ := os.ReadDir(string(d)) // none is always a safe answer
	for _, file := range files {
		if strings.HasSuffix(file.Name(), snapshotSuffix) {
			if header, _, err := d.readSnapshot(file.Name(), false); err == nil {
				snapshots = append(snapshots, bus.Snapshot{Key: header.Key, Seq: header.After.N, Bytes: header.Bytes})
			}
		}
	}
	slices.SortFunc(snapshots, func(a, b bus.Snapshot) int { return cmp.Compare(b.Seq, a.Seq) })
	return snapshots
}

// Snapshot returns the state stored under a key and a cursor at the entries after it, or nil for both
// if there is no sound one from entry through or before.
func (d Dir) Snapshot(key string, through uint64) ([]byte, *Cursor) {
	header, state, err := d.readSnapshot(snapshotName(key), true)
	if err != nil || header.Key != key || header.After.N > through || crc32.ChecksumIEEE(state) != header.CRC {
		return nil, nil
	}
	cursor, err := d.Cursor(header.After.N + 1)
	if err != nil {
		return nil, nil
	}
	if cursor.Position() != header.After {
		cursor.Close()
		return nil, nil
	}
	return state, cursor
}

func (d Dir) readSnapshot(name string, withState bool) (header snapshotHeader, state []byte, err error) {
	file, err := os.Open(d.File(name))
	if err != nil {
		return header, nil, err
	}
	defer file.Close()
	reader := bufio.NewReader(file)
	line, _ := reader.ReadSlice('\n') // a line that is cut short does not parse
	info, err := file.Stat()
	if err != nil || json.Unmarshal(line, &header) != nil || header.Format != chain.Format || info.Size() != int64(len(line))+header.Bytes {
		return header, nil, errors.New("not a whole snapshot")
	}
	if withState {
		state = make([]byte, header.Bytes)
		_, err = io.ReadFull(reader, state)
	}
	return header, state, err
}
