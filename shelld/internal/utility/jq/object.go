package jq

import "slices"

// A node of an object's tree has up to 1<<nodeBits children.
const (
	nodeBits = 5
	nodeMask = 1<<nodeBits - 1
)

// A keyList only grows, so objects that begin with the same keys can share one.
type keyList struct {
	names []string
	index map[string]int // nil while the list is short
}

// An object keeps its keys in the order in which they were added. Its values are
// the leaves of a tree, so that a copy with one change, as reduce makes at each step,
// shares nearly all of them.
type object struct {
	keys  *keyList
	size  int
	root  []any
	shift int // of an index, for its slot in the root
}

func newObject() *object { return &object{keys: &keyList{}} }

// objectOf makes an object of keys and values in turn.
func objectOf(pairs ...any) *object {
	o := newObject()
	for i := 0; i < len(pairs); i += 2 {
		o.put(pairs[i].(string), pairs[i+1])
	}
	return o
}

func (o *object) names() []string { return o.keys.names[:o.size] }

func (o *object) sortedNames() []string { return slices.Sorted(slices.Values(o.names())) }

func (o *object) at(i int) any {
	node := o.root
	for shift := o.shift; shift > 0; shift -= nodeBits {
		node = node[i>>shift&nodeMask].([]any)
	}
	return node[i&nodeMask]
}

func (o *object) find(key string) int {
	if o.keys.index == nil {
		return slices.Index(o.names(), key)
	}
	if i, ok := o.keys.index[key]; ok && i < o.size {
		return i
	}
	return -1
}

func (o *object) get(key string) any {
	if i := o.find(key); i >= 0 {
		return o.at(i)
	}
	return nil
}

// put changes an object that nothing else refers to yet.
func (o *object) put(key string, value any) {
	i := o.place(key)
	o.root = store(o.root, o.shift, i, value, false)
}

// with returns a copy in which key has a value.
func (o *object) with(key string, value any) *object {
	changed := *o
	i := changed.place(key)
	changed.root = store(changed.root, changed.shift, i, value, true)
	return &changed
}

// place returns the index of a key, which it adds if need be.
func (o *object) place(key string) int {
	if i := o.find(key); i >= 0 {
		return i
	}
	if o.size < len(o.keys.names) && o.keys.names[o.size] != key {
		o.keys = &keyList{names: slices.Clone(o.names())}
	}
	if list := o.keys; o.size == len(list.names) {
		if list.names = append(list.names, key); list.index == nil && o.size >= 16 {
			list.index = map[string]int{}
		}
		for i := len(list.index); list.index != nil && i <= o.size; i++ {
			list.index[list.names[i]] = i
		}
	}
	if o.size>>o.shift > nodeMask {
		o.root, o.shift = []any{o.root}, o.shift+nodeBits
	}
	o.size++
	return o.size - 1
}

func store(node []any, shift, i int, value any, shared bool) []any {
	if shared || node == nil {
		node = append(make([]any, 0, max(4, len(node)+1)), node...)
	}
	slot := i >> shift & nodeMask
	if slot == len(node) {
		node = append(node, nil)
	}
	if shift > 0 {
		child, _ := node[slot].([]any)
		value = store(child, shift-nodeBits, i, value, shared)
	}
	node[slot] = value
	return node
}
