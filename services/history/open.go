package history

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/bus"
	"boxwood/services/chain"
)

// lockPatience lets the process of a run that was just killed finish dying, which waits for its disk.
const lockPatience = 5 * time.Second

// Options are the operator's choices for a Store. The zero value keeps everything and signs with the box's own key.
type Options struct {
	Key      ed25519.PrivateKey
	MaxAge   time.Duration
	MaxBytes int64
}

// Open locks a history for writing, and creates it if need be. It reads only what follows the seal, about
// a second's entries at most, and changes nothing in a history that exists until the first Append.
func Open(dir Dir, options Options) (*Store, error) {
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return nil, err
	}
	s := &Store{dir: dir, options: options}
	for _, step := range []func() error{s.lock, s.loadKey, s.loadSeal, s.findHead} {
		if err := step(); err != nil {
			s.release()
			return nil, err
		}
	}
	return s, nil
}

func (s *Store) lock() (err error) {
	if s.folder, err = os.Open(string(s.dir)); err != nil {
		return err
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(5 * time.Millisecond) {
		err := unix.Flock(int(s.folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another run is using %s; stop it with `box stop`, or give this box its own box_dir", s.dir)
		}
	}
}

func (s *Store) loadKey() (err error) {
	if s.options.Key != nil {
		return nil
	}
	s.options.Key, err = s.dir.OwnKey()
	if errors.Is(err, fs.ErrNotExist) {
		s.options.Key = chain.NewKey()
		err = s.dir.Replace(ownKeyName, chain.PrivatePEM(s.options.Key))
	}
	return err
}

// OwnKey returns the key that the box made for itself, for when the operator supplies none.
func (d Dir) OwnKey() (ed25519.PrivateKey, error) { return chain.ReadPrivateKey(d.File(ownKeyName)) }

// Seal reads the history's seal.
func (d Dir) Seal() (chain.Seal, error) { return chain.ReadSeal(d.File(sealName)) }

func (s *Store) loadSeal() (err error) {
	if s.segments, err = s.dir.segments(); err != nil {
		return err
	}
	s.seal, err = s.dir.Seal()
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(s.segments) == 0:
		s.seal = chain.Seal{Of: sealName, First: 1, Key: s.publicKey()}
		err = errors.Join(s.publishKey(), s.dir.Replace(sealName, s.seal.Sign(s.Key())))
	case errors.Is(err, fs.ErrNotExist):
		return s.dir.damaged("its seal is missing")
	case errors.Is(err, chain.ErrBadSeal):
		return s.dir.damaged("%v", err)
	}
	if err != nil {
		return err
	}
	s.sealFile, err = os.OpenFile(s.dir.File(sealName), os.O_WRONLY, 0)
	return err
}

func (s *Store) publicKey() ed25519.PublicKey { return s.Key().Public().(ed25519.PublicKey) }

// publishKey adds the signing key to the box's list of them.
func (s *Store) publishKey() error {
	keys, err := chain.ReadKeys(s.dir.KeysFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) || keys.Has(s.publicKey()) {
		return err
	}
	return s.dir.Replace(keysName, append(keys, s.publicKey()).PEM())
}

// findHead checks that the history reaches its seal, and follows the chain from there to the end.
func (s *Store) findHead() error {
	if s.seal.N > 0 && (len(s.segments) == 0 || s.segments[0] > s.seal.First) {
		return s.dir.damaged("the segment that starts with record %d is missing", s.seal.First)
	}
	cursor, err := s.dir.Cursor(s.seal.N)
	if err != nil {
		return err
	}
	defer cursor.Close()
	if len(s.seal.Note) > 0 {
		err = bus.Unmarshal(s.seal.Note, &s.run)
	}
	for err == nil {
		switch at := cursor.Position(); {
		case at.N == s.seal.N && at != s.seal.Position:
			return s.dir.damaged("record %d does not match the seal", at.N)
		case at.N > s.seal.N && s.seal.Closed:
			return s.dir.damaged("record %d was added after the box had stopped", at.N)
		}
		var line []byte
		if line, err = cursor.Next(); err == nil {
			err = s.learn(line)
		}
	}
	head := cursor.Position()
	switch {
	case errors.Is(err, io.EOF) && head.N < s.seal.N:
		return s.dir.damaged("records %d to %d were cut off", head.N+1, s.seal.N)
	case !errors.Is(err, io.EOF) && (head.N < s.seal.N || !s.atHole(cursor)):
		return err
	}
	s.writer, s.size = chain.NewWriter(head, s.Key(), s.seal.Key), cursor.offset
	return nil
}

// learn notes an entry's time, and the run that it starts.
func (s *Store) learn(line []byte) error {
	var entry struct {
		Time    int64        `json:"time"`
		Control *bus.Control `json:"control"`
	}
	if err := bus.Unmarshal(line, &entry); err != nil {
		return err
	}
	s.time = entry.Time
	if c := entry.Control; c != nil && c.Operation == bus.BoxStarted && c.Run != nil && c.Clock != nil {
		s.run = run{c.Run.ID, *c.Clock}
	}
	return nil
}

// atHole reports whether the cursor's next line has zeros in the place of data that never reached the disk.
// A power cut can leave those, but only past the last sync, so nothing after them was promised.
func (s *Store) atHole(cursor *Cursor) bool {
	line, _ := cursor.read()
	return !s.seal.Closed && cursor.segment == s.segments[len(s.segments)-1] && bytes.IndexByte(line, 0) >= 0
}
