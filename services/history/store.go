package history

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"boxwood/bus"
	"boxwood/services/chain"
)

const (
	minSegment = 64 << 10
	maxSegment = 8 << 20
	// checkpointPeriod is how long a busy history goes between signed lines.
	checkpointPeriod = time.Second
)

var (
	// ErrOutOfSequence is the error for a batch that does not continue the history.
	ErrOutOfSequence = errors.New("the batch does not follow the last entry stored")
	// ErrBroken wraps a failure after which the disk's content is unknown. Only opening it anew tells.
	ErrBroken = errors.New("the history cannot be written safely")
)

// Store writes a history. Its methods may be called concurrently.
type Store struct {
	dir      Dir
	options  Options
	folder   *os.File // holds the lock
	sealFile *os.File

	// sealing is held, before mu, while the seal changes, which waits on the disk as appends must not.
	sealing sync.Mutex
	seal    chain.Seal

	mu       sync.Mutex
	segments []uint64
	file     *os.File // the last segment; nil until the first Append
	size     int64
	retired  bool // the next Append starts a segment
	writer   chain.Writer
	time     int64 // of the last entry
	run      run
	signedAt time.Time
	buffer   []byte
	unsealed func() error // waits until the seal's reopening is on the disk
	broken   error
	changed  chan struct{}
}

// run is the last start of the box. The seal notes it, so that nobody has to search for it.
type run struct {
	ID    string    `json:"run"`
	Clock bus.Clock `json:"clock"`
}

// Dir returns the folder that the store writes.
func (s *Store) Dir() Dir { return s.dir }

// Key returns the signing key.
func (s *Store) Key() ed25519.PrivateKey { return s.options.Key }

// Head describes the end of the history, without an epoch or snapshots.
func (s *Store) Head() bus.Head {
	s.mu.Lock()
	defer s.mu.Unlock()
	return bus.Head{Seq: s.writer.N, Time: s.time, Clock: s.run.Clock, Run: s.run.ID}
}

// Watch returns the number of the last entry, and a channel that is closed once there is a later one.
func (s *Store) Watch() (uint64, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.writer.N, s.changed
}

// Append stores all of a batch's entries or, as on a full disk, none. They then outlast the process,
// and after Sync the machine too. It parses them only if the batch says that it holds a control.
func (s *Store) Append(batch *bus.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken != nil {
		return s.broken
	}
	if batch.First != s.writer.N+1 {
		return ErrOutOfSequence
	}
	if err := s.makeRoom(batch.Time); err != nil || len(batch.Entries) == 0 {
		return err
	}
	writer, now := s.writer, time.Now()
	if s.size == 0 {
		writer.OpenFile()
	}
	checkpoint := batch.Controls || now.Sub(s.signedAt) >= checkpointPeriod
	s.buffer = s.buffer[:0]
	for lines := batch.Entries; len(lines) > 0; {
		var line []byte
		line, lines, _ = bytes.Cut(lines, []byte("\n"))
		if len(line) < len(`{"":0}`) || line[0] != '{' || line[len(line)-1] != '}' || len(line) > chain.MaxLine/2 {
			return fmt.Errorf("entry %d is not a JSON object of at most %d MiB", writer.N+1, chain.MaxLine>>21)
		}
		s.buffer = writer.Append(s.buffer, line, checkpoint && len(lines) == 0)
	}
	if _, err := s.file.WriteAt(s.buffer, s.size); err != nil {
		return errors.Join(err, s.orBreak(s.file.Truncate(s.size)))
	}
	if batch.Controls {
		for line := range bytes.Lines(batch.Entries) {
			_ = s.learn(line) // policyd wrote it, and will report it when it cannot read it back
		}
	}
	s.writer, s.size, s.time = writer, s.size+int64(len(s.buffer)), batch.Time
	if checkpoint {
		s.signedAt = now
	}
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
	return nil
}

// orBreak makes an error final: after a failed sync, a later one can succeed with the data lost.
func (s *Store) orBreak(err error) error {
	if err != nil && s.broken == nil {
		s.broken = fmt.Errorf("%w: %w", ErrBroken, err)
	}
	return s.broken
}

// makeRoom leaves a segment with room in it open for writing.
func (s *Store) makeRoom(now int64) error {
	if s.unsealed == nil {
		if err := s.reopen(); err != nil {
			return err
		}
		s.retireOldSegment(now)
	}
	limit := int64(maxSegment)
	if s.options.MaxBytes > 0 {
		limit = min(max(s.options.MaxBytes/16, minSegment), limit)
	}
	if s.file == nil || s.size >= limit || s.retired {
		return s.startSegment()
	}
	return nil
}

// reopen drops a torn tail and marks the seal as open. Until it has, nothing else touches the seal.
func (s *Store) reopen() (err error) {
	if !s.seal.Key.Equal(s.publicKey()) {
		if err := s.publishKey(); err != nil {
			return err
		}
	}
	if len(s.segments) > 0 && s.file == nil {
		if s.file, err = os.OpenFile(s.dir.segment(s.segments[len(s.segments)-1]), os.O_WRONLY, 0); err != nil {
			return err
		}
		if info, err := s.file.Stat(); err != nil || info.Size() != s.size {
			if err := s.orBreak(s.file.Truncate(s.size)); err != nil {
				return err
			}
		}
	}
	s.seal.Closed = false
	if err := s.seal.Overwrite(s.sealFile, s.Key()); err != nil {
		return err
	}
	s.signedAt, s.unsealed = time.Now(), sync.OnceValue(s.sealFile.Sync)
	go s.unsealed() //nolint:errcheck // Sync gets the same result
	return nil
}

func (s *Store) startSegment() error {
	if s.file != nil {
		if err := s.orBreak(errors.Join(s.unsealed(), s.file.Sync())); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(s.dir.segment(s.writer.N+1), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if s.file != nil {
		_ = s.file.Close() // it is synced
	}
	s.file, s.size, s.retired, s.segments = file, 0, false, append(s.segments, s.writer.N+1)
	return s.orBreak(s.folder.Sync())
}

// Sync returns once every entry appended before the call is on the disk. Appends go on meanwhile.
// It returns the number of the last.
func (s *Store) Sync() (uint64, error) {
	head, _, err := s.sync()
	return head.N, err
}

// sync returns the position that it made durable, which is zero before the first Append, and the run there.
func (s *Store) sync() (chain.Position, run, error) {
	s.mu.Lock()
	file, head, current, unsealed := s.file, s.writer.Position, s.run, s.unsealed
	s.mu.Unlock()
	if file == nil || unsealed == nil {
		return chain.Position{}, current, nil
	}
	err := unsealed()
	// A segment is closed only after it was synced.
	if failure := file.Sync(); failure != nil && !errors.Is(failure, os.ErrClosed) {
		err = failure
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return head, current, s.orBreak(err)
}

// Checkpoint syncs the entries and moves the seal to the last of them.
func (s *Store) Checkpoint() error { return s.reseal(func(*chain.Seal) {}) }

func (s *Store) reseal(edit func(*chain.Seal)) error {
	s.sealing.Lock()
	defer s.sealing.Unlock()
	head, current, err := s.sync()
	if err != nil || head.N == 0 {
		return err
	}
	s.seal.Position = head
	s.seal.Note, _ = bus.Marshal(current) // a run always encodes
	edit(&s.seal)
	return s.seal.Overwrite(s.sealFile, s.Key())
}

// Close seals the history as finished and unlocks it. No Append may follow or overlap it.
func (s *Store) Close() error {
	err := s.reseal(func(seal *chain.Seal) { seal.Closed = true })
	s.release()
	return err
}

func (s *Store) release() {
	for _, file := range []*os.File{s.file, s.sealFile, s.folder} {
		_ = file.Close() // what had to be durable was synced; a nil file is an error, and harmless
	}
}
