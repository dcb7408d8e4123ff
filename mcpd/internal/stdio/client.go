package stdio

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"boxwood/mcpd/internal/frame"
	"boxwood/mcpd/internal/session"
	"boxwood/services/vocabulary"
)

// hearClient reads the client's frames until its input ends, and then closes the server's.
func (r *relay) hearClient(ctx context.Context) {
	defer r.server.stdin.Close()
	input, err := interruptible(ctx, r.caller.Files[0])
	if err != nil {
		return
	}
	defer input.Close()
	q := queue{room: semaphore.NewWeighted(2 * frame.MaxBytes)}
	defer q.running.Wait()
	for lines := frame.NewLines(input); ; {
		line, err := lines.Next()
		if err != nil && !errors.Is(err, frame.ErrTooLarge) {
			return
		}
		if len(bytes.TrimSpace(line)) > 0 {
			r.fromClient(ctx, &q, line, err)
		}
	}
}

func (r *relay) fromClient(ctx context.Context, q *queue, line []byte, readErr error) {
	from := session.Origin{Caller: vocabulary.Agent, Local: true, Peer: r}
	f, err := frame.FromClient(line)
	if readErr != nil {
		err = readErr
	} else if bytes.ContainsRune(line, '\r') {
		err = errors.New("the frame could be read two ways: some servers end a line at a carriage return")
	}
	switch {
	case err != nil:
		r.refuse(f, r.session.Malformed(ctx, f, from, err))
	case f.Method == "":
		// The server may wait for this before it answers what is ahead in the queue.
		q.start(ctx, line, func() {
			if r.session.Reply(ctx, f, from) == nil {
				_ = r.ToServer(ctx, line) // the calls that wait on it will fail
			}
		})
	case f.ID == nil:
		if relay, err := r.session.Notify(ctx, f, from); relay {
			q.inOrder(ctx, line, func(func()) { _ = r.ToServer(ctx, line) }) // a notification has no answer
		} else {
			r.refuse(f, err)
		}
	default:
		call, err := r.session.Open(ctx, f, from)
		if err != nil {
			r.refuse(f, err)
			return
		}
		q.inOrder(ctx, line, func(stepAside func()) {
			from.Held = stepAside
			if err := r.session.Decide(call, f, from); err != nil {
				r.refuse(f, err)
			} else if err := r.ToServer(ctx, line); err != nil {
				r.session.Fail(call, err.Error())
			}
		})
	}
}

func (r *relay) refuse(f frame.Frame, err error) {
	if refusal, ok := errors.AsType[*session.Refusal](err); ok {
		r.answer(frame.Error(f.ID, refusal.Code, refusal.Message))
	}
}

// queue keeps the client's frames in order without stopping the reader, which must still see a
// cancellation, or an answer for the server. Its memory is bounded: when it is full, the reader waits.
type queue struct {
	room    *semaphore.Weighted
	running sync.WaitGroup
	last    chan struct{}
}

// start runs work at once.
func (q *queue) start(ctx context.Context, line []byte, work func()) {
	const goroutineBytes = 8 << 10
	weight := int64(len(line) + goroutineBytes)
	if q.room.Acquire(ctx, weight) != nil {
		return
	}
	q.running.Go(func() {
		defer q.room.Release(weight)
		work()
	})
}

// inOrder runs work once the work before it has ended, or has stepped aside.
func (q *queue) inOrder(ctx context.Context, line []byte, work func(stepAside func())) {
	previous, done := q.last, make(chan struct{})
	q.last = done
	q.start(ctx, line, func() {
		if previous != nil {
			<-previous
		}
		stepAside := sync.OnceFunc(func() { close(done) })
		defer stepAside()
		work(stepAside)
	})
}
