package history

import (
	"bytes"
	"fmt"

	"boxwood/bus"
)

// chunkBytes is enough lines to be worth a goroutine.
const chunkBytes = 128 << 10

// parser parses lines in chunks, some of them at once, and visits the entries in order.
type parser struct {
	visit func(*bus.Entry) bool
	ahead int // how many chunks may be parsed while an earlier one is visited
	lines []byte
	queue []chan parsed

	stopped bool
	err     error
}

type parsed struct {
	entries []*bus.Entry
	err     error
}

func (p *parser) add(line []byte) {
	if p.lines = append(p.lines, line...); len(p.lines) >= chunkBytes {
		p.drain(p.ahead)
		p.lines = make([]byte, 0, chunkBytes+chunkBytes/8)
	}
}

// drain visits what has been added, except for the latest chunks, of which it leaves keep.
func (p *parser) drain(keep int) {
	result, lines := make(chan parsed, 1), p.lines
	go func() { result <- parse(lines) }()
	for p.lines, p.queue = nil, append(p.queue, result); len(p.queue) > keep && !p.stopped; p.queue = p.queue[1:] {
		chunk := <-p.queue[0]
		for _, entry := range chunk.entries {
			if p.stopped = !p.visit(entry); p.stopped {
				return
			}
		}
		p.err, p.stopped = chunk.err, chunk.err != nil
	}
}

func parse(lines []byte) (chunk parsed) {
	for line := range bytes.Lines(lines) {
		entry := new(bus.Entry)
		if err := bus.Unmarshal(line, entry); err != nil {
			chunk.err = fmt.Errorf("record %d: %w", entry.Seq, err)
			break
		}
		chunk.entries = append(chunk.entries, entry)
	}
	return chunk
}
