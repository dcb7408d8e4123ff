package diff

import "math"

// A change replaces the lines [0][0]:[0][1] of the old text with [1][0]:[1][1] of the new.
type change [2][2]int

// align finds the changes between two texts whose lines are given as numbers.
// Among equally short answers it chooses as GNU diff does, which looks no further
// than margin lines into what the texts share at their ends.
func align(texts [2][]int, margin int, minimal bool, alive func()) (changes []change) {
	before, after := 0, 0
	shortest := min(len(texts[0]), len(texts[1]))
	for before < shortest && texts[0][before] == texts[1][before] {
		before++
	}
	before = max(0, before-margin)
	for before+after < shortest && texts[0][len(texts[0])-1-after] == texts[1][len(texts[1])-1-after] {
		after++
	}
	after = max(0, after-margin)
	for side, text := range texts {
		texts[side] = text[before : len(text)-after]
	}
	changed := search(texts, minimal, alive)
	slide(texts[0], changed[0], changed[1])
	slide(texts[1], changed[1], changed[0])
	for i, j := 0, 0; i <= len(texts[0]); i, j = i+1, j+1 {
		c := change{{before + i}, {before + j}}
		i, j = changed[0].endOfRun(i), changed[1].endOfRun(j)
		if c[0][1], c[1][1] = before+i, before+j; c[0][0] < c[0][1] || c[1][0] < c[1][1] {
			changes = append(changes, c)
		}
	}
	return changes
}

// marks says which lines of a text are changed.
type marks []bool

func (m marks) at(i int) bool { return i >= 0 && i < len(m) && m[i] }

func (m marks) endOfRun(i int) int {
	for m.at(i) {
		i++
	}
	return i
}

func (m marks) startOfRun(i int) int {
	for m.at(i - 1) {
		i--
	}
	return i
}

// slide moves each run of changed lines, where equal lines let it: to merge with
// its neighbours, then as far down as it goes, but beside a change in the other
// text if it passed one.
func slide(text []int, changed, other marks) {
	// j is the place in the other text that corresponds to end.
	for end, j := 0, 0; end < len(text); {
		if j = other.endOfRun(j); !changed[end] {
			end, j = end+1, j+1
			continue
		}
		start, beside := end, len(text)
		end = changed.endOfRun(end)
		up := func() {
			start, end = start-1, end-1
			changed[start], changed[end] = true, false
			j = other.startOfRun(j) - 1
		}
		for length := -1; length != end-start; {
			for length = end - start; start > 0 && text[start-1] == text[end-1]; start = changed.startOfRun(start) {
				up()
			}
			if beside = len(text); other.at(j - 1) {
				beside = end
			}
			for end < len(text) && text[start] == text[end] {
				changed[start], changed[end] = false, true
				start, end = start+1, changed.endOfRun(end)
				if j = other.endOfRun(j + 1); other.at(j - 1) {
					beside = end
				}
			}
		}
		for beside < end {
			up()
		}
	}
}

// A searcher runs Myers's algorithm in linear space.
type searcher struct {
	a, b              []int
	origins           [2][]int // where the lines of a and b are in the whole texts
	changed           [2]marks
	forward, backward []int // the furthest x on each diagonal x-y, offset by len(b)+1
	alive             func()
}

func search(texts [2][]int, minimal bool, alive func()) [2]marks {
	s := searcher{alive: alive}
	var kept [2][]int
	for side, text := range texts {
		s.changed[side] = discards(text, texts[1-side], minimal)
		for i, line := range text {
			if !s.changed[side][i] {
				kept[side], s.origins[side] = append(kept[side], line), append(s.origins[side], i)
			}
		}
	}
	s.a, s.b = kept[0], kept[1]
	s.forward, s.backward = make([]int, len(s.a)+len(s.b)+3), make([]int, len(s.a)+len(s.b)+3)
	s.compare(0, len(s.a), 0, len(s.b))
	return s.changed
}

func (s *searcher) compare(x0, x1, y0, y1 int) {
	for x0 < x1 && y0 < y1 && s.a[x0] == s.b[y0] {
		x0, y0 = x0+1, y0+1
	}
	for x0 < x1 && y0 < y1 && s.a[x1-1] == s.b[y1-1] {
		x1, y1 = x1-1, y1-1
	}
	if x0 < x1 && y0 < y1 {
		s.alive()
		x, y := s.middle(x0, x1, y0, y1)
		s.compare(x0, x, y0, y)
		s.compare(x, x1, y, y1)
		return
	}
	for _, i := range s.origins[0][x0:x1] {
		s.changed[0][i] = true
	}
	for _, i := range s.origins[1][y0:y1] {
		s.changed[1][i] = true
	}
}

// maxCost is how many edits from either end middle tries before it settles for a
// point that may not be on a shortest path.
const maxCost = 4096

// middle returns a point halfway along a shortest path through the box.
func (s *searcher) middle(x0, x1, y0, y1 int) (x, y int) {
	offset := len(s.b) + 1
	lowest, highest, start, goal := x0-y1+offset, x1-y0+offset, x0-y0+offset, x1-y1+offset
	s.forward[start], s.backward[goal] = x0, x1
	ahead, behind, odd := [2]int{start, start}, [2]int{goal, goal}, (start-goal)%2 != 0
	widen := func(span *[2]int, reach []int, beyond int) {
		if span[0]--; span[0] < lowest {
			span[0] += 2
		} else {
			reach[span[0]-1] = beyond
		}
		if span[1]++; span[1] > highest {
			span[1] -= 2
		} else {
			reach[span[1]+1] = beyond
		}
	}
	for range maxCost {
		widen(&ahead, s.forward, -1)
		for d := ahead[1]; d >= ahead[0]; d -= 2 {
			x = max(s.forward[d-1]+1, s.forward[d+1])
			for y = x - d + offset; x < x1 && y < y1 && s.a[x] == s.b[y]; {
				x, y = x+1, y+1
			}
			if s.forward[d] = x; odd && behind[0] <= d && d <= behind[1] && s.backward[d] <= x {
				return x, y
			}
		}
		widen(&behind, s.backward, math.MaxInt)
		for d := behind[1]; d >= behind[0]; d -= 2 {
			x = min(s.backward[d-1], s.backward[d+1]-1)
			for y = x - d + offset; x > x0 && y > y0 && s.a[x-1] == s.b[y-1]; {
				x, y = x-1, y-1
			}
			if s.backward[d] = x; !odd && ahead[0] <= d && d <= ahead[1] && x <= s.forward[d] {
				return x, y
			}
		}
	}
	x, y = x0+1, y0
	for d := ahead[0]; d <= ahead[1]; d += 2 {
		if i, j := s.forward[d], s.forward[d]-d+offset; i <= x1 && j <= y1 && i+j > x+y && i+j < x1+y1 {
			x, y = i, j
		}
	}
	return x, y
}
