// Package variable holds bash's variables: scalars, sparse and associative
// arrays, attributes and dynamic scope. A subshell's copy shares each value
// until one side changes it.
package variable

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Attributes are the flags of `declare`.
type Attributes uint16

// The attributes, in the order in which `declare -p` prints them.
const (
	Indexed Attributes = 1 << iota
	Associative
	Integer
	NameRef
	ReadOnly
	Traced
	Exported
	Lower
	Upper
)

const letters = "aAinrtxlu"

// Attribute returns the attribute that a letter of `declare` names, or 0.
func Attribute(letter byte) Attributes {
	if i := strings.IndexByte(letters, letter); i >= 0 {
		return 1 << i
	}
	return 0
}

func (a Attributes) String() string {
	var text []byte
	for i := range len(letters) {
		if a&(1<<i) != 0 {
			text = append(text, letters[i])
		}
	}
	return string(text)
}

// Variable is one name's value. A scalar reads as an array with element 0, and
// a nil Variable as one that is unset. Only one from Table.Edit may be changed.
type Variable struct {
	Attributes Attributes
	// Assigned is false after a bare `declare name`.
	Assigned bool

	// An indexed array's subscripts, ascending, or nil while they are 0..n-1.
	indexes []int64
	values  []string
	entries map[string]entry
	added   int
	// grown holds the value that was last appended to, with room for more.
	grown *strings.Builder

	owner    uint64
	level    int
	shadowed *Variable
}

type entry struct {
	value string
	order int
}

// Key is a subscript: Name for an associative array, otherwise Index.
type Key struct {
	Index int64
	Name  string
}

// First is the element that an array's bare name means.
var First = Key{Name: "0"}

// Is reports whether v has any of the attributes.
func (v *Variable) Is(a Attributes) bool { return v != nil && v.Attributes&a != 0 }

// IsArray reports whether v is an array of either kind.
func (v *Variable) IsArray() bool { return v.Is(Indexed | Associative) }

// Len counts the elements.
func (v *Variable) Len() int {
	if v == nil {
		return 0
	}
	return len(v.values) + len(v.entries)
}

// End is one more than the highest index.
func (v *Variable) End() int64 {
	if v != nil && len(v.indexes) > 0 {
		return v.indexes[len(v.indexes)-1] + 1
	}
	return int64(v.Len())
}

// Position counts the elements before an index, and reports whether it is set.
func (v *Variable) Position(index int64) (int, bool) {
	if v.indexes != nil {
		return slices.BinarySearch(v.indexes, index)
	}
	count := int64(len(v.values))
	return int(max(0, min(index, count))), index >= 0 && index < count
}

// Get returns an element.
func (v *Variable) Get(key Key) (string, bool) {
	if v == nil {
		return "", false
	}
	if v.Is(Associative) {
		e, ok := v.entries[key.Name]
		return e.value, ok
	}
	if at, ok := v.Position(key.Index); ok {
		return v.values[at], true
	}
	return "", false
}

// String returns the first element.
func (v *Variable) String() string {
	value, _ := v.Get(First)
	return value
}

// Set stores an element.
func (v *Variable) Set(key Key, value string) {
	v.Assigned = true
	if v.Is(Associative) {
		e, ok := v.entries[key.Name]
		if !ok {
			v.added++
			e.order = v.added
		}
		if v.entries == nil {
			v.entries = map[string]entry{}
		}
		v.entries[key.Name] = entry{value, e.order}
		return
	}
	at, ok := v.Position(key.Index)
	if ok {
		v.values[at] = value
		return
	}
	if v.indexes != nil || key.Index != int64(at) {
		v.indexes = slices.Insert(v.spelledIndexes(), at, key.Index)
	}
	v.values = slices.Insert(v.values, at, value)
}

// Append adds to an element, in time that does not grow with its length.
func (v *Variable) Append(key Key, more string) {
	// Comparing a string with itself takes no time either.
	if old, _ := v.Get(key); v.grown == nil || v.grown.String() != old {
		v.grown = &strings.Builder{}
		v.grown.WriteString(old)
	}
	v.grown.WriteString(more)
	v.Set(key, v.grown.String())
}

func (v *Variable) spelledIndexes() []int64 {
	if v.indexes != nil {
		return v.indexes
	}
	indexes := make([]int64, len(v.values))
	for i := range indexes {
		indexes[i] = int64(i)
	}
	return indexes
}

// Delete removes an element.
func (v *Variable) Delete(key Key) {
	if v.Is(Associative) {
		delete(v.entries, key.Name)
	} else if at, ok := v.Position(key.Index); ok {
		if v.indexes != nil || at != len(v.values)-1 {
			v.indexes = slices.Delete(v.spelledIndexes(), at, at+1)
		}
		v.values = slices.Delete(v.values, at, at+1)
	}
}

// Reset replaces the elements, and takes over the slice.
func (v *Variable) Reset(values []string) {
	v.Assigned, v.values, v.indexes, v.entries = true, values, nil, nil
}

// Values lists the elements in the order of Keys. The slice is v's own.
func (v *Variable) Values() []string {
	if v == nil {
		return nil
	}
	if !v.Is(Associative) {
		return v.values
	}
	values := v.Keys()
	for i, key := range values {
		values[i] = v.entries[key].value
	}
	return values
}

// Keys lists the subscripts. Those of an associative array come in the order
// of bash's hash table, which scripts that print one come to depend on.
func (v *Variable) Keys() []string {
	if v == nil {
		return nil
	}
	if !v.Is(Associative) {
		keys := make([]string, len(v.values))
		for i, index := range v.spelledIndexes() {
			keys[i] = strconv.FormatInt(index, 10)
		}
		return keys
	}
	buckets := uint32(1024)
	for len(v.entries) > 2*int(buckets) {
		buckets *= 4
	}
	return slices.SortedFunc(maps.Keys(v.entries), func(a, b string) int {
		if order := cmp.Compare(hash(a)%buckets, hash(b)%buckets); order != 0 {
			return order
		}
		return v.entries[b].order - v.entries[a].order
	})
}

// hash is 32-bit FNV-1 over signed bytes.
func hash(key string) uint32 {
	sum := uint32(2166136261)
	for i := range len(key) {
		sum = sum*16777619 ^ uint32(int8(key[i]))
	}
	return sum
}

func (v *Variable) cloneFor(owner uint64) *Variable {
	if v.owner == owner {
		return v
	}
	clone := *v
	clone.owner, clone.grown = owner, nil
	clone.values, clone.indexes, clone.entries = slices.Clone(v.values), slices.Clone(v.indexes), maps.Clone(v.entries)
	return &clone
}
