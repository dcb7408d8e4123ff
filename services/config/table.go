package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// table reads one TOML table. A key is known because some code asks for it, so adding a key takes one
// call. A getter never fails: it notes the fault and returns the default, and Load reports the first.
type table struct {
	*loader
	key    toml.Key
	values map[string]any
	asked  []string
}

// label is the NAME of a [kind.NAME] table.
func (t *table) label() string { return t.key[len(t.key)-1] }

// has reports whether the file sets a key, without making the key known.
func (t *table) has(name string) bool {
	_, ok := t.values[name]
	return ok
}

func (t *table) child(name string) toml.Key {
	if name == "" {
		return t.key
	}
	return append(slices.Clone(t.key), name)
}

// fail refuses a key, or with no name the table itself. The message ends with the fix.
func (t *table) fail(name, format string, args ...any) { t.failEntry(name, "", format, args...) }

// failEntry refuses one string of an array.
func (t *table) failEntry(name, entry, format string, args ...any) {
	t.faults = append(t.faults, fault{key: t.child(name), entry: entry, problem: fmt.Sprintf(format, args...)})
}

// require refuses the table when a key is absent. example is a value for it, in TOML.
func (t *table) require(name, example string) {
	if !t.has(name) {
		t.fail(name, "is missing; add %s = %s", name, example)
	}
}

// forbid refuses each of the named keys that is set.
func (t *table) forbid(why string, names ...string) {
	for _, name := range names {
		if t.has(name) {
			t.asked = append(t.asked, name)
			t.fail(name, "%s; remove it", why)
		}
	}
}

// table returns a nested table, which is empty when the file has none.
func (t *table) table(name string) *table {
	nested := &table{loader: t.loader, key: t.child(name)}
	if t.asked = append(t.asked, name); t.has(name) {
		nested.values, _ = get[map[string]any](t, name, "a table, such as ["+nested.key.String()+"]")
	}
	t.opened = append(t.opened, nested)
	return nested
}

// names returns every key in order, for a table whose keys the operator chooses.
func (t *table) names() []string { return slices.Sorted(maps.Keys(t.values)) }

// tables returns the [name.LABEL] tables in order of label.
func (t *table) tables(name string) []*table {
	group := t.table(name)
	if len(group.values) > maxEntries {
		group.asked = group.names()
		t.fail(name, "has more than %d tables; remove some", maxEntries)
		return nil
	}
	var all []*table
	for _, label := range group.names() {
		if !isLabel(label) {
			group.fail(label, "%q is not a valid label; %s", label, labelRule)
		}
		if _, ok := group.values[label].(map[string]any); !ok {
			group.asked = append(group.asked, label)
			group.fail(label, "must be a table; put the keys under a heading with a label, such as [%s.NAME]", name)
			continue
		}
		all = append(all, group.table(label))
	}
	return all
}

// unknown returns a fault for the first key that nothing asked for.
func (t *table) unknown() (fault, bool) {
	if len(t.values) == 0 {
		return fault{}, false
	}
	asked := make(map[string]bool, len(t.asked))
	for _, name := range t.asked {
		asked[name] = true
	}
	for _, name := range t.names() {
		if !asked[name] {
			known := strings.Join(slices.Sorted(maps.Keys(asked)), ", ")
			return fault{key: append(slices.Clone(t.key), name), problem: "unknown key; remove it, or use one of: " + known}, true
		}
	}
	return fault{}, false
}

const (
	maxLabel  = 32
	labelRule = "use 1 to 32 of the characters A-Z a-z 0-9 . _ -"
)

func isLabel(s string) bool {
	return s != "" && s != "." && s != ".." && len(s) <= maxLabel && madeOf(s, "._-")
}

// madeOf reports whether s has only ASCII letters, digits and the given marks.
func madeOf(s, marks string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
	})
}
