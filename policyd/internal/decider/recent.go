package decider

// recentBytes is about how much of the latest values a recent keeps, at least.
const recentBytes = 512 << 10

// A recent keeps the latest values, in two generations. The zero recent is empty.
type recent[V any] struct {
	young, old map[string]V
	bytes      int
}

func (r *recent[V]) add(key string, value V, size int) {
	// Sizes count only up to a point, or a few large batches would push out all else.
	if r.bytes += len(key) + min(size, 4096); r.young == nil || r.bytes > recentBytes {
		r.young, r.old, r.bytes = make(map[string]V, len(r.young)), r.young, 0
	}
	r.young[key] = value
}

func (r *recent[V]) get(key string) (value V, ok bool) {
	if value, ok = r.young[key]; !ok {
		value, ok = r.old[key]
	}
	return value, ok
}
