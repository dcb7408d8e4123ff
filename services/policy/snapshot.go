package policy

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"boxwood/services/vocabulary"
)

// header is the first line of a snapshot. The monitors' bytes follow.
type header struct {
	Key     string                     `json:"key"`
	Flights map[string]*vocabulary.Act `json:"flights,omitempty"`
}

var headerEncoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Snapshot returns the temporal state, with the permits in flight. Should that state be damaged, it
// returns bytes that Restore refuses.
func (e *Engine) Snapshot() []byte {
	h := header{Key: e.rules.key, Flights: map[string]*vocabulary.Act{}}
	for id, s := range e.flights {
		h.Flights[id] = s.act
	}
	line, err := json.Marshal(h, headerEncoding)
	if err != nil || e.err() != nil {
		return []byte("damaged\n")
	}
	return e.state.AppendSnapshot(append(line, '\n'))
}

// Restore continues from a Snapshot, and keeps the slice. It fails if the snapshot has another Key.
func (r *Rules) Restore(snapshot []byte) (*Engine, error) {
	line, rest, _ := bytes.Cut(snapshot, []byte{'\n'})
	var h header
	if err := json.Unmarshal(line, &h, headerEncoding); err != nil {
		return nil, fmt.Errorf("reading the snapshot of the rules' history: %w", err)
	}
	if h.Key != r.key {
		return nil, errors.New("the snapshot is of other rules")
	}
	state, err := r.program.Restore(rest)
	if err != nil {
		return nil, err
	}
	e := r.newEngine(state)
	for id, act := range h.Flights {
		if act == nil {
			return nil, errors.New("the snapshot has a permit in flight with no act")
		}
		e.launch(r.subject(id, act))
	}
	return e, nil
}
