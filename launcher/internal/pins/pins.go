// Package pins keeps each MCP tool's definition as it was first seen, and what it has since changed to,
// until the operator accepts the change.
package pins

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"boxwood/services/durable"
)

// maxBytes bounds one server's definitions, so that it cannot fill the disk with ever new tools.
const maxBytes = 32 << 20

// Tools maps a tool's name to its definition.
type Tools map[string]string

// Record is what is kept of one server.
type Record struct {
	Version  int   `json:"version"`
	Accepted Tools `json:"accepted"`
	Changed  Tools `json:"changed"`
}

// Store is the records of one box.
type Store struct{ dir string }

// In returns the store of the box with that directory.
func In(boxDir string) Store { return Store{filepath.Join(boxDir, "private", "mcp")} }

func (s Store) file(server string) string { return filepath.Join(s.dir, server+".json") }

// Read returns a server's record, which is empty if it has listed no tools yet.
func (s Store) Read(server string) (Record, error) {
	record := Record{Version: 1}
	data, err := os.ReadFile(s.file(server))
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err == nil && record.Version != 1 {
		err = fmt.Errorf("its format is version %d", record.Version)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return record, fmt.Errorf("%s is unusable (%w); remove it to trust the server's tools as they are now", s.file(server), err)
	}
	if record.Accepted == nil || record.Changed == nil {
		record.Accepted, record.Changed = Tools{}, Tools{}
	}
	return record, nil
}

// See takes in tools as the server lists them now. It returns those that differ from their accepted
// definition, and of those the ones whose present form is news.
func (s Store) See(server string, tools Tools) (changed, news []string, err error) {
	err = s.update(server, func(record Record) {
		for _, name := range slices.Sorted(maps.Keys(tools)) {
			if accepted, known := record.Accepted[name]; !known || accepted == tools[name] {
				record.Accepted[name] = tools[name]
				delete(record.Changed, name)
				continue
			}
			if changed = append(changed, name); record.Changed[name] != tools[name] {
				record.Changed[name], news = tools[name], append(news, name)
			}
		}
	})
	return changed, news, err
}

// Accept makes these the accepted definitions. They are the very ones that the operator was shown, so a
// tool that has changed again since stays withheld.
func (s Store) Accept(server string, shown Tools) error {
	return s.update(server, func(record Record) {
		for name, definition := range shown {
			if record.Accepted[name] = definition; record.Changed[name] == definition {
				delete(record.Changed, name)
			}
		}
	})
}

// update holds a lock, since the launcher and the box command both write.
func (s Store) update(server string, change func(Record)) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	record, err := s.Read(server)
	if err != nil {
		return err
	}
	accepted, changed := maps.Clone(record.Accepted), maps.Clone(record.Changed)
	if change(record); maps.Equal(accepted, record.Accepted) && maps.Equal(changed, record.Changed) {
		return nil
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if len(data) > maxBytes {
		return fmt.Errorf("the tools that it has listed take more than 32 MiB; remove %s", s.file(server))
	}
	return durable.Replace(s.file(server), data)
}
