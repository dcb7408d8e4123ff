package trail

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"boxwood/bus"
	"boxwood/services/history"
)

// maxKeys bounds a Tally's memory, whatever the agent does. Refusals have as many again, so that
// permits cannot crowd them out.
const maxKeys = 10_000

// A Tally counts decisions by a key. The zero Tally is empty.
type Tally struct {
	counts map[string]*Count
	// Unlisted counts the decisions whose key came after the tally was full.
	Unlisted int
}

// A Count is the decisions with one key.
type Count struct {
	Key                string
	Permitted, Refused int
	// Example words the first of them, and Description is that of its rule.
	Example, Description string
}

// Add counts a decision.
func (t *Tally) Add(key string, entry *bus.Entry) {
	switch count := t.find(key, entry.Verdict.Permit); {
	case count == nil:
		t.Unlisted++
	case entry.Verdict.Permit:
		count.Permitted++
	default:
		count.Refused++
	}
}

// List gives a key its row, if there is room, and counts nothing.
func (t *Tally) List(key string) { t.find(key, true) }

// find returns the key's count, or nil if a new one has no room.
func (t *Tally) find(key string, permitted bool) *Count {
	key = Shorten(key)
	count := t.counts[key]
	if count != nil || len(t.counts) >= maxKeys && permitted || len(t.counts) == 2*maxKeys {
		return count
	}
	if t.counts == nil {
		t.counts = map[string]*Count{}
	}
	t.counts[key] = &Count{Key: key}
	return t.counts[key]
}

// AddByRule counts a decision under the rule that governed it.
func (t *Tally) AddByRule(entry *bus.Entry) {
	rule := Shorten(history.Rule(entry.Verdict))
	t.Add(rule, entry)
	if count := t.counts[rule]; count != nil && count.Example == "" {
		subject := Subject(entry.Act)
		// An example ends up in build logs, and what an expansion produced may be a file's content.
		if len(entry.Act.Input.Expanded) > 0 {
			subject = Shorten(entry.Act.Resource())
		}
		count.Example, count.Description = entry.Act.Action+" "+subject, Shorten(entry.Verdict.Description)
	}
}

// Sorted returns the counts: the most refused first, then the most permitted.
func (t *Tally) Sorted() []*Count {
	return slices.SortedFunc(maps.Values(t.counts), func(a, b *Count) int {
		return cmp.Or(b.Refused-a.Refused, b.Permitted-a.Permitted, strings.Compare(a.Key, b.Key))
	})
}

// Number writes a count with its thousands apart.
func Number[N int | int64 | uint64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Counted writes a number and its noun.
func Counted[N int | int64 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
