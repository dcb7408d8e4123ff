package records_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

// fillLongAgo gives a box a history from a year ago, in small segments.
func fillLongAgo(b *boxtest.Box, entries int) {
	w := historytest.Open(b.T, history.In(b.Dir), history.Options{MaxBytes: 1 << 20})
	w.Now = time.Now().AddDate(-1, 0, 0)
	w.Fill(entries)
	w.Finish()
}

func storedFiles(b *boxtest.Box) map[string]string {
	files := map[string]string{}
	for _, folder := range []string{filepath.Dir(firstSegment(b)), filepath.Dir(recordsFile(b))} {
		boxtest.Must(b.T, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = b.Read(path)
			}
			return err
		}))
	}
	return files
}

func TestATornTailIsRepaired(t *testing.T) {
	b := newBox(t)
	b.Sh("true").Want(0)
	for _, file := range []string{firstSegment(b), recordsFile(b)} {
		b.Write(file, b.Read(file)+`{"half a li`)
	}
	b.Sh("cat notes").Want(0, "hello")
	b.CLI("verify").Want(0)
}

func TestDamageInWhatTheRunReadsRefusesIt(t *testing.T) {
	b := newBox(t)
	b.Sh("cat notes").Want(0)
	intact := b.Read(firstSegment(b))
	// A new rule has no snapshot, so it reads the history from the start.
	b.SetPolicy(guarded + boxtest.NoRequestAfterCustomerData)
	for _, damaged := range []string{intact[:len(intact)-10], strings.Replace(intact, "project/notes", "project/nodes", 1)} {
		b.Write(firstSegment(b), damaged)
		before := storedFiles(b)
		b.Sh("touch ran").Want(1, "the history is damaged", "box verify")
		if b.Exists("ran") || !maps.Equal(before, storedFiles(b)) {
			t.Error("the run went ahead, or changed the files")
		}
	}
	b.Write(firstSegment(b), intact)
	b.Sh("touch ran").Want(0)
}

func TestASecondRunIsRefused(t *testing.T) {
	b := newBox(t)
	s := b.Session("")
	b.Run().Want(1, "box_dir")
	s.Do("cat notes").Want(0, "hello")
	s.Wait().Want(0)
	b.CLI("verify").Want(0)
}

// The sample was stored by the first release, and must never be regenerated: users have such files.
func TestABoxCarriesOnFromTheFirstFormat(t *testing.T) {
	b := newBox(t)
	boxtest.Must(t, os.CopyFS(b.Dir, os.DirFS("testdata/format-1")))
	boxtest.Must(t, os.Chmod(b.Dir, 0o700))
	b.Configure("command = [\"bash\"]\n[history]\nmax_age = \"36500d\"")
	b.Sh("cat notes").Want(0, "hello")
	b.CLI("verify").Want(0, "records (1 to")
	b.CLI("log").Want(0, "rm -r build", "cat notes")
}
