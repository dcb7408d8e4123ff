package gnu

import (
	"slices"
	"strings"
	"unsafe"

	"boxwood/shelld/internal/utility/regex"
)

const (
	// worthGrowing is the size, in bytes, below which a copy is as quick.
	worthGrowing = 1024
	// maxRemembered bounds the bytes that a Grower keeps alive, beside its latest result.
	maxRemembered = 16 << 20
)

// A Grower joins slices that are never changed afterwards. One of its own results is extended in place, the
// first time, so that a loop such as s = s line takes linear time.
type Grower[T any] struct {
	grown map[*T][]T // by first element
	size  int
}

// Join returns first, followed by the others.
func (g *Grower[T]) Join(first []T, others ...[]T) []T {
	unit := int(unsafe.Sizeof(*new(T)))
	joined := slices.Clip(first)
	long := unit*len(first) >= worthGrowing
	if long && len(g.grown[&first[0]]) == len(first) {
		joined = g.grown[&first[0]]
		delete(g.grown, &first[0])
		g.size -= unit * cap(joined)
	}
	for _, other := range others {
		joined = append(joined, other...)
	}
	if long {
		if g.size += unit * cap(joined); g.grown == nil || g.size > maxRemembered+4*unit*cap(joined) {
			g.grown, g.size = map[*T][]T{}, unit*cap(joined)
		}
		g.grown[&joined[0]] = joined
	}
	return slices.Clip(joined)
}

// Concatenate is Join for strings.
func Concatenate(g *Grower[byte], texts ...string) string {
	if len(texts[0]) < worthGrowing {
		return strings.Join(texts, "")
	}
	joined := g.Join(regex.View(texts[0]), Map(texts[1:], regex.View)...)
	return unsafe.String(&joined[0], len(joined))
}
