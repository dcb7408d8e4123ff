package diff

import (
	"math/bits"
	"slices"
)

// A prospect says how likely a line is to have a partner in the other text.
type prospect uint8

const (
	possible prospect = iota
	hopeless          // the other text lacks it
	common            // the other text has many, so a match may be mere chance
)

// roughRoot returns the largest power of two that is no more than the square root of n, or 1.
func roughRoot(n int) int { return 1 << (max(0, bits.Len(uint(n))-1) / 2) }

// discards marks the lines that count as changed without a search: those that the
// other text lacks and, unless the answer must be minimal, stray common lines among
// them. A rewritten block then shows as one change, and not as many that are held
// apart by its blank lines and braces.
func discards(text, other []int, minimal bool) marks {
	counts := make([]int, 1+slices.Max(slices.Concat([]int{0}, text, other)))
	for _, line := range other {
		counts[line]++
	}
	prospects, many := make([]prospect, len(text)), 5*roughRoot(len(text)/64)
	for i, line := range text {
		if counts[line] == 0 {
			prospects[i] = hopeless
		} else if counts[line] > many && !minimal {
			prospects[i] = common
		}
	}
	discarded := make(marks, len(text))
	for start := 0; start < len(text); start++ {
		if prospects[start] != hopeless {
			continue
		}
		end := start
		for i := start; i < len(text) && prospects[i] != possible; i++ {
			if prospects[i] == hopeless {
				end = i + 1
			}
		}
		reprieve(prospects[start:end])
		for ; start < end; start++ {
			discarded[start] = prospects[start] != possible
		}
	}
	return discarded
}

// reprieve takes a run that starts and ends with hopeless lines, and gives its common
// lines back to the search if they are many, are together, or are near an end.
func reprieve(run []prospect) {
	commons := 0
	for _, p := range run {
		if p == common {
			commons++
		}
	}
	for start := 0; start < len(run); start++ {
		end := start
		for run[end] == common {
			end++
		}
		if 4*commons > len(run) || end-start > roughRoot(len(run)/4) {
			clear(run[start:end])
		}
		start = end
	}
	for range 2 {
		for i, streak := 0, 0; i < len(run) && streak < 3 && (i < 8 || run[i] != hopeless); i++ {
			if streak++; run[i] != hopeless {
				run[i], streak = possible, 0
			}
		}
		slices.Reverse(run)
	}
}
