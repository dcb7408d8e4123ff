package text

import (
	"bytes"
	"maps"
	"slices"

	"boxwood/shelld/internal/utility/gnu"
)

// vertexBytes is about what one name of tsort's input costs in memory.
const vertexBytes = 128

type vertex struct {
	name          string
	after, before []*vertex
	waits         int // for this many of before
	placed        bool
	walk          int // the last search for a loop that met it
}

// Tsort is tsort.
func Tsort(p *gnu.Program) {
	_, names := p.Parse("")
	p.Need(names, 0, 1)
	in := p.MustOpen(gnu.OrStdin(names)[0])
	defer in.Finish()
	all := readGraph(p, in)
	ready := slices.DeleteFunc(slices.Clone(all), func(v *vertex) bool { return v.waits > 0 })
	for walk := 1; len(all) > 0; walk++ {
		for ; len(ready) > 0; ready = ready[1:] {
			ready[0].placed = true
			p.Out.TextLine(ready[0].name, '\n')
			for _, next := range slices.Backward(ready[0].after) {
				if next.waits--; next.waits == 0 {
					ready = append(ready, next)
				}
			}
		}
		for len(all) > 0 && all[0].placed {
			all = all[1:]
		}
		if len(all) > 0 {
			p.CheckAlive()
			p.Failf("%s: input contains a loop:", p.QuoteIfNeeded(in.Name))
			freed := reportLoop(p, all[0], walk)
			freed.waits, ready = 0, append(ready, freed)
		}
	}
}

// readGraph returns the names of the input's pairs, in order of name.
func readGraph(p *gnu.Program, in *gnu.Input) []*vertex {
	vertices := map[string]*vertex{}
	var first *vertex
	for word := range bytes.FieldsFuncSeq(in.All(), func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
		v := vertices[string(word)]
		if v == nil {
			p.Hold(vertexBytes*len(vertices), "the list of names")
			v = &vertex{name: string(word)}
			vertices[v.name] = v
		}
		if first == nil {
			first = v
			continue
		}
		if first != v {
			first.after, v.before, v.waits = append(first.after, v), append(v.before, first), v.waits+1
		}
		first = nil
	}
	if first != nil {
		p.Fatalf("%s: input contains an odd number of tokens", p.QuoteIfNeeded(in.Name))
	}
	var all []*vertex
	for _, name := range slices.Sorted(maps.Keys(vertices)) {
		all = append(all, vertices[name])
	}
	return all
}

// reportLoop names the members of a loop that holds v up, and returns the first.
func reportLoop(p *gnu.Program, v *vertex, walk int) *vertex {
	var path []*vertex
	for ; v.walk != walk; v = v.before[0] {
		for v.before[0].placed {
			v.before = v.before[1:]
		}
		v.walk, path = walk, append(path, v)
	}
	p.Warnf("%s", v.name)
	for _, member := range slices.Backward(path[slices.Index(path, v)+1:]) {
		p.Warnf("%s", member.name)
	}
	return v
}
