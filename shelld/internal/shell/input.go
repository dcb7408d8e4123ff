package shell

import (
	"context"
	"io"
	"syscall"

	"boxwood/shelld/internal/stream"
)

// input reads bytes and takes no more than it hands out, since the next
// command may read the rest. Only a regular file can be read ahead and wound back.
type input struct {
	s      *shell
	ctx    context.Context
	file   *stream.File
	buffer []byte
	ahead  []byte
}

func (s *shell) newInput(ctx context.Context, descriptor int) *input {
	in := &input{s: s, ctx: ctx, file: s.fds[descriptor]}
	size := 1
	if in.file != nil && in.file.IsRegular() {
		size = 1024
	}
	in.buffer = make([]byte, size)
	return in
}

func (in *input) next() (byte, error) {
	if in.file == nil {
		return 0, syscall.EBADF
	}
	if len(in.ahead) == 0 {
		n, err := in.file.Read(in.ctx, in.buffer)
		if n == 0 {
			return 0, err
		}
		in.ahead = in.buffer[:n]
	}
	c := in.ahead[0]
	in.ahead = in.ahead[1:]
	return c, nil
}

// until reads up to and including the delimiter.
func (in *input) until(delimiter byte) (record []byte, err error) {
	for {
		c, err := in.next()
		if err != nil {
			return record, err
		}
		if record = append(record, c); c == delimiter {
			return record, nil
		}
		in.s.checkSize(len(record))
	}
}

func (in *input) giveBack() {
	if len(in.ahead) > 0 {
		// A regular file can always go back over what was just read.
		_, _ = in.file.Seek(-int64(len(in.ahead)), io.SeekCurrent)
		in.ahead = nil
	}
}
