// Package history is a box's stored journal: every entry that policyd has numbered, in order and
// without a gap, as hash-chained JSON lines (see package chain) in files called segments.
//
// One Store writes a history. Any number of readers may read it meanwhile, with no lock and no daemon.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"boxwood/services/durable"
)

const (
	segmentSuffix = ".jsonl"
	sealName      = "history.seal"
	ownKeyName    = "signing.key"
	keysName      = "signing.pub"
)

// Dir is the folder that holds a box's history.
type Dir string

// In returns the history of the box in boxDir.
func In(boxDir string) Dir { return Dir(filepath.Join(boxDir, "private", "history")) }

// File returns the path of a file in the folder.
func (d Dir) File(name string) string { return filepath.Join(string(d), name) }

// KeysFile holds the public half of every key that the box has signed with.
func (d Dir) KeysFile() string { return d.File(keysName) }

// segment returns the path of the segment that starts with entry first.
func (d Dir) segment(first uint64) string {
	return d.File(fmt.Sprintf("%020d%s", first, segmentSuffix))
}

// segments lists the first entry of each segment, in order. A box that has never run has none.
func (d Dir) segments() ([]uint64, error) {
	files, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var firsts []uint64
	for _, file := range files {
		if number, ok := strings.CutSuffix(file.Name(), segmentSuffix); ok {
			if first, err := strconv.ParseUint(number, 10, 64); err == nil && d.File(file.Name()) == d.segment(first) {
				firsts = append(firsts, first)
			}
		}
	}
	return firsts, err
}

// DamageError is the error for stored history that is not as it was written.
type DamageError struct {
	Dir  Dir
	What string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the history is damaged: %s. Nothing was changed; `box verify` says more. "+
		"Restore %s from a backup, or move it away to start with no history (every budget starts afresh)", e.What, e.Dir)
}

func (d Dir) damaged(format string, args ...any) error {
	return &DamageError{d, fmt.Sprintf(format, args...)}
}

// Replace writes a file of the folder so that a crash leaves either the old content or the new.
func (d Dir) Replace(name string, content []byte) error {
	return durable.Replace(d.File(name), content)
}
