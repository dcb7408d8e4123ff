package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

// What the box sends while one check is under way shares the next, up to this many reads.
const readAhead = 64

// sender writes what the box sends after its permit, for as long as the flow allows.
type sender func(ctx context.Context, f *flow, to io.Writer) error

// checked passes on no byte without a check that began after the byte arrived, so that the rules know all
// that the box had done by then.
func checked(from io.Reader) sender {
	return func(ctx context.Context, f *flow, to io.Writer) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pieces := make(chan []byte, readAhead)
		var ended error
		go func() {
			defer close(pieces)
			for buffer := make([]byte, 32<<10); ended == nil; {
				var n int
				if n, ended = from.Read(buffer); n == 0 {
					continue
				}
				select {
				case pieces <- bytes.Clone(buffer[:n]):
				case <-ctx.Done():
					ended = ctx.Err()
				}
			}
		}()
		cleared := 0
		for piece := range pieces {
			if cleared == 0 {
				cleared = 1 + len(pieces)
				if err := f.check(ctx); err != nil {
					return err
				}
			}
			cleared--
			if _, err := to.Write(piece); err != nil {
				return err
			}
		}
		if errors.Is(ended, io.EOF) {
			return nil
		}
		return ended
	}
}

// piped is a sender as a reader. It takes nothing from the box until it is read, so another can take its
// place when an address does not answer.
type piped struct {
	*io.PipeReader
	start func()
}

func (send sender) open(ctx context.Context, granted *permit) io.ReadCloser {
	reader, writer := io.Pipe()
	return piped{reader, sync.OnceFunc(func() {
		go func() { writer.CloseWithError(send(ctx, granted.flow(), writer)) }()
	})}
}

func (p piped) Read(buffer []byte) (int, error) {
	p.start()
	return p.PipeReader.Read(buffer)
}
