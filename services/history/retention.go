package history

import (
	"errors"
	"os"
	"slices"
	"time"

	"boxwood/services/chain"
)

// Prune deletes the oldest segments while they are past Options.MaxAge or the history is over
// Options.MaxBytes. It keeps every entry within horizon of the last, and every one after entry received.
// Ages are by the box's own clock. Calls must not overlap.
func (s *Store) Prune(horizon time.Duration, received uint64) error {
	s.mu.Lock()
	now, started := s.time, s.file != nil
	s.retireOldSegment(now)
	segments := slices.Clone(s.segments)
	s.mu.Unlock()
	if !started || len(segments) < 2 {
		return nil
	}

	sizes, total := make([]int64, len(segments)), int64(0)
	for i, segment := range segments {
		if info, err := os.Stat(s.dir.segment(segment)); err == nil {
			sizes[i], total = info.Size(), total+info.Size()
		}
	}
	drop := 0
	// The segment that holds the last entry stays, even if an empty one follows: the next line's link needs it.
	for ; drop < len(segments)-1 && sizes[drop+1] > 0 && segments[drop+1]-1 <= received; drop++ {
		age := s.ageOf(segments[drop+1]-1, now)
		tooOld := s.options.MaxAge > 0 && age > s.options.MaxAge
		tooMuch := s.options.MaxBytes > 0 && total > s.options.MaxBytes
		if age <= horizon || !tooOld && !tooMuch {
			break
		}
		total -= sizes[drop]
	}
	return s.drop(segments[:drop], segments[drop])
}

// ageOf returns how long before now an entry was made, or 0 if it cannot be read.
func (s *Store) ageOf(seq uint64, now int64) time.Duration {
	cursor, err := s.dir.Cursor(seq)
	if err != nil {
		return 0
	}
	defer cursor.Close()
	line, _ := cursor.Next() // no line does not parse
	stamp, err := stampOf(line)
	if err != nil {
		return 0
	}
	return time.Duration(now - stamp.Time)
}

// retireOldSegment ends a segment that has been in use for long, or a quiet box would never drop an entry.
func (s *Store) retireOldSegment(now int64) {
	if s.file == nil || s.size == 0 || s.options.MaxAge == 0 {
		return
	}
	first, err := stampOf(s.dir.firstLine(s.segments[len(s.segments)-1]))
	s.retired = err == nil && time.Duration(now-first.Time) > s.options.MaxAge/8
}

// drop moves the seal's start to first, and only once that is on the disk deletes the segments before it.
func (s *Store) drop(segments []uint64, first uint64) error {
	if len(segments) == 0 {
		return nil
	}
	if err := s.reseal(func(seal *chain.Seal) { seal.First = max(seal.First, first) }); err != nil {
		return err
	}
	if err := s.sealFile.Sync(); err != nil {
		return err
	}
	for _, segment := range segments {
		if err := os.Remove(s.dir.segment(segment)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		s.mu.Lock()
		s.segments = s.segments[1:]
		s.mu.Unlock()
	}
	return nil
}
