package filegate_test

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"boxwood/services/filegate"
)

func TestEachChangeOfABatchHasItsOwnVerdict(t *testing.T) {
	names, modes := []string{"d/a", "secret", "d/b"}, []fs.FileMode{0o600, 0o600, 0o700}
	times := slices.Repeat([]filegate.Times{{Modified: longAgo}}, len(names))
	for name, run := range map[string]func(*world) []error{
		"chmod":  func(w *world) []error { return w.ChmodEach(names, modes) },
		"times":  func(w *world) []error { return w.LchtimesEach(names, times) },
		"remove": func(w *world) []error { return w.RemoveEach(names) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, names...)
			w.forbid("fs:", "~/secret")
			var before []string
			for _, name := range names {
				before = append(before, snapshot(t, w.home+"/"+name))
			}
			for i, err := range run(w) {
				_, gone := os.Lstat(w.home + "/" + names[i])
				changed := gone != nil || snapshot(t, w.home+"/"+names[i]) != before[i]
				if denied := names[i] == "secret"; isDenial(err) != denied || changed == denied {
					t.Errorf("%s: %v, changed: %v", names[i], err, changed)
				}
			}
			if w.policy.Requests() != 1 {
				t.Errorf("%d requests", w.policy.Requests())
			}
		})
	}
}

func TestCreateEachMakesOnlyWhatIsNewAndPermitted(t *testing.T) {
	w := newWorld(t, "old", "link -> elsewhere")
	w.forbid("fs:write", "~/secret")
	results := w.CreateEach([]string{"new", "old", "link", "new", "secret"}, slices.Repeat([]fs.FileMode{0o777}, 5))
	must(t, closed(results[0].Value, results[0].Err))
	for i, want := range []error{fs.ErrExist, fs.ErrExist, fs.ErrExist, fs.ErrPermission} {
		if got := results[i+1]; !errors.Is(got.Err, want) || got.Value != nil {
			t.Errorf("name %d gave %v", i+1, got)
		}
	}
	entries, _ := os.ReadDir(w.home)
	if info, err := os.Stat(w.home + "/new"); err != nil || info.Mode()&0o122 != 0o100 || len(entries) != 3 {
		t.Errorf("made %v, %v", entries, err)
	}
}

func TestANameDoesNotLeadThroughALinkThatItsBatchRemoved(t *testing.T) {
	w := newWorld(t, "d/f", "link -> d")
	errs := w.RemoveEach([]string{"link", "link/f"})
	if _, err := os.Stat(w.home + "/d/f"); err != nil || errs[0] != nil || !errors.Is(errs[1], fs.ErrNotExist) {
		t.Errorf("got %v, and the file %v", errs, err)
	}
}
