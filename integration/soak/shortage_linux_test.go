package soak_test

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

func TestRecoveryFromExhaustedDescriptors(t *testing.T) {
	w := newWorkshop(t)
	run := w.begin()
	pids := w.pids(run)
	// A mediator that cannot accept keeps its callers waiting, so not every shortage causes an error.
	boxtest.Eventually(t, "an error names the cause", func() bool {
		for _, pid := range pids {
			var limit unix.Rlimit
			boxtest.Must(t, unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &limit))
			boxtest.Must(t, unix.Prlimit(pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: limit.Max}, nil))
			time.Sleep(*fault / 2)
			boxtest.Must(t, unix.Prlimit(pid, unix.RLIMIT_NOFILE, &limit, nil))
			w.awaitProgress(run)
		}
		return strings.Contains(run.Output().Stdout, unix.EMFILE.Error())
	})
	if now := w.pids(run); !maps.Equal(now, pids) {
		t.Errorf("a daemon ended, and its other calls with it: %v became %v\n%s", pids, now, run.Output().Stderr)
	}
	w.finish(run, anyFailure)
}

// inMountNamespace runs the test again where it may mount, and says whether this is that run.
func inMountNamespace(t *testing.T) bool {
	if os.Getenv("MAY_MOUNT") != "" {
		return true
	}
	args := slices.Concat([]string{"-Urm"}, os.Args[:1], []string{"-test.run", "^" + t.Name() + "$", "-fault", fault.String()})
	command := exec.Command(boxtest.Program(t, "unshare"), args...)
	command.Env = append(os.Environ(), "MAY_MOUNT=1")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

func TestRecoveryFromAFullDisk(t *testing.T) {
	if !inMountNamespace(t) {
		return
	}
	w := newWorkshop(t)
	boxtest.Must(t, os.Mkdir(w.Dir, 0o700))
	boxtest.Must(t, unix.Mount("disk", w.Dir, "tmpfs", 0, "size=64m,mode=700"))
	t.Cleanup(func() { _ = unix.Unmount(w.Dir, unix.MNT_DETACH) })
	run := w.begin()
	filler, err := os.Create(w.Dir + "/filler")
	boxtest.Must(t, err)
	defer filler.Close()
	for folder := range w.folders {
		refusal := regexp.MustCompile("failed " + folder + ": .*" + unix.ENOSPC.Error())
		if folder == "native" { // a system call can only give a number
			refusal = regexp.MustCompile("failed native: .*permission denied")
		}
		run.Until(folder+" is refused with the cause", func() bool {
			for block, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = filler.Write(block)
			}
			return refusal.MatchString(run.Output().Stdout)
		})
	}
	before := w.counts()
	// Those that decide and remember must also come back on a full disk.
	w.Signal("historyd", syscall.SIGKILL)
	w.Signal("policyd", syscall.SIGKILL)
	time.Sleep(*fault)
	w.wantHeld(before, slices.Collect(maps.Keys(w.folders)), "the disk was full")
	boxtest.Must(t, filler.Truncate(0))
	w.finish(run, anyFailure)
}
