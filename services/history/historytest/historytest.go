// Package historytest writes histories for tests and benchmarks, without running a box.
package historytest

import (
	"fmt"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

// A Writer stamps and numbers entries, as policyd does, and appends them.
type Writer struct {
	*history.Store
	T testing.TB
	// Now is the time of the next entry, and Step is what each adds to it.
	Now  time.Time
	Step time.Duration
}

// Open opens a history, whose next entry is at the start of 2026 unless it already has later ones.
func Open(t testing.TB, dir history.Dir, options history.Options) *Writer {
	t.Helper()
	store, err := history.Open(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano()
	return &Writer{store, t, time.Unix(0, max(start, store.Head().Time+int64(time.Second))), time.Second}
}

// Batch stamps entries to follow those that are stored.
func (w *Writer) Batch(entries ...bus.Entry) *bus.Batch {
	batch := &bus.Batch{First: w.Head().Seq + 1}
	for i, entry := range entries {
		entry.Seq, entry.Time = batch.First+uint64(i), w.Now.UnixNano()
		if entry.Kind == bus.KindDecision && entry.ID == "" {
			entry.ID = fmt.Sprintf("shelld.test.%d.0", entry.Seq)
		}
		line, err := bus.Marshal(entry)
		if err != nil {
			w.T.Fatal(err)
		}
		batch.Entries, batch.Time = append(append(batch.Entries, line...), '\n'), entry.Time
		batch.Controls = batch.Controls || entry.Control != nil
		w.Now = w.Now.Add(w.Step)
	}
	return batch
}

// Add appends entries as one batch.
func (w *Writer) Add(entries ...bus.Entry) {
	w.T.Helper()
	if err := w.Append(w.Batch(entries...)); err != nil {
		w.T.Fatal(err)
	}
}

// Finish closes the history.
func (w *Writer) Finish() {
	w.T.Helper()
	if err := w.Close(); err != nil {
		w.T.Fatal(err)
	}
}

// Start is the entry that starts a run.
func Start(id string) bus.Entry {
	return bus.Entry{Kind: bus.KindControl, Control: &bus.Control{
		Operation: bus.BoxStarted, Run: &bus.Run{ID: id, Name: "test", Operator: "ada"}, Clock: &bus.Clock{Boot: "boot", Offset: 7},
	}}
}

// Read is the decision on reading a file: refused by a rule, or permitted if that is empty.
func Read(path, refusedBy string) bus.Entry {
	act := &vocabulary.Act{Action: vocabulary.FsRead, Caller: vocabulary.Agent, Input: vocabulary.Input{Path: path, Operation: vocabulary.ReadContent}}
	verdict := &vocabulary.Verdict{Permit: true, Cause: vocabulary.Permitted, Rules: []string{"workspace"}}
	if refusedBy != "" {
		verdict = &vocabulary.Verdict{Cause: vocabulary.Forbidden, Rules: []string{refusedBy}}
	}
	return bus.Entry{Kind: bus.KindDecision, Act: act, Verdict: verdict}
}

// Fill appends n reads, in batches, of which every hundredth is refused.
func (w *Writer) Fill(n int) {
	w.T.Helper()
	var batch []bus.Entry
	for i := range n {
		rule := ""
		if i%100 == 99 {
			rule = "no_secrets"
		}
		batch = append(batch, Read(fmt.Sprintf("~/project/src/package%d/file%d.go", i/50, i), rule))
		if len(batch) == 50 || i == n-1 {
			w.Add(batch...)
			batch = batch[:0]
		}
	}
}
