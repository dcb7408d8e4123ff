package history_test

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/services/chain"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

// small makes segments of the least size.
var small = history.Options{MaxBytes: 256 << 10}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns a closed history of a start and n-1 decisions.
func filled(t *testing.T, n int) history.Dir {
	w := historytest.Open(t, history.In(t.TempDir()), small)
	w.Add(historytest.Start("first"))
	w.Fill(n - 1)
	w.Finish()
	return w.Dir()
}

// killed returns a history as a killed run leaves it: 10 entries under the seal, and 5 after it.
func killed(t *testing.T) history.Dir {
	w := historytest.Open(t, filled(t, 10), small)
	defer w.Finish()
	w.Add(historytest.Start("second"))
	w.Fill(4)
	dir := filepath.Join(t.TempDir(), "history")
	must(t, os.CopyFS(dir, os.DirFS(string(w.Dir()))))
	return history.Dir(dir)
}

func segments(dir history.Dir) []string {
	paths, _ := filepath.Glob(dir.File("*.jsonl"))
	return paths
}

func editLast(t *testing.T, dir history.Dir, edit func([]byte) []byte) {
	paths := segments(dir)
	text, err := os.ReadFile(paths[len(paths)-1])
	must(t, err)
	must(t, os.WriteFile(paths[len(paths)-1], edit(text), 0o600))
}

func contents(t *testing.T, dir history.Dir) map[string]string {
	files, err := os.ReadDir(string(dir))
	must(t, err)
	all := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(dir.File(file.Name()))
		must(t, err)
		all[file.Name()] = string(text)
	}
	return all
}

func verify(t *testing.T, dir history.Dir) (chain.Summary, error) {
	keys, err := chain.ReadKeys(dir.KeysFile())
	must(t, err)
	return dir.Verify(keys)
}

func TestTheHeadSurvivesAStopAndAKill(t *testing.T) {
	for dir, want := range map[history.Dir]bus.Head{filled(t, 900): {Seq: 900, Run: "first"}, killed(t): {Seq: 15, Run: "second"}} {
		w := historytest.Open(t, dir, small)
		at := time.Date(2026, 1, 1, 0, 0, int(want.Seq-1), 0, time.UTC).UnixNano()
		if head := w.Head(); head.Seq != want.Seq || head.Run != want.Run || head.Time != at || head.Clock.Offset != 7 {
			t.Errorf("got %+v, want %+v at %d", head, want, at)
		}
		w.Finish()
	}
}

func TestATornTailIsRepaired(t *testing.T) {
	for name, test := range map[string]struct {
		dir  history.Dir
		tear func([]byte) []byte
		head uint64
	}{
		"half a line":           {killed(t), func(b []byte) []byte { return b[:len(b)-40] }, 14},
		"no newline":            {killed(t), func(b []byte) []byte { return b[:len(b)-1] }, 14},
		"zeros at the end":      {killed(t), func(b []byte) []byte { return append(b, make([]byte, 5000)...) }, 15},
		"half a line past stop": {filled(t, 10), func(b []byte) []byte { return append(b, `{"seq":11,"ti`...) }, 10},
		"a hole": {killed(t), func(b []byte) []byte {
			clear(b[bytes.Index(b, []byte(`{"seq":13`)):][:50])
			return b
		}, 12},
	} {
		editLast(t, test.dir, test.tear)
		w := historytest.Open(t, test.dir, small)
		w.Fill(1)
		w.Finish()
		if summary, err := verify(t, test.dir); err != nil || summary.Signed != test.head+1 {
			t.Errorf("%s: %+v, %v", name, summary, err)
		}
	}
}

func TestOtherDamageRefusesAndChangesNothing(t *testing.T) {
	edit := func(change func([]byte) []byte) func(history.Dir) {
		return func(dir history.Dir) { editLast(t, dir, change) }
	}
	for name, test := range map[string]struct {
		dir    history.Dir
		damage func(history.Dir)
	}{
		"a sealed line cut":       {filled(t, 10), edit(func(b []byte) []byte { return b[:len(b)-40] })},
		"the last line changed":   {filled(t, 10), edit(func(b []byte) []byte { return bytes.Replace(b, []byte("file8"), []byte("file9"), 1) })},
		"an unsealed one changed": {killed(t), edit(func(b []byte) []byte { return bytes.Replace(b, []byte("second"), []byte("Second"), 1) })},
		"no seal":                 {filled(t, 10), func(dir history.Dir) { must(t, os.Remove(dir.File("history.seal"))) }},
		"an empty seal":           {filled(t, 10), func(dir history.Dir) { must(t, os.Truncate(dir.File("history.seal"), 0)) }},
		"no segment":              {filled(t, 10), func(dir history.Dir) { must(t, os.Remove(segments(dir)[0])) }},
		"no first segment":        {filled(t, 900), func(dir history.Dir) { must(t, os.Remove(segments(dir)[0])) }},
		"no last segment":         {filled(t, 900), func(dir history.Dir) { must(t, os.Remove(segments(dir)[len(segments(dir))-1])) }},
		"another stream's seal": {filled(t, 10), func(dir history.Dir) {
			key, _ := dir.OwnKey()
			must(t, dir.Replace("history.seal", chain.Seal{Of: "records.seal", First: 1}.Sign(key)))
		}},
	} {
		test.damage(test.dir)
		before := contents(t, test.dir)
		if _, err := history.Open(test.dir, small); !errors.As(err, new(*history.DamageError)) {
			t.Errorf("%s: opened with %v", name, err)
		}
		if _, err := verify(t, test.dir); err == nil {
			t.Errorf("%s: verifies", name)
		}
		if !maps.Equal(before, contents(t, test.dir)) {
			t.Errorf("%s: the files changed", name)
		}
	}
}

func TestOpeningAloneChangesNothing(t *testing.T) {
	dir := killed(t)
	editLast(t, dir, func(b []byte) []byte { return b[:len(b)-40] })
	before := contents(t, dir)
	historytest.Open(t, dir, small).Finish()
	if !maps.Equal(before, contents(t, dir)) {
		t.Error("the files changed")
	}
}

func TestASecondWriterIsRefused(t *testing.T) {
	t.Parallel()
	w := historytest.Open(t, filled(t, 2), small)
	defer w.Finish()
	if _, err := history.Open(w.Dir(), small); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Fatal(err)
	}
}

func TestABadBatchStoresNothing(t *testing.T) {
	w := historytest.Open(t, filled(t, 2), small)
	gap, malformed := w.Batch(historytest.Read("a", "")), w.Batch(historytest.Read("a", ""))
	gap.First++
	malformed.Entries = append(malformed.Entries, "\n"...)
	if err := w.Append(gap); !errors.Is(err, history.ErrOutOfSequence) {
		t.Errorf("a gap: %v", err)
	}
	if w.Append(malformed) == nil {
		t.Error("an empty line was stored")
	}
	w.Fill(1)
	w.Finish()
	if summary, err := verify(t, w.Dir()); err != nil || summary.Last != 3 {
		t.Errorf("%+v, %v", summary, err)
	}
}

func TestRetention(t *testing.T) {
	const n = 3000 // a second apart, in about 1.1 MiB
	for name, test := range map[string]struct {
		options             history.Options
		horizon             time.Duration
		received            uint64
		earliest, keptSince uint64
	}{
		"by size":              {small, 0, n, 2300, 2550},
		"by age":               {history.Options{MaxAge: 1000 * time.Second}, 0, n, 1700, 2000},
		"not within a window":  {small, 2000 * time.Second, n, 700, 1000},
		"not before it's sent": {small, 0, 500, 200, 501},
		"within both limits":   {history.Options{MaxAge: time.Hour, MaxBytes: 2 << 20}, 0, n, 1, 1},
	} {
		w := historytest.Open(t, history.In(t.TempDir()), test.options)
		w.Add(historytest.Start("long"))
		for range n / 100 {
			w.Fill(100)
			must(t, w.Prune(test.horizon, test.received))
		}
		w.Finish()
		summary, err := verify(t, w.Dir())
		if err != nil || summary.First < test.earliest || summary.First > test.keptSince {
			t.Errorf("%s: %+v, %v", name, summary, err)
		}
		w = historytest.Open(t, w.Dir(), test.options)
		if head := w.Head(); head.Seq != n+1 || head.Run != "long" {
			t.Errorf("%s: reopened at %+v", name, head)
		}
		w.Finish()
	}
}

func TestOnlyASoundSnapshotIsUsed(t *testing.T) {
	w := historytest.Open(t, filled(t, 10), small)
	defer w.Finish()
	dir := w.Dir()
	for i, key := range []string{"a", "b", "c", "d"} {
		must(t, w.SaveSnapshot(key, uint64(5+i), []byte("state of "+key)))
	}
	if w.SaveSnapshot("e", 11, nil) == nil {
		t.Error("a snapshot is ahead of the history")
	}
	state, cursor := dir.Snapshot("c", 10)
	if string(state) != "state of c" || cursor.Position().N != 7 {
		t.Fatalf("%q", state)
	}
	cursor.Close()
	if _, cursor := dir.Snapshot("a", 10); cursor != nil {
		t.Error("the oldest of four was kept")
	}
	if _, cursor := dir.Snapshot("c", 6); cursor != nil {
		t.Error("a snapshot is later than was asked")
	}
	other := historytest.Open(t, history.In(t.TempDir()), small)
	other.Fill(10)
	other.Finish()
	for name, text := range contents(t, dir) {
		if strings.HasSuffix(name, ".snapshot") {
			must(t, other.Dir().Replace(name, []byte(text)))
			must(t, dir.Replace(name, []byte(strings.Replace(text, "state", "State", 1))))
		}
	}
	for what, dir := range map[string]history.Dir{"damaged": dir, "another history's": other.Dir()} {
		if _, cursor := dir.Snapshot("c", 10); cursor != nil {
			t.Errorf("%s was used", what)
		}
	}
}
