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

	// An indexed array is in values while its subscripts are 0..n-1, and otherwise in sparse, below end.
	values  []string
	sparse  map[int64]string
	end     int64
	entries map[string]entry
	added   int
	// grown holds each long value that has been appended to, with room for more.
	grown map[Key]*strings.Builder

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
	return len(v.values) + len(v.sparse) + len(v.entries)
}

// End is one more than the highest index.
func (v *Variable) End() int64 {
	if v != nil && v.sparse != nil {
		return v.end
	}
	return int64(v.Len())
}

// Position counts the elements before an index that is not negative.
func (v *Variable) Position(index int64) (count int) {
	for other := range v.sparse {
		if other < index {
			count++
		}
	}
	return count + int(min(index, int64(len(v.values))))
}

func (v *Variable) isDense(index int64) bool { return index >= 0 && index < int64(len(v.values)) }

// Get returns an element.
func (v *Variable) Get(key Key) (string, bool) {
	if v == nil {
		return "", false
	}
	if v.Is(Associative) {
		e, ok := v.entries[key.Name]
		return e.value, ok
	}
	if v.isDense(key.Index) {
		return v.values[key.Index], true
	}
	value, ok := v.sparse[key.Index]
	return value, ok
}

// String returns the first element.
func (v *Variable) String() string {
	value, _ := v.Get(First)
	return value
}

// Set stores an element.
func (v *Variable) Set(key Key, value string) {
	v.Assigned = true
	delete(v.grown, v.bare(key))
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
	switch {
	case v.isDense(key.Index):
		v.values[key.Index] = value
	case v.sparse == nil && key.Index == int64(len(v.values)):
		v.values = append(v.values, value)
	default:
		v.scatter()
		v.sparse[key.Index], v.end = value, max(v.end, key.Index+1)
	}
}

// bare is the half of a key that counts.
func (v *Variable) bare(key Key) Key {
	if v.Is(Associative) {
		return Key{Name: key.Name}
	}
	return Key{Index: key.Index}
}

// Append adds to an element, in time that does not grow with its length.
func (v *Variable) Append(key Key, more string) {
	const short = 256
	old, _ := v.Get(key)
	if len(old) < short {
		v.Set(key, old+more)
		return
	}
	text := v.grown[v.bare(key)]
	if text == nil {
		text = &strings.Builder{}
		text.WriteString(old)
	}
	text.WriteString(more)
	if v.Set(key, text.String()); v.grown == nil {
		v.grown = map[Key]*strings.Builder{}
	}
	v.grown[v.bare(key)] = text
}

func (v *Variable) scatter() {
	if v.sparse != nil {
		return
	}
	v.sparse, v.end = make(map[int64]string, len(v.values)), int64(len(v.values))
	for i, value := range v.values {
		v.sparse[int64(i)] = value
	}
	v.values = nil
}

// Delete removes an element.
func (v *Variable) Delete(key Key) {
	delete(v.grown, v.bare(key))
	switch _, set := v.Get(key); {
	case !set:
	case v.Is(Associative):
		delete(v.entries, key.Name)
	case key.Index == int64(len(v.values))-1:
		v.values = slices.Delete(v.values, len(v.values)-1, len(v.values))
	default:
		v.scatter()
		if delete(v.sparse, key.Index); key.Index == v.end-1 {
			v.lowerEnd()
		}
	}
}

// lowerEnd looks at the next index down before it looks at them all.
func (v *Variable) lowerEnd() {
	v.end--
	if _, set := v.sparse[v.end-1]; !set {
		v.end = 0
		for index := range v.sparse {
			v.end = max(v.end, index+1)
		}
	}
}

func (v *Variable) indexes() []int64 { return slices.Sorted(maps.Keys(v.sparse)) }

// Reset replaces the elements, and takes over the slice.
func (v *Variable) Reset(values []string) {
	v.Assigned, v.values, v.sparse, v.entries, v.grown = true, values, nil, nil, nil
}

// Values lists the elements in the order of Keys. The slice may be v's own.
func (v *Variable) Values() []string {
	if v == nil {
		return nil
	}
	if !v.Is(Associative) {
		values := v.values
		for _, index := range v.indexes() {
			values = append(values, v.sparse[index])
		}
		return values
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
		keys := make([]string, 0, v.Len())
		for i := range v.values {
			keys = append(keys, strconv.Itoa(i))
		}
		for _, index := range v.indexes() {
			keys = append(keys, strconv.FormatInt(index, 10))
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
	clone.values, clone.sparse, clone.entries = slices.Clone(v.values), maps.Clone(v.sparse), maps.Clone(v.entries)
	return &clone
}
