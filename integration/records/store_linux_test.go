package records_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

// A limit on the size of historyd's files fails its writes as a full disk does: midway, and then outright.
func TestAFullDiskDeniesUntilThereIsRoom(t *testing.T) {
	b := newBox(t)
	s := b.Session("")
	s.Do("touch before").Want(0)
	limit := func(bytes uint64) {
		boxtest.Must(t, unix.Prlimit(b.Pid("historyd"), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(uint64(len(b.Read(firstSegment(b))) + 50))
	for range 2 {
		if result := s.Do("touch while-full"); result.Status == 0 || b.Exists("while-full") {
			t.Fatalf("permitted with no record: %s", result)
		} else {
			result.Want(result.Status, "cannot record", "file too large")
		}
	}
	limit(unix.RLIM_INFINITY)
	boxtest.Eventually(t, "the box recovers", func() bool { return s.Do("touch afterwards").Status == 0 })
	s.Wait().Want(0)
	b.CLI("verify").Want(0)
	one(t, logs(t, b.Records()), "process.command_args", "[touch before]")
	one(t, logs(t, b.Records()), "process.command_args", "[touch afterwards]")
}
