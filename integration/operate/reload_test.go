package operate_test

import (
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

const twoFolders = boxtest.PermitAll + `@id("two") forbid (principal, action == Box::Action::"fs:write", resource)
when { rate_limit(2, 1h, Box::Action::"fs:write"::response{ input.operation: Box::FsWriteOperation::"create_dir" }) };`

func TestReload(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.CLI("reload").Want(1, "not running")
	s := b.Session("")
	s.Do("mkdir a").Want(0)

	b.SetPolicy(twoFolders)
	b.CLI("reload").Want(0, "Reloaded")
	s.Do("mkdir b; mkdir c").Want(1, "[policy: two]")

	b.SetPolicy(boxtest.PermitAll + "forbid (")
	b.CLI("reload").Want(1, "policy.dw:2:", "The old policy stays in force.")
	s.Do("mkdir c").Want(1, "[policy: two]")

	// A policyd that restarts has the rules in force, and not the file's.
	b.SetPolicy(boxtest.PermitAll)
	b.Signal("policyd", syscall.SIGKILL)
	s.Do("mkdir c").Want(1, "[policy: two]")
	if !b.Exists("b") || b.Exists("c") {
		t.Fatal("the reloaded rule did not count the earlier folder")
	}
	b.CLI("reload").Want(0)
	s.Do("mkdir c").Want(0)
	b.CLI("log").Want(0, "policy_refused", "policy_installed")
}

func TestPause(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session("")
	b.CLI("pause").Want(0, "Paused")
	wait := s.Begin("mkdir made")
	s.Await("<1>")
	b.Signal("policyd", syscall.SIGKILL)
	b.CLI("pending").Want(0) // answered by the next policyd
	if b.Exists("made") {
		t.Fatal("a paused box gave a permit")
	}
	b.CLI("resume").Want(0, "Resumed")
	wait().Want(0)
	paused := false
	for _, entry := range b.Entries() {
		if entry.Control != nil {
			paused = entry.Control.Operation == "box_paused"
		} else if paused && entry.Verdict != nil {
			t.Fatalf("decided during the pause: %+v", entry.Act)
		}
	}
}
