// Package sieve picks, from many items that each test a few fields of an event, those that might apply
// to one event, in time that does not grow with the items that do not.
package sieve

import (
	"slices"
	"strings"
)

// Kind is how a Test compares.
type Kind uint8

// The kinds of test.
const (
	Equal Kind = iota
	Prefix
	Suffix
	Contains
)

// Test compares one field with some text.
type Test[F comparable] struct {
	Field F
	Kind  Kind
	Text  string
}

// Clause is a condition that an item needs: at least one of its tests passes.
type Clause[F comparable] []Test[F]

// Like gives the clauses that a pattern needs, from the text between its wildcards.
func Like[F comparable](field F, pieces []string) []Clause[F] {
	var clauses []Clause[F]
	for i, piece := range pieces {
		kind := Contains
		switch {
		case len(pieces) == 1:
			kind = Equal
		case piece == "":
			continue
		case i == 0:
			kind = Prefix
		case i == len(pieces)-1:
			kind = Suffix
		}
		clauses = append(clauses, Clause[F]{{field, kind, piece}})
	}
	return clauses
}

// Item is a number and the clauses that it needs.
type Item[F comparable] struct {
	ID      int
	Clauses []Clause[F]
	// Spare says that the caller has another way to find the item, should no clause set it apart.
	Spare bool
}

// Reading is a field's value in an event.
type Reading struct {
	Text   string
	Absent bool // no test passes
	Vague  bool // any test might
}

// Sieve is an index of items. It never changes.
type Sieve[F comparable] struct {
	always []int
	fields []*fieldIndex[F]
}

type fieldIndex[F comparable] struct {
	field   F
	all     []int
	texts   [Contains]map[string][]int
	lengths [Contains][]int
	infixes []infix
}

type infix struct {
	text string
	id   int
}

// crowd is the cost past which a clause no longer sets an item apart.
const crowd = 16

// New files each item under the clause that it shares with the fewest others. It returns the spare items
// that it left out.
func New[F comparable](items []Item[F]) (s *Sieve[F], spared []int) {
	shared := map[Test[F]]int{}
	for _, item := range items {
		for _, test := range slices.Concat(item.Clauses...) {
			shared[test]++
		}
	}
	cost := func(clause Clause[F]) (total int) {
		for _, test := range clause {
			total += shared[test] * (1 + int(test.Kind))
		}
		return total
	}
	s = &Sieve[F]{}
	for _, item := range items {
		var best Clause[F]
		if len(item.Clauses) > 0 {
			best = slices.MinFunc(item.Clauses, func(a, b Clause[F]) int { return cost(a) - cost(b) })
		}
		switch {
		case item.Spare && (best == nil || cost(best) > crowd):
			spared = append(spared, item.ID)
		case best == nil:
			s.always = append(s.always, item.ID)
		default:
			for _, test := range best {
				s.index(test.Field).add(test, item.ID)
			}
		}
	}
	return s, spared
}

func (s *Sieve[F]) index(field F) *fieldIndex[F] {
	for _, index := range s.fields {
		if index.field == field {
			return index
		}
	}
	s.fields = append(s.fields, &fieldIndex[F]{field: field})
	return s.fields[len(s.fields)-1]
}

func (x *fieldIndex[F]) add(test Test[F], id int) {
	x.all = append(x.all, id)
	if test.Kind == Contains {
		x.infixes = append(x.infixes, infix{test.Text, id})
		return
	}
	if x.texts[test.Kind] == nil {
		x.texts[test.Kind] = map[string][]int{}
	}
	x.texts[test.Kind][test.Text] = append(x.texts[test.Kind][test.Text], id)
	if !slices.Contains(x.lengths[test.Kind], len(test.Text)) {
		x.lengths[test.Kind] = append(x.lengths[test.Kind], len(test.Text))
	}
}

// Select appends the items that might apply, in no order and perhaps more than once.
func (s *Sieve[F]) Select(ids []int, read func(F) Reading) []int {
	if s == nil {
		return ids
	}
	ids = append(ids, s.always...)
	for _, index := range s.fields {
		if reading := read(index.field); reading.Vague {
			ids = append(ids, index.all...)
		} else if !reading.Absent {
			ids = index.lookUp(ids, reading.Text)
		}
	}
	return ids
}

func (x *fieldIndex[F]) lookUp(ids []int, text string) []int {
	ids = append(ids, x.texts[Equal][text]...)
	for _, n := range x.lengths[Prefix] {
		if n <= len(text) {
			ids = append(ids, x.texts[Prefix][text[:n]]...)
		}
	}
	for _, n := range x.lengths[Suffix] {
		if n <= len(text) {
			ids = append(ids, x.texts[Suffix][text[len(text)-n:]]...)
		}
	}
	for _, infix := range x.infixes {
		if strings.Contains(text, infix.text) {
			ids = append(ids, infix.id)
		}
	}
	return ids
}

// Settle sorts what Select gave and drops its repeats.
func Settle(ids []int) []int {
	slices.Sort(ids)
	return slices.Compact(ids)
}
