package filegate_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/services/filegate"
	"boxwood/services/filegate/gatetest"
	"boxwood/services/vocabulary"
)

// world is a home directory with a gate on it.
type world struct {
	*testing.T
	*filegate.Gate
	home   string
	policy *gatetest.Policy
}

// newWorld makes each entry: "dir/", "link -> target", or a file that holds its own name.
func newWorld(t *testing.T, entries ...string) *world {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{T: t, home: home, policy: &gatetest.Policy{}}
	w.configure(func(*filegate.Settings) {})
	w.add(entries...)
	return w
}

func (w *world) configure(change func(*filegate.Settings)) {
	settings := filegate.Settings{Home: w.home, Reach: []string{w.home}, Umask: 0o022}
	change(&settings)
	w.Gate = filegate.New(settings, w.policy).In(w.home)
}

func (w *world) add(entries ...string) {
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := w.home + "/" + name
		must(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
		if isLink {
			must(w.T, os.Symlink(target, path))
		} else if !strings.HasSuffix(name, "/") {
			must(w.T, os.WriteFile(path, []byte(name), 0o644))
		}
	}
}

func (w *world) forbid(action, prefix string) {
	w.policy.Forbid = func(act vocabulary.Act) bool {
		return strings.HasPrefix(act.Action, action) && strings.HasPrefix(act.Input.Path, prefix)
	}
}

func (w *world) asked() string {
	var lines []string
	for _, event := range w.policy.Events() {
		lines = append(lines, event.Input.Operation+" "+event.Input.Path)
	}
	return strings.Join(lines, ", ")
}

// snapshot describes a tree: names, modes, contents and link targets.
func snapshot(t testing.TB, root string) string {
	t.Helper()
	var text strings.Builder
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = fmt.Sprint(string(data), info.ModTime().Year() == 2001)
		}
		fmt.Fprintln(&text, path[len(root):], info.Mode(), content)
		return nil
	}))
	return text.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func closed(file *os.File, err error) error {
	if err != nil {
		return err
	}
	return file.Close()
}

func isDenial(err error) bool {
	_, ok := errors.AsType[*filegate.Denial](err)
	return ok && errors.Is(err, fs.ErrPermission)
}

var longAgo = time.Date(2001, 6, 1, 0, 0, 0, 0, time.UTC)

func TestEachOperationAsksAndObeys(t *testing.T) {
	type G = *filegate.Gate
	for _, test := range []struct {
		asks    string
		changes bool
		run     func(G) error
	}{
		{"read_content ~/d/f", false, func(g G) error { return closed(g.Open("l")) }},
		{"read_content ~/d/f", false, func(g G) error { return closed(g.Open("ld/../d/./f")) }},
		{"read_content ~/d/f, write_content ~/d/f", false, func(g G) error { return closed(g.OpenFile("l", os.O_RDWR, 0)) }},
		{"read_content ~/d/f, write_content ~/d/f", true, func(g G) error { return closed(g.OpenFile("l", os.O_TRUNC|os.O_RDWR, 0)) }},
		{"read_content ~/new, write_content ~/new", true, func(g G) error { return closed(g.OpenFile("new", os.O_CREATE, 0o600)) }},
		{"write_content ~/d/made", true, func(g G) error { return closed(g.Create("dangling")) }},
		{"read_metadata ~/d/f", false, func(g G) error { return errOf(g.Stat("l")) }},
		{"read_metadata ~/l", false, func(g G) error { return errOf(g.Lstat("l")) }},
		{"read_metadata ~/d", false, func(g G) error { return errOf(g.Lstat("ld/")) }},
		{"read_metadata ~/d/f", false, func(g G) error { return errOf(g.Realpath("l", true)) }},
		{"enumerate ~", false, func(g G) error { return errOf(g.List(".")) }},
		{"read_link ~/l", false, func(g G) error { return errOf(g.Readlink("l")) }},
		{"change_dir ~/d", false, func(g G) error { return errOf(g.Chdir("ld")) }},
		{"exec ~/d", false, func(g G) error { return g.Access("d", filegate.Executable) }},
		{"create_dir ~/d/n", true, func(g G) error { return g.Mkdir("ld/n/", 0o777) }},
		{"write_content ~/p", true, func(g G) error { return g.Mknod("p", 0o600) }},
		{"symlink ~/n", true, func(g G) error { return g.Symlink("/etc", "n") }},
		{"set_permissions ~/d/f", true, func(g G) error { return g.Chmod("l", 0o600) }},
		{"write_content ~/d/f", true, func(g G) error { return g.Chtimes("l", longAgo, longAgo) }},
		{"write_content ~/d/f", true, func(g G) error { return g.Truncate("l", 1) }},
		{"remove_file ~/l", true, func(g G) error { return g.Remove("l") }},
		{"remove_dir ~/e", true, func(g G) error { return g.Rmdir("e") }},
		{"remove_dir ~/d, enumerate ~/d, remove_file ~/d/f", true, func(g G) error { return g.RemoveAll("d", nil) }},
		{"remove_file ~/ld", true, func(g G) error { return g.RemoveAll("ld", nil) }},
		{"read_content ~/d/f, write_content ~/d/f, write_content ~/h", true, func(g G) error { return g.Link("d/f", "h") }},
		{"read_content ~/d/f, rename ~/d/f, rename ~/l, remove_file ~/l", true, func(g G) error { return g.Rename("d/f", "l") }},
		{"enumerate ~/d, rename ~/d, rename ~/n, read_content ~/d/f, rename ~/d/f, rename ~/n/f", true, func(g G) error { return g.Rename("d", "n") }},
	} {
		t.Run(test.asks, func(t *testing.T) {
			w := newWorld(t, "d/f", "e/", "l -> d/f", "ld -> d", "dangling -> ld/made")
			before := snapshot(t, w.home)
			for question := range strings.SplitSeq(test.asks, ", ") {
				w.policy.Forbid = func(act vocabulary.Act) bool { return act.Input.Operation+" "+act.Input.Path == question }
				_, path, _ := strings.Cut(question, " ")
				want := "policy denied this operation on '" + path + "' [policy: test]"
				if err := test.run(w.Gate); !isDenial(err) || !strings.HasSuffix(err.Error(), want) {
					t.Errorf("with %s forbidden: %v", question, err)
				}
				if after := snapshot(t, w.home); after != before {
					t.Fatalf("with %s forbidden, the disk became\n%s", question, after)
				}
			}
			w.policy = &gatetest.Policy{}
			w.configure(func(*filegate.Settings) {})
			must(t, test.run(w.Gate))
			if w.asked() != test.asks || (snapshot(t, w.home) != before) != test.changes {
				t.Errorf("asked %s, and left\n%s", w.asked(), snapshot(t, w.home))
			}
			for _, event := range w.policy.Events() {
				if event.Ending != vocabulary.Response || event.Result == "" {
					t.Errorf("reported %+v", event)
				}
			}
		})
	}
}

func TestARefusalHidesWhetherAFileExists(t *testing.T) {
	w := newWorld(t, "secret/here")
	w.forbid("fs:read", "~/secret")
	for _, name := range []string{"secret/here", "secret/absent", "secret/here/below", "secret/a/../here"} {
		if _, err := w.Stat(name); !isDenial(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := w.Open("absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	if events := w.policy.Events(); events[len(events)-1].Ending != vocabulary.Error {
		t.Errorf("a failed open was reported as %+v", events[len(events)-1])
	}
}

func TestBatchesMakeOneRequest(t *testing.T) {
	w := newWorld(t, "a", "b", "secret", "l -> secret")
	w.forbid("fs:read", "~/secret")
	results := w.OpenEach([]string{"a", "l", "absent", "/etc/passwd", "b"})
	if w.policy.Requests() != 1 || !isDenial(results[1].Err) || !errors.Is(results[2].Err, filegate.ErrAlone) || !isDenial(results[3].Err) {
		t.Errorf("%d requests gave %v", w.policy.Requests(), results)
	}
	must(t, closed(results[0].Value, results[0].Err))
	must(t, closed(results[4].Value, results[4].Err))

	listing := w.ListEach([]string{".", "a"})
	var names []string
	for _, entry := range listing[0].Value {
		names = append(names, entry.Name+entry.Type.String()[:1])
	}
	if !slices.Equal(names, []string{"a-", "b-", "lL", "secret-"}) || !errors.Is(listing[1].Err, syscall.ENOTDIR) {
		t.Errorf("listed %v, %v", names, listing[1].Err)
	}
}

func TestRemoveTreesIsDecidedWhole(t *testing.T) {
	w := newWorld(t, "a/1", "a/s/2", "a/s-t", "b/keep")
	w.forbid("fs:delete", "~/b/keep")
	before := snapshot(t, w.home)
	if errs := w.RemoveTrees([]string{"a", "b"}, nil); !isDenial(errs[0]) || !isDenial(errs[1]) || snapshot(t, w.home) != before {
		t.Fatalf("%v left\n%s", errs, snapshot(t, w.home))
	}
	var order []string
	errs := w.RemoveTrees([]string{"absent", "a/"}, func(name string, _ bool) { order = append(order, name) })
	if got := strings.Join(order, " "); got != "a/1 a/s/2 a/s a/s-t a/" || !errors.Is(errs[0], fs.ErrNotExist) || errs[1] != nil {
		t.Errorf("removed %s: %v", got, errs)
	}
	if err := w.RemoveAll("b/.", nil); err == nil || errOf(os.Stat(w.home+"/b/keep")) != nil {
		t.Errorf("removing b/. gave %v", err)
	}
}

func TestTreeLimit(t *testing.T) {
	w := newWorld(t, "d/1", "d/2", "d/3")
	filegate.SetMaxTree(t, 3)
	if err := w.RemoveAll("d", nil); !errors.Is(err, syscall.E2BIG) {
		t.Fatal(err)
	}
	must(t, w.Remove("d/3"))
	must(t, w.RemoveAll("d", nil))
}

func TestMkdirAllAsksOnlyAboutWhatItMakes(t *testing.T) {
	w := newWorld(t, "a/")
	must(t, w.MkdirAll(w.home+"/a/b//c/", 0o777))
	if w.asked() != "create_dir ~/a/b, create_dir ~/a/b/c" {
		t.Error(w.asked())
	}
	must(t, w.MkdirAll("a/b/c", 0o777))
}

func TestOnlyAConfigWithinTheLimitIsJudged(t *testing.T) {
	for size, tracking := range map[int]bool{1 << 20: true, 1<<20 + 1: false} {
		w := newWorld(t, "config")
		must(t, os.WriteFile(w.home+"/config.lock", []byte("config"+strings.Repeat("\n", size-len("config"))), 0o644))
		must(t, w.Rename("config.lock", "config"))
		if got := w.policy.Events()[0].Input.GitTracking; got != tracking {
			t.Errorf("a config of %d bytes has git_tracking %v", size, got)
		}
	}
}
