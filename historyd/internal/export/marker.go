package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"boxwood/services/chain"
	"boxwood/services/history"
)

// marker is a target's seal, which also notes how far into the history the target has got.
type marker struct {
	store *history.Store
	file  *os.File
	seal  chain.Seal
	note  note
}

type note struct {
	Run string `json:"run,omitempty"`
	// Began is when the current file was started, in Unix seconds, for one that is rotated.
	Began int64 `json:"began,omitempty"`
}

// openMarker reads a seal. If there is none, adopt may prepare the new one, which starts at the history's head.
func openMarker(store *history.Store, name string, adopt func(*chain.Seal) error) (*marker, error) {
	m, path, head := &marker{store: store}, store.Dir().File(name), store.Head()
	var err error
	switch m.seal, err = chain.ReadSeal(path); {
	case errors.Is(err, fs.ErrNotExist):
		m.seal = chain.Seal{Of: name, First: 1, Source: head.Seq}
		if err = adopt(&m.seal); err == nil {
			err = store.Dir().Replace(name, m.seal.Sign(store.Key()))
		}
	case errors.Is(err, chain.ErrBadSeal):
		err = fmt.Errorf("%w. Restore it from a backup, or move it away to start this target afresh", err)
	case err == nil && len(m.seal.Note) > 0:
		err = json.Unmarshal(m.seal.Note, &m.note)
	}
	if err != nil {
		return nil, err
	}
	// A power cut can take back the last entries after they were exported.
	m.seal.Source = min(m.seal.Source, head.Seq)
	m.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	return m, err
}

func (m *marker) progress() progress { return progress{m.seal.Source, m.note.Run} }

// save replaces the seal, at a point in the history.
func (m *marker) save(seal chain.Seal, reached progress) error {
	next := note{reached.run, m.note.Began}
	seal.Source = reached.entry
	seal.Note, _ = json.Marshal(next) // a note always encodes
	if err := seal.Overwrite(m.file, m.store.Key()); err != nil {
		return err
	}
	m.seal, m.note = seal, next
	return nil
}

// amend changes the seal, and waits until the change is on the disk.
func (m *marker) amend(seal chain.Seal) error {
	if err := m.save(seal, m.progress()); err != nil {
		return err
	}
	return m.file.Sync()
}
