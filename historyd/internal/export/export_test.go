package export

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/chain"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

// box runs the exporters on one box_dir, again and again.
type box struct {
	t     *testing.T
	setup bus.HistorydSetup
	paths history.Records
	keys  chain.Keys
	reads int
}

func newBox(t *testing.T) *box {
	b := &box{t: t, setup: bus.HistorydSetup{BoxDir: t.TempDir()}}
	b.paths = history.DefaultRecords(b.setup.BoxDir)
	boxtest.Must(t, os.MkdirAll(filepath.Dir(b.paths.File), 0o700))
	return b
}

func (b *box) run(reads int) {
	w := historytest.Open(b.t, history.In(b.setup.BoxDir), history.Options{})
	defer w.Finish()
	b.keys = chain.Keys{w.Key().Public().(ed25519.PublicKey)}
	files := map[string]*os.File{}
	for _, target := range b.setup.Targets {
		file, err := os.OpenFile(target.File, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
		boxtest.Must(b.t, err)
		defer file.Close()
		files[target.File] = file
	}
	targets, err := Start(w.Store, &b.setup, files)
	boxtest.Must(b.t, err)
	w.Add(historytest.Start("run"))
	for range reads {
		b.reads++
		w.Add(historytest.Read(fmt.Sprintf("file-%d.", b.reads), ""))
	}
	boxtest.Must(b.t, targets.Finish())
}

func (b *box) verify() (chain.Summary, error) {
	return history.In(b.setup.BoxDir).VerifyRecords(b.keys, b.paths)
}

func (b *box) read(path string) []byte {
	text, err := os.ReadFile(path)
	boxtest.Must(b.t, err)
	return text
}

// wantEachOnce checks that every read has one log record and one span, which name it twice each.
func (b *box) wantEachOnce() {
	b.t.Helper()
	text := b.read(b.paths.File)
	for i := range b.reads {
		if n := bytes.Count(text, fmt.Appendf(nil, `"file-%d."`, i+1)); n != 4 {
			b.t.Errorf("read %d is named %d times", i+1, n)
		}
	}
	if _, err := b.verify(); err != nil {
		b.t.Error(err)
	}
}

func TestAKillAtAnyPointLosesAndRepeatsNothing(t *testing.T) {
	for tenths := range 11 {
		b := newBox(t)
		b.run(2)
		dir := history.In(b.setup.BoxDir)
		seal, err := chain.ReadSeal(dir.File(b.paths.SealName))
		boxtest.Must(t, err)
		b.run(3)
		// The second run was killed after it had reopened the seal and written a part of its records.
		key, _ := dir.OwnKey()
		seal.Closed = false
		boxtest.Must(t, dir.Replace(b.paths.SealName, seal.Sign(key)))
		boxtest.Must(t, os.Truncate(b.paths.File, seal.Size+(int64(len(b.read(b.paths.File)))-seal.Size)*int64(tenths)/10))
		if _, err := b.verify(); err != nil {
			t.Errorf("after the kill: %v", err)
		}
		b.run(1)
		b.wantEachOnce()
	}
}

func TestALaterRunDoesNotHideTampering(t *testing.T) {
	for want, tamper := range map[string]func(lines [][]byte) [][]byte{
		"record 3 was changed": func(l [][]byte) [][]byte {
			l[2] = bytes.Replace(l[2], []byte("permit"), []byte("permitted"), 1)
			return l
		},
		"record 4 was removed": func(l [][]byte) [][]byte { return l[:3] },
		"record 1 was removed": func([][]byte) [][]byte { return nil },
		"record 6 was changed": func(l [][]byte) [][]byte { return append(l, []byte("{}\n")) },
	} {
		b := newBox(t)
		b.run(2)
		boxtest.Must(t, os.WriteFile(b.paths.File, bytes.Join(tamper(bytes.SplitAfter(b.read(b.paths.File), []byte("\n"))), nil), 0o600))
		b.run(1)
		if _, err := b.verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if !bytes.Contains(b.read(b.paths.File), []byte("file-3.")) {
			t.Errorf("%s: the next run was not recorded", want)
		}
	}
}

func TestRotationKeepsTwoFilesThatVerify(t *testing.T) {
	b := newBox(t)
	b.setup.MaxBytes = 100 << 10
	for range 12 {
		b.run(10)
		if _, err := b.verify(); err != nil {
			t.Fatal(err)
		}
	}
	kept := len(b.read(b.paths.File)) + len(b.read(b.paths.Older))
	if summary, _ := b.verify(); summary.First == 1 || kept > 150<<10 {
		t.Errorf("%+v in %d bytes", summary, kept)
	}
	boxtest.Must(t, os.Remove(b.paths.Older))
	if _, err := b.verify(); err == nil {
		t.Error("the older file's removal went unnoticed")
	}
}

func TestRecordsFromBeforeTheBoxAreKept(t *testing.T) {
	const earlier = `{"resourceLogs":[]}`
	own, declared := newBox(t), newBox(t)
	declared.paths = history.DeclaredRecords(filepath.Join(t.TempDir(), "mine.jsonl"))
	declared.setup.Targets = []bus.Target{{Name: "mine", File: declared.paths.File, Include: []string{"permit"}}}
	for _, b := range []*box{own, declared} {
		boxtest.Must(t, os.WriteFile(b.paths.File, []byte(earlier), 0o600))
		b.run(1)
		b.run(1)
		b.wantEachOnce()
	}
	aside, _ := filepath.Glob(filepath.Join(filepath.Dir(own.paths.File), "records.before-*.jsonl"))
	if len(aside) != 1 || string(own.read(aside[0])) != earlier || !bytes.HasPrefix(declared.read(declared.paths.File), []byte(earlier+"\n")) {
		t.Errorf("earlier records were lost: %v", aside)
	}
}
