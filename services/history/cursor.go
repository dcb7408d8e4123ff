package history

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"boxwood/services/chain"
)

// Cursor reads stored lines in order and checks each against the chain, though not the signatures.
type Cursor struct {
	dir     Dir
	segment uint64 // 0 before the history has one
	file    *os.File
	lines   *chain.Lines
	offset  int64
	at      chain.Position
}

func (c *Cursor) enter(segment uint64) error {
	file, err := os.Open(c.dir.segment(segment))
	if err != nil {
		return err
	}
	c.Close()
	c.segment, c.file, c.at.N = segment, file, segment-1
	c.seek(0)
	return nil
}

func (c *Cursor) seek(offset int64) {
	c.offset = offset
	c.lines.Reset(&rampReader{file: c.file, offset: offset, limit: 2 << 10})
}

// rampReader reads little at first, as a probe needs, and more as the reading goes on.
type rampReader struct {
	file   *os.File
	offset int64
	limit  int
}

func (r *rampReader) Read(buffer []byte) (int, error) {
	buffer = buffer[:min(len(buffer), r.limit)]
	n, err := r.file.ReadAt(buffer, r.offset)
	r.offset, r.limit = r.offset+int64(n), 2*max(len(buffer), r.limit/2)
	return n, err
}

// Position is that of the line that Next last returned, or of the line before the first that it will.
func (c *Cursor) Position() chain.Position { return c.at }

// Next returns the next line, with its newline, valid until the next call. At the end it returns
// io.EOF, and may be called again for the lines written since.
func (c *Cursor) Next() ([]byte, error) {
	line, err := c.read()
	if errors.Is(err, io.EOF) {
		line, err = c.readOn()
	}
	if err != nil {
		return nil, err
	}
	body, link, err := chain.Split(line)
	if errors.As(err, new(chain.NewerFormatError)) {
		return nil, fmt.Errorf("%s: %w", c.file.Name(), err)
	}
	if err != nil || c.at.Next(body) != link.Position {
		c.seek(c.offset)
		return nil, c.dir.damaged("record %d in %s is not as it was written", c.at.N+1, c.file.Name())
	}
	c.at = link.Position
	c.offset += int64(len(line))
	return line, nil
}

// CopyTo writes the lines up to an entry, which must be stored.
func (c *Cursor) CopyTo(out io.Writer, through uint64) error {
	for c.at.N < through {
		line, err := c.Next()
		if errors.Is(err, io.EOF) {
			return c.dir.damaged("it ends at record %d, not %d", c.at.N, through)
		}
		if err == nil {
			_, err = out.Write(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read returns the next whole line of the current segment.
func (c *Cursor) read() ([]byte, error) {
	if c.file == nil {
		return nil, io.EOF
	}
	line, err := c.lines.Next()
	if err != nil {
		c.seek(c.offset)
	}
	return line, err
}

// readOn continues in the next segment, if there is one.
func (c *Cursor) readOn() ([]byte, error) {
	segments, err := c.dir.segments()
	if err != nil {
		return nil, err
	}
	next, _ := slices.BinarySearch(segments, c.segment+1)
	if next == len(segments) {
		return nil, io.EOF
	}
	// The current segment is complete now, but may not have been a moment ago.
	if line, err := c.read(); !errors.Is(err, io.EOF) {
		return line, err
	}
	if c.file != nil && segments[next] != c.at.N+1 {
		return nil, c.dir.damaged("records %d to %d are missing", c.at.N+1, segments[next]-1)
	}
	if err := c.enter(segments[next]); err != nil {
		return nil, err
	}
	return c.read()
}

// Close releases the cursor's file.
func (c *Cursor) Close() {
	if c.file != nil {
		_ = c.file.Close() // it was only read
	}
}
