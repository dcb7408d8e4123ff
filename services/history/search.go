package history

import (
	"io"
	"sort"

	"boxwood/services/chain"
)

// Cursor returns a cursor before entry from, or before the oldest entry kept if that is later.
func (d Dir) Cursor(from uint64) (*Cursor, error) {
	return d.search(func(line []byte) bool {
		at, ok := chain.Peek(line)
		return !ok || at.N >= from
	})
}

// search returns a cursor before the first line that is wanted, as all the lines after it must be.
func (d Dir) search(wanted func(line []byte) bool) (*Cursor, error) {
	c, err := d.searchSegments(wanted)
	if err != nil || c.file == nil {
		return c, err
	}
	high, err := c.file.Seek(0, io.SeekEnd)
	if err != nil {
		c.Close()
		return nil, err
	}
	// Bisect the bytes: low is always the start of a line, and no line before it is wanted. Most searches
	// end near the end, so the first probes go there.
	low := int64(0)
	for reach := int64(1 << 10); low < high; reach = min(4*reach, high) {
		probe := max(low+(high-low)/2, high-reach)
		line, end := c.lineFrom(probe)
		if at, ok := chain.Peek(line); !ok || wanted(line) {
			high = probe
		} else {
			low, c.at = end, at
		}
	}
	c.seek(low)
	return c, nil
}

// searchSegments returns a cursor at the start of the last segment that does not start with a wanted line,
// or of the first if they all do.
func (d Dir) searchSegments(wanted func(line []byte) bool) (*Cursor, error) {
	c := &Cursor{dir: d, lines: chain.NewLines(nil)}
	segments, err := d.segments()
	if err != nil || len(segments) == 0 {
		return c, err
	}
	var line []byte
	start := func(i int) {
		if line, err = nil, c.enter(segments[i]); err == nil {
			line, _ = c.lineFrom(0)
		}
	}
	nextIsWanted := func(i int) bool {
		start(i + 1)
		return line == nil || wanted(line)
	}
	i := len(segments) - 1
	if i > 0 && nextIsWanted(i-1) {
		i = sort.Search(i-1, nextIsWanted)
	}
	if start(i); err != nil {
		c.Close()
		return nil, err
	}
	if _, link, _ := chain.Split(line); link.Prev != nil {
		c.at.Hash = *link.Prev
	}
	c.seek(0)
	return c, nil
}

// lineFrom returns the first whole line that starts at or after an offset, if any, and where it ends.
func (c *Cursor) lineFrom(offset int64) (line []byte, end int64) {
	end = max(0, offset-1)
	c.seek(end)
	if offset > 0 {
		partial, _ := c.lines.Next()
		end += int64(len(partial))
	}
	line, err := c.lines.Next()
	if err != nil {
		return nil, end
	}
	return line, end + int64(len(line))
}

// firstLine returns the first line of a segment, or nil if it has none.
func (d Dir) firstLine(segment uint64) []byte {
	c := Cursor{dir: d, lines: chain.NewLines(nil)}
	defer c.Close()
	if c.enter(segment) != nil {
		return nil
	}
	line, _ := c.lineFrom(0)
	return line
}
