package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"boxwood/historyd/internal/records"
	"boxwood/services/history"
)

const (
	// A target waits for a lull in the decisions, but no longer than maxLag, so as not to compete with them.
	lull   = 25 * time.Millisecond
	maxLag = time.Second

	minRetry = 250 * time.Millisecond
	maxRetry = 30 * time.Second

	// A file's commit costs a sync. A collector's costs nothing, and what is not committed is sent again.
	entriesPerSync = 8192
	entriesPerPost = 512
	// maxBacklog keeps the end of a run from waiting long for its records.
	maxBacklog = 128 << 10

	// The agent's telemetry waits in memory, within these limits.
	maxRelays     = 1024
	maxRelayBytes = 32 << 20
)

// A sink is where a target's requests go.
type sink interface {
	// progress says what has been committed.
	progress() progress
	// begin comes before the writes of each commit. It undoes, where it can, those of one that failed.
	begin() error
	write(ctx context.Context, signal records.Signal, request []byte) error
	// commit makes the writes lasting, and notes that they reach a point. The last one of a run is final.
	commit(reached progress, final bool) error
}

// progress is a point in the history, and the run that it lies in.
type progress struct {
	entry uint64
	run   string
}

type relay struct {
	signal  records.Signal
	request []byte
}

type target struct {
	name     string
	store    *history.Store
	sink     sink
	options  records.Options
	opened   uint64 // the head when the target was opened
	received atomic.Uint64
	finished chan error

	renderer *records.Renderer // nil after a failure
	failure  error             // of the first write since begin

	relays     chan relay
	relayed    chan struct{}
	relayBytes atomic.Int64
	lost       atomic.Int64 // requests that will not be sent again
}

func newTarget(name string, store *history.Store, destination sink, options records.Options) *target {
	t := &target{
		name: name, store: store, sink: destination, options: options, opened: store.Head().Seq,
		finished: make(chan error, 1), relays: make(chan relay, maxRelays), relayed: make(chan struct{}, 1),
	}
	t.received.Store(destination.progress().entry)
	return t
}

func (t *target) queue(signal records.Signal, request []byte) {
	if signal == records.Traces && !slices.Contains(t.options.Include, "trace") {
		return
	}
	// The receiver queues one request at a time, so the room that is seen here stays.
	if len(t.relays) == cap(t.relays) || t.relayBytes.Load()+int64(len(request)) > maxRelayBytes {
		t.lost.Add(1)
		return
	}
	t.relayBytes.Add(int64(len(request)))
	t.relays <- relay{signal, request}
	select {
	case t.relayed <- struct{}{}:
	default:
	}
}

// run exports while the box is running, and once more when it has ended.
func (t *target) run(running, sending context.Context) {
	// Nothing is written until the run has recorded its start, so a refused run leaves the files as found.
	if t.await(running, t.opened); t.store.Head().Seq == t.opened {
		t.finished <- nil
		return
	}
	_ = t.sink.begin() // done early so that a short run does not end waiting for it; it is done again
	for retry := minRetry; t.awaitLull(running); {
		if t.catchUp(sending, false) != nil {
			history.Sleep(running, retry)
			retry = min(2*retry, maxRetry)
		} else {
			t.await(running, t.received.Load())
			retry = minRetry
		}
	}
	t.finished <- t.report(t.catchUp(sending, true))
}

// catchUp exports all that waits. The last entry may be the box's stop, which must be the last record.
func (t *target) catchUp(ctx context.Context, final bool) error {
	last := t.store.Head().Seq
	if len(t.relays) > 0 && t.received.Load() < last {
		if err := t.export(ctx, last-1, false); err != nil {
			return err
		}
	}
	return t.export(ctx, last, final)
}

// await waits for something to export.
func (t *target) await(running context.Context, exported uint64) {
	if head, changed := t.store.Watch(); head == exported {
		select {
		case <-changed:
		case <-t.relayed:
		case <-running.Done():
		}
	}
}

// awaitLull reports false once the box has ended.
func (t *target) awaitLull(running context.Context) bool {
	for deadline := time.Now().Add(maxLag); ; {
		before := t.store.Head().Seq
		if !history.Sleep(running, lull) {
			return false
		}
		head := t.store.Head().Seq
		if head == before || time.Now().After(deadline) || head-t.received.Load() > maxBacklog {
			return true
		}
	}
}

// export sends the entries up to head, and then the agent's requests.
func (t *target) export(ctx context.Context, head uint64, final bool) error {
	step := uint64(entriesPerPost)
	if t.options.Local {
		step = entriesPerSync
	}
	for {
		through := min(head, t.received.Load()+step)
		if t.failure = t.sink.begin(); t.failure == nil {
			t.render(ctx, through)
		}
		if through == head {
			t.sendRelays(ctx)
		}
		if t.failure == nil {
			t.failure = t.sink.commit(progress{through, t.renderer.Run()}, final && through == head)
		}
		if t.failure != nil {
			t.renderer = nil
			_ = t.sink.begin() // on a full disk, this gives the history the room that was taken
			return t.failure
		}
		if t.received.Store(through); through == head {
			return nil
		}
	}
}

func (t *target) render(ctx context.Context, through uint64) {
	from := t.sink.progress()
	if t.renderer == nil {
		t.renderer = records.NewRenderer(t.options, from.run, func(signal records.Signal, request []byte) { t.write(ctx, signal, request) })
	}
	if from.entry == through {
		return
	}
	for entry, err := range t.store.Dir().Entries(ctx, history.Range{From: from.entry + 1, Through: through}) {
		if t.failure = errors.Join(t.failure, err); t.failure != nil {
			return
		}
		t.renderer.Add(entry)
	}
	t.renderer.Flush()
}

func (t *target) sendRelays(ctx context.Context) {
	for waiting := len(t.relays); waiting > 0 && t.failure == nil; waiting-- {
		next := <-t.relays
		t.relayBytes.Add(-int64(len(next.request)))
		// What the agent sends must not hold back the box's records, so it gets one try.
		if t.sink.write(ctx, next.signal, next.request) != nil {
			t.lost.Add(1)
		}
	}
}

func (t *target) write(ctx context.Context, signal records.Signal, request []byte) {
	if t.failure == nil {
		t.failure = t.sink.write(ctx, signal, request)
	}
	if errors.Is(t.failure, errRejected) {
		t.failure = nil
		t.lost.Add(1)
	}
}

// report tells the operator what the target is missing at the end of the run.
func (t *target) report(failure error) error {
	if failure != nil {
		failure = fmt.Errorf("telemetry target %s is %d entries behind: %w; they are kept, and sent when the box next runs",
			t.name, t.store.Head().Seq-t.received.Load(), failure)
	}
	if lost := t.lost.Load() + int64(len(t.relays)); lost > 0 {
		return errors.Join(failure, fmt.Errorf("telemetry target %s refused or had no room for %d requests; `box log` still has every decision", t.name, lost))
	}
	return failure
}
