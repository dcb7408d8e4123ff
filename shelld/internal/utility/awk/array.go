package awk

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// keys lists an array's indices: whole numbers in ascending order, after the other
// indices in the order in which they were added; or as an order such as
// "@val_num_desc" asks.
func (a *awk) keys(in *array, order string) []string {
	keys := slices.Collect(maps.Keys(in.elements))
	if order == "" || order == "@unsorted" {
		rank := make(map[string]int, len(keys))
		for _, key := range keys {
			if n, err := strconv.ParseUint(key, 10, 31); err == nil && (key[0] != '0' || key == "0") {
				rank[key] = in.added + 1 + int(n)
			} else {
				rank[key] = in.elements[key].serial
			}
		}
		slices.SortFunc(keys, func(x, y string) int { return rank[x] - rank[y] })
		return keys
	}
	by := a.ordering(in, strings.TrimSuffix(strings.TrimSuffix(order, "_asc"), "_desc"))
	slices.SortFunc(keys, func(x, y string) int { return cmp.Or(by(x, y), strings.Compare(x, y)) })
	if strings.HasSuffix(order, "_desc") {
		slices.Reverse(keys)
	}
	return keys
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
