package ledger

import (
	"maps"
	"slices"

	"boxwood/bus"
)

// WithTools returns the known tools with those offered added or replaced, and
// the part of the offer that is news, which is nil if none is. It changes
// neither argument.
func WithTools(known map[string]*bus.Tools, offered *bus.Tools) (all map[string]*bus.Tools, news *bus.Tools) {
	before, seen := known[offered.Server]
	byName := map[string]bus.Tool{}
	if seen {
		for _, tool := range before.Tools {
			byName[tool.Name] = tool
		}
	}
	news = &bus.Tools{Server: offered.Server}
	for _, tool := range offered.Tools {
		if byName[tool.Name] != tool {
			byName[tool.Name] = tool
			news.Tools = append(news.Tools, tool)
		}
	}
	if seen && len(news.Tools) == 0 {
		return known, nil
	}
	after := &bus.Tools{Server: offered.Server}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		after.Tools = append(after.Tools, byName[name])
	}
	all = map[string]*bus.Tools{}
	maps.Copy(all, known)
	all[offered.Server] = after
	return all, news
}
