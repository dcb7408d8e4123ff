package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/services/chain"
	"boxwood/services/history"
)

// rotatingSink is the box's own records.jsonl. When that is full or old, it replaces the one older file.
type rotatingSink struct {
	*fileSink
	paths    history.Records
	maxBytes int64
	maxAge   time.Duration
}

func openDefaultFile(store *history.Store, setup *bus.HistorydSetup) (*rotatingSink, error) {
	r := &rotatingSink{&fileSink{}, history.DefaultRecords(setup.BoxDir), setup.MaxBytes / 2, setup.MaxAge}
	var err error
	r.marker, err = openMarker(store, r.paths.SealName, func(*chain.Seal) error {
		return errors.Join(setAside(r.paths.Older), setAside(r.paths.File))
	})
	return r, err
}

// setAside keeps records that are not in this history's chain, such as those that Strands Box wrote.
func setAside(path string) error {
	err := os.Rename(path, fmt.Sprintf("%s.before-%s.jsonl", strings.TrimSuffix(path, ".jsonl"), time.Now().UTC().Format("20060102T150405.000")))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (r *rotatingSink) begin() (err error) {
	if r.file == nil {
		if err := r.open(); err != nil {
			return err
		}
	}
	if err := r.fileSink.begin(); err != nil {
		return err
	}
	if r.seal.Size == 0 {
		r.note.Began = time.Now().Unix()
		return nil
	}
	full := r.maxBytes > 0 && r.seal.Size > r.maxBytes
	old := r.maxAge > 0 && time.Since(time.Unix(r.note.Began, 0)) > r.maxAge
	if !full && !old {
		return nil
	}
	if err := r.rotate(); err != nil {
		return err
	}
	return r.begin()
}

func (r *rotatingSink) open() error {
	_, err := os.Stat(r.paths.File)
	isNew := err != nil
	r.file, err = os.OpenFile(r.paths.File, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil || !isNew {
		return err
	}
	folder, err := os.Open(filepath.Dir(r.paths.File))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// rotate moves the seal's start past the older file before it replaces that file.
func (r *rotatingSink) rotate() error {
	line, _ := chain.NewLines(io.NewSectionReader(r.file, 0, r.seal.Size)).Next() // no line has no link
	if _, link, err := chain.Split(line); err == nil && link.N > r.seal.First {
		seal := r.seal
		seal.First = link.N
		if err := r.amend(seal); err != nil {
			return err
		}
	}
	if err := os.Rename(r.paths.File, r.paths.Older); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.file.Close()
	r.file, r.clean = nil, false
	return nil
}
