package filegate_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"boxwood/services/vocabulary"
)

// meanwhile changes the disk once, while the first question is being decided.
func (w *world) meanwhile(change func()) {
	var once sync.Once
	w.policy.Forbid = func(act vocabulary.Act) bool {
		once.Do(change)
		return strings.Contains(act.Input.Path, "secret")
	}
}

func (w *world) swapForLink(name, target string) {
	must(w.T, os.Rename(w.home+"/"+name, w.home+"/aside"))
	w.add(name + " -> " + target)
}

func TestAPathThatChangesIsDecidedAgain(t *testing.T) {
	for name, run := range map[string]func(*world) error{
		"read":     func(w *world) error { return errOf(w.ReadFile("open/f")) },
		"batch":    func(w *world) error { return w.OpenEach([]string{"open/f"})[0].Err },
		"write":    func(w *world) error { return w.WriteFile("open/f", nil, 0o600) },
		"truncate": func(w *world) error { return w.Truncate("open/f", 0) },
		"chmod":    func(w *world) error { return w.Chmod("open/f", 0o600) },
		"times":    func(w *world) error { return w.Chtimes("open/f", longAgo, longAgo) },
		"link":     func(w *world) error { return w.Link("open/f", "copy") },
		"rename":   func(w *world) error { return w.Rename("open/f", "copy") },
		"remove":   func(w *world) error { return w.Remove("open/f") },
		"tree":     func(w *world) error { return w.RemoveAll("open", nil) },
		"mkdir":    func(w *world) error { return w.Mkdir("open/n", 0o700) },
		"list":     func(w *world) error { return errOf(w.List("open")) },
	} {
		for swapped, target := range map[string]string{"open": "secret", "open/f": "../secret/f"} {
			t.Run(name+" "+swapped, func(t *testing.T) {
				w := newWorld(t, "open/f", "secret/f")
				before := snapshot(t, w.home+"/secret")
				w.meanwhile(func() { w.swapForLink(swapped, target) })
				err := run(w)
				onEntry := swapped == "open/f" && strings.Contains("link rename remove tree mkdir list", name)
				if (err == nil) != onEntry {
					t.Errorf("got %v after %s", err, w.asked())
				}
				if copied, err := os.Lstat(w.home + "/copy"); err == nil && copied.Mode().IsRegular() {
					t.Error("the secret has a new name")
				}
				if after := snapshot(t, w.home+"/secret"); after != before {
					t.Errorf("the secret became\n%s", after)
				}
			})
		}
	}
}

func TestARenameCoversWhatArrivedMeanwhile(t *testing.T) {
	w := newWorld(t, "d/deep/f")
	w.meanwhile(func() { w.add("d/deep/secret") })
	if err := w.Rename("d", "e"); !isDenial(err) {
		t.Errorf("a new entry: %v", err)
	}
	w.policy.Forbid = func(act vocabulary.Act) bool {
		w.add("target")
		return act.Action == vocabulary.FsDelete
	}
	if err := w.Rename("d/deep/f", "target"); !isDenial(err) {
		t.Errorf("a new target: %v", err)
	}
}

func TestAFileThatIsAlwaysReplacedStillOpens(t *testing.T) {
	w := newWorld(t, "f")
	w.policy.Forbid = func(vocabulary.Act) bool {
		w.add("next")
		must(t, os.Rename(w.home+"/next", w.home+"/f"))
		return false
	}
	must(t, errOf(w.ReadFile("f")))
	if events := w.policy.Events(); len(events) != 2 || events[0].Ending != vocabulary.Error {
		t.Errorf("recorded %+v", events)
	}
}

func TestAnOpenThatWaitsForAPipeEndsWithItsCaller(t *testing.T) {
	w := newWorld(t)
	if err := w.Mkfifo("pipe", 0o600); err != nil {
		t.Skip(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	w.meanwhile(cancel)
	if err := closed(w.WithContext(ctx).Open("pipe")); err == nil {
		t.Error("a pipe with no writer opened")
	}
}
