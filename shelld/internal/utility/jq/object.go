package jq

import "slices"

const chunkSize = 32

// A keyList only grows, so objects that begin with the same keys can share one.
type keyList struct {
	names []string
	index map[string]int // nil while the list is short
}

// An object keeps its keys in the order in which they were added. Its values are
// held in chunks, so that a copy with one change, as reduce makes at each step,
// shares nearly all of them.
type object struct {
	keys   *keyList
	size   int
	chunks [][]any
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

func (o *object) at(i int) any { return o.chunks[i/chunkSize][i%chunkSize] }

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
	if i := o.find(key); i >= 0 {
		o.chunks[i/chunkSize][i%chunkSize] = value
		return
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
	if o.size%chunkSize == 0 {
		o.chunks = append(o.chunks, make([]any, 0, 4))
	}
	o.chunks[o.size/chunkSize] = append(o.chunks[o.size/chunkSize], value)
	o.size++
}

// with returns a copy in which key has a value.
func (o *object) with(key string, value any) *object {
	changed := &object{o.keys, o.size, slices.Clone(o.chunks)}
	i := o.find(key)
	if i < 0 {
		i = o.size
	}
	if i /= chunkSize; i < len(o.chunks) {
		changed.chunks[i] = slices.Clone(o.chunks[i])
	}
	changed.put(key, value)
	return changed
}
