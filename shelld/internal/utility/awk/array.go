package awk

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

const maxElements = 8 << 20

type element struct {
	value
	serial int // the order in which it was added
}

type array struct {
	elements map[string]*element
	added    int
}

func (a *awk) arrayIn(cell *value) *array {
	if cell.kind != unset && cell.kind != isArray {
		a.fail("attempt to use scalar as an array")
	}
	if cell.kind = isArray; cell.array == nil {
		cell.array = &array{}
	}
	return cell.array
}

// cell returns an element, which it adds if need be.
func (a *awk) cell(in *array, key string) *value {
	e := in.elements[key]
	if e == nil {
		if in.elements == nil {
			in.elements = map[string]*element{}
		} else if len(in.elements) == maxElements {
			a.fail("an array is larger than the limit of %d elements", maxElements)
		}
		in.added++
		e = &element{serial: in.added}
		in.elements[strings.Clone(key)] = e // so that it does not pin a whole record
	}
	return &e.value
}

func (a *awk) fill(in *array, values []value) {
	clear(in.elements)
	for i, v := range values {
		*a.cell(in, strconv.Itoa(i+1)) = v
	}
}

// keys lists an array's indices in an order such as "@val_num_desc", or as gawk happens to.
func (a *awk) keys(in *array, order string) []string {
	if order == "" || order == "@unsorted" {
		return customaryOrder(in.byAge())
	}
	keys := slices.Collect(maps.Keys(in.elements))
	by := a.ordering(in, strings.TrimSuffix(strings.TrimSuffix(order, "_asc"), "_desc"))
	slices.SortFunc(keys, func(x, y string) int { return cmp.Or(by(x, y), strings.Compare(x, y)) })
	if strings.HasSuffix(order, "_desc") {
		slices.Reverse(keys)
	}
	return keys
}

// byAge lists the indices in the order in which they were added.
func (in *array) byAge() []string {
	type aged struct {
		key    string
		serial int
	}
	all := make([]aged, 0, len(in.elements))
	for key, e := range in.elements {
		all = append(all, aged{key, e.serial})
	}
	slices.SortFunc(all, func(x, y aged) int { return x.serial - y.serial })
	return gnu.Map(all, func(e aged) string { return e.key })
}

func (a *awk) ordering(in *array, name string) func(x, y string) int {
	at := func(key string) value { return in.elements[key].value }
	switch name {
	case "@ind_str":
		return strings.Compare
	case "@ind_num":
		return func(x, y string) int { return cmp.Compare(str(x).float(), str(y).float()) }
	case "@val_str":
		return func(x, y string) int { return strings.Compare(a.text(at(x)), a.text(at(y))) }
	case "@val_num":
		return func(x, y string) int {
			return cmp.Or(cmp.Compare(at(x).float(), at(y).float()), strings.Compare(at(x).text, at(y).text))
		}
	case "@val_type":
		return func(x, y string) int {
			_, xIsNumber := at(x).asNumber()
			if _, yIsNumber := at(y).asNumber(); xIsNumber != yIsNumber {
				return truth(yIsNumber).integer() - truth(xIsNumber).integer()
			}
			return a.compare(at(x), at(y))
		}
	}
	a.fail("sort order `%s' is not supported", name)
	return nil
}

func isIndex(key string) bool {
	_, err := strconv.ParseUint(key, 10, 31)
	return err == nil && (key[0] != '0' || key == "0")
}

// customaryOrder takes keys in the order in which they were added. No order is
// promised, but scripts lean on gawk's: if the first key is a whole number, those
// come last and ascending, and any other keys in the order of its hash table.
func customaryOrder(keys []string) []string {
	var indices []string
	if len(keys) > 0 && isIndex(keys[0]) {
		indices = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !isIndex(key) })
		slices.SortFunc(indices, func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) })
		keys = slices.DeleteFunc(keys, isIndex)
	}
	// A chain lists its newest key first, and the table is refilled in that order when it grows.
	arrange := func(keys []string, buckets int) {
		type placed struct {
			key           string
			bucket, older int
		}
		table := make([]placed, len(keys))
		for i, key := range keys {
			var hash uint32
			for _, c := range []byte(key) {
				hash = hash*65599 + uint32(int8(c))
			}
			table[i] = placed{key, int(hash % uint32(buckets)), -i}
		}
		slices.SortFunc(table, func(x, y placed) int { return cmp.Or(x.bucket-y.bucket, x.older-y.older) })
		for i := range table {
			keys[i] = table[i].key
		}
	}
	for _, buckets := range []int{13, 127, 1021, 8191, 131071, 1048573, 8388593} {
		capacity := 3*buckets - 1
		if arrange(keys[:min(len(keys), capacity)], buckets); len(keys) <= capacity {
			break
		}
	}
	return append(keys, indices...)
}
