package policy

import (
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

func TestAnUnreadableSnapshotIsPassedOver(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("one") forbid (principal, action == Box::Action::"fs:write", resource)
		when { rate_limit(1, 1h, Box::Action::"fs:write"::response{}) };`)
	b.Sh("mkdir first; for i in {1..100}; do true; done").Want(0)
	snapshots := history.In(b.Dir).Snapshots()
	if len(snapshots) != 1 {
		t.Fatalf("the run left %d snapshots", len(snapshots))
	}
	w := historytest.Open(t, history.In(b.Dir), history.Options{})
	boxtest.Must(t, w.SaveSnapshot(snapshots[0].Key, snapshots[0].Seq, []byte("{}\ndamaged\n")))
	w.Finish()
	b.Sh("mkdir second").Want(1, "[policy: one]")
}
