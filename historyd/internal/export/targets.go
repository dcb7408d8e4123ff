// Package export sends the history's records, and the agent's telemetry, to their targets. Each target reads
// the stored history at its own pace, so none can delay a decision, and none misses a record: how far it
// has got is kept on the disk.
package export

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"boxwood/bus"
	"boxwood/historyd/internal/records"
	"boxwood/services/history"
)

// lastCall is how long a collector may keep a box from ending.
const lastCall = 2 * time.Second

// Targets are the box's targets, at work.
type Targets struct {
	all     []*target
	finish  context.CancelFunc
	abandon context.CancelFunc
}

// Start begins to export. It must come before the run's first entry, where a new target starts.
func Start(store *history.Store, setup *bus.HistorydSetup, files map[string]*os.File) (*Targets, error) {
	declared := setup.Targets
	if len(declared) == 0 {
		declared = []bus.Target{{Name: "records.jsonl", Include: []string{"deny", "permit", "trace"}}}
	}
	t := &Targets{}
	for _, declaration := range declared {
		destination, err := openSink(store, setup, declaration, files)
		if err != nil {
			return nil, fmt.Errorf("telemetry target %s: %w", declaration.Name, err)
		}
		options := records.Options{
			Box: setup.Name, Run: setup.Run, Traceparent: setup.Traceparent, Include: declaration.Include, Local: declaration.URL == "",
		}
		t.all = append(t.all, newTarget(declaration.Name, store, destination, options))
	}
	var running, sending context.Context
	running, t.finish = context.WithCancel(context.Background())
	sending, t.abandon = context.WithCancel(context.Background())
	for _, target := range t.all {
		go target.run(running, sending)
	}
	return t, nil
}

func openSink(store *history.Store, setup *bus.HistorydSetup, declaration bus.Target, files map[string]*os.File) (sink, error) {
	switch {
	case declaration.URL != "":
		return openCollector(store, declaration)
	case declaration.File != "":
		return openDeclaredFile(store, declaration.File, files[declaration.File])
	}
	return openDefaultFile(store, setup)
}

// Received returns the last entry that every target has.
func (t *Targets) Received() uint64 {
	received := uint64(math.MaxUint64)
	for _, target := range t.all {
		received = min(received, target.received.Load())
	}
	return received
}

// Relay queues a request of the agent's, in OTLP JSON, for each target that takes its signal.
func (t *Targets) Relay(signal records.Signal, request []byte) {
	for _, target := range t.all {
		target.queue(signal, request)
	}
}

// Finish sends what is left, once the last entry is stored, and says what could not be sent.
func (t *Targets) Finish() (err error) {
	t.finish()
	defer time.AfterFunc(lastCall, t.abandon).Stop()
	for _, target := range t.all {
		err = errors.Join(err, <-target.finished)
	}
	return err
}
