package operate_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"boxwood/bus"
	"boxwood/integration/boxtest"
)

func TestAReloadThatCannotBeRecordedChangesNothing(t *testing.T) {
	t.Parallel()
	const noFolders = boxtest.PermitAll + `@id("none") forbid (principal, action == Box::Action::"fs:write", resource);`
	b := boxtest.New(t, noFolders)
	s := b.Session("")
	limit := func(bytes uint64) {
		boxtest.Must(t, unix.Prlimit(b.Pid("historyd"), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	// One policy keeps the rules' state, and the other needs it rebuilt.
	for _, policy := range []string{boxtest.PermitAll, twoFolders} {
		b.SetPolicy(policy)
		limit(1024)
		b.CLI("reload").Want(1, "cannot record", "The old policy stays in force.")
		limit(unix.RLIM_INFINITY)
		boxtest.Eventually(t, "the box recovers", func() bool { return s.Do("true").Status == 0 })
		s.Do("mkdir made").Want(1, "[policy: none]")
	}
	for _, entry := range b.Entries() {
		if c := entry.Control; c != nil && c.Operation == bus.PolicyInstalled && c.Policy.Sources[0].Text != noFolders {
			t.Errorf("record %d installs a policy that was refused", entry.Seq)
		}
	}
	b.CLI("reload").Want(0)
	s.Do("mkdir made").Want(0)
}
