package trail

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

func TestTailIsTheEndOfTheWholeList(t *testing.T) {
	w := historytest.Open(t, history.In(t.TempDir()), history.Options{MaxBytes: 1})
	w.Fill(700)
	// The agent's text looks like what the quick filters search for.
	w.Add(historytest.Read(`"permit":false "kind":"outcome" "box_started"`, ""), historytest.Read("box_started", ""))
	w.Finish()
	if start, err := LastStart(w.Dir(), 0); start != nil || err != nil {
		t.Fatal(start, err)
	}
	list := func(t rapid.TB, f Filter) (seqs []uint64) {
		for entry, err := range f.Entries(context.Background(), w.Dir()) {
			if err != nil {
				t.Fatal(err)
			}
			seqs = append(seqs, entry.Seq)
		}
		return seqs
	}
	if all, refused := list(t, Filter{}), list(t, Filter{Deny: true}); len(all) != 702 || len(refused) != 7 {
		t.Fatal(len(all), refused)
	}
	rapid.Check(t, func(t *rapid.T) {
		seq := rapid.Uint64Range(0, 710)
		f := Filter{Deny: rapid.Bool().Draw(t, "deny"), Range: history.Range{From: seq.Draw(t, "from"), Through: seq.Draw(t, "through")}}
		all, n := list(t, f), rapid.IntRange(0, 400).Draw(t, "n")
		var err error
		if f.From, err = f.Tail(w.Dir(), n); err != nil {
			t.Fatal(err)
		}
		if got := list(t, f); !slices.Equal(got, all[max(0, len(all)-n):]) {
			t.Fatalf("got %v of %v", got, all)
		}
	})
}
