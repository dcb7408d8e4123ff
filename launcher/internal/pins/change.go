package pins

import (
	"bytes"
	"encoding/json"

	"github.com/aymanbagabas/go-udiff"
)

// Change is a withheld tool, for the operator.
type Change struct {
	Server   string          `json:"server"`
	Tool     string          `json:"tool"`
	Accepted json.RawMessage `json:"accepted"`
	Now      json.RawMessage `json:"now"`
}

// Change describes one of the record's changed tools.
func (r Record) Change(server, tool string) Change {
	return Change{server, tool, json.RawMessage(r.Accepted[tool]), json.RawMessage(r.Changed[tool])}
}

// Diff compares the two definitions line by line.
func (c Change) Diff() string {
	return udiff.Unified("accepted", "now", indented(c.Accepted), indented(c.Now))
}

func indented(definition []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, definition, "", "  ") != nil {
		return string(definition) + "\n"
	}
	return out.String() + "\n"
}
