package history_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"boxwood/services/chain"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

func timeOf(seq int) time.Time { return time.Date(2026, 1, 1, 0, 0, seq-1, 0, time.UTC) }

func TestARangeGivesWhatAScanWould(t *testing.T) {
	const n = 600
	dir := filled(t, n)
	if last, err := dir.Last(); err != nil || last != n || len(segments(dir)) < 3 {
		t.Fatal(last, err, segments(dir))
	}
	rapid.Check(t, func(t *rapid.T) {
		edge := rapid.OneOf(rapid.Just(0), rapid.IntRange(1, n+2), rapid.IntRange(250, 254))
		from, through, since, until := edge.Draw(t, "from"), edge.Draw(t, "through"), edge.Draw(t, "since"), edge.Draw(t, "until")
		r := history.Range{From: uint64(from), Through: uint64(through), Since: timeOf(since), Parallel: rapid.Bool().Draw(t, "parallel")}
		if until > 0 {
			r.Until = timeOf(until)
		}
		var got, want []int
		for entry, err := range dir.Entries(context.Background(), r) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, int(entry.Seq))
		}
		for seq := max(1, from, since); seq <= n && (through == 0 || seq <= through) && (until == 0 || seq < until); seq++ {
			want = append(want, seq)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSegmentAtStartsAtOrBeforeTheTime(t *testing.T) {
	dir := filled(t, 900)
	for seq := 0; seq < 1000; seq += 37 {
		cursor, err := dir.SegmentAt(timeOf(seq).UnixNano())
		must(t, err)
		first := int(cursor.Position().N) + 1
		must(t, cursor.CopyTo(io.Discard, 900))
		cursor.Close()
		if first > max(seq, 1) || first < min(seq, 900)-250 {
			t.Errorf("for entry %d, it starts at %d", seq, first)
		}
	}
}

func TestAFollowerMissesNothing(t *testing.T) {
	const n = 2000
	dir := history.In(t.TempDir())
	waiting, seen := make(chan bool, n), make(chan uint64)
	go func() {
		var last uint64
		for entry, err := range dir.Entries(t.Context(), history.Range{Through: n, Follow: true, Idle: func() { waiting <- true }}) {
			if err != nil || entry.Seq != last+1 {
				t.Error(entry, err)
				break
			}
			last++
		}
		seen <- last
	}()
	<-waiting
	w := historytest.Open(t, dir, small)
	w.Fill(300)
	<-waiting
	w.Fill(n - 300)
	w.Finish()
	if last := <-seen; last != n {
		t.Errorf("saw %d", last)
	}
}

func TestReadersStopAtDamage(t *testing.T) {
	dir := filled(t, 900)
	must(t, os.Remove(segments(dir)[1]))
	var failure error
	for _, failure = range dir.Entries(t.Context(), history.Range{}) {
	}
	if failure == nil || !strings.Contains(failure.Error(), "are missing") {
		t.Errorf("read past a missing segment: %v", failure)
	}
}

func TestABundleVerifiesAloneAfterPruning(t *testing.T) {
	w := historytest.Open(t, filled(t, 2000), small)
	w.Fill(1)
	must(t, w.Prune(0, 2000))
	w.Finish()
	keys := chain.Keys{w.Key().Public().(ed25519.PublicKey)}
	path := filepath.Join(t.TempDir(), "bundle")
	export := func(r history.Range) (chain.Summary, []byte) {
		bundle, err := w.Dir().Bundle(keys, r)
		must(t, err)
		var text bytes.Buffer
		must(t, bundle.Write(&text, w.Key()))
		must(t, os.WriteFile(path, text.Bytes(), 0o600))
		summary, err := history.VerifyBundle(keys, path)
		must(t, err)
		return summary, text.Bytes()
	}
	if summary, _ := export(history.Range{}); summary.First < 1000 || summary.Signed != 2001 {
		t.Errorf("all that is kept: %+v", summary)
	}
	summary, text := export(history.Range{Since: timeOf(1700), Until: timeOf(1903)})
	if summary.First != 1700 || summary.Last != 1902 || summary.Signed != 1902 {
		t.Errorf("a stretch: %+v", summary)
	}
	lines := bytes.SplitAfter(text, []byte("\n"))
	for want, kept := range map[string][][]byte{"record 1902 was cut off": lines[:len(lines)-2], "record 1700 was removed": slices.Concat(lines[:1], lines[2:])} {
		must(t, os.WriteFile(path, bytes.Join(kept, nil), 0o600))
		if _, err := history.VerifyBundle(keys, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := w.Dir().Bundle(keys, history.Range{Until: timeOf(500)}); !errors.Is(err, history.ErrNothingToExport) {
		t.Errorf("a range that was pruned: %v", err)
	}
	editLast(t, w.Dir(), func(b []byte) []byte { return bytes.Replace(b, []byte("file0"), []byte("file1"), 1) })
	if _, err := w.Dir().Bundle(keys, history.Range{}); err == nil {
		t.Error("a changed history was signed anew")
	}
}
