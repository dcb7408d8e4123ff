package gnu

import "bytes"

// Lines reads an input line by line, in memory bounded by its longest line.
type Lines struct {
	// Unended says that the last line returned had no separator.
	Unended   bool
	Separator byte
	// Inspect, if set, may change each block as it is read.
	Inspect func(block []byte)

	in         *Input
	buffer     []byte
	start, end int
	done       bool
}

// Lines returns a reader of the input's lines.
func (in *Input) Lines(separator byte) *Lines {
	return &Lines{in: in, Separator: separator, buffer: in.buffer()}
}

// Fill reads more input, and reports whether there was any. It moves the slices
// that have been handed out.
func (l *Lines) Fill() bool {
	if l.start > 0 {
		l.end, l.start = copy(l.buffer, l.buffer[l.start:l.end]), 0
	}
	if l.end == len(l.buffer) {
		l.in.program.Hold(l.end, "a line")
		l.buffer = append(make([]byte, 0, min(2*l.end, MaxHeld+1)), l.buffer...)
		l.buffer = l.buffer[:cap(l.buffer)]
	}
	for !l.done {
		n, err := l.in.Read(l.buffer[l.end:])
		if l.Inspect != nil {
			l.Inspect(l.buffer[l.end : l.end+n])
		}
		l.end += n
		if l.done = err != nil; n > 0 {
			return true
		}
	}
	return false
}

// Next returns the next line without its separator. It lasts until the next call.
func (l *Lines) Next() ([]byte, bool) {
	for searched := 0; ; {
		if i := bytes.IndexByte(l.buffer[l.start+searched:l.end], l.Separator); i >= 0 {
			line := l.buffer[l.start : l.start+searched+i]
			l.start += len(line) + 1
			return line, true
		}
		if searched = l.end - l.start; !l.Fill() {
			line := l.buffer[l.start:l.end]
			l.start, l.Unended = l.end, l.Unended || len(line) > 0
			return line, len(line) > 0
		}
	}
}

// All yields each line as Next returns it.
func (l *Lines) All(yield func([]byte) bool) {
	for {
		if line, ok := l.Next(); !ok || !yield(line) {
			return
		}
	}
}

// More reports whether another line follows.
func (l *Lines) More() bool { return l.start < l.end || l.Fill() }

// Buffered returns what has been read and not yet consumed.
func (l *Lines) Buffered() []byte { return l.buffer[l.start:l.end] }

// Consume passes over n buffered bytes.
func (l *Lines) Consume(n int) { l.start += n }

// Chunk returns as many whole lines as have arrived, with their separators; a
// last line that lacks one is given one. It is empty at the end of the input.
func (l *Lines) Chunk() []byte {
	for searched := 0; ; {
		if fresh := l.buffer[l.start+searched : l.end]; bytes.IndexByte(fresh, l.Separator) >= 0 {
			chunk := l.buffer[l.start : l.start+searched+bytes.LastIndexByte(fresh, l.Separator)+1]
			l.start += len(chunk)
			return chunk
		}
		if searched = l.end - l.start; !l.Fill() {
			if searched == 0 {
				return nil
			}
			l.start, l.Unended = l.end, true
			return append(l.buffer[:l.end], l.Separator)
		}
	}
}
