package process

import (
	"errors"
	"testing"
)

func TestACallHasAtMostSoManyProcesses(t *testing.T) {
	var table Table
	_, first := table.NewGroup(nil)
	var last *Process
	for n := 2; n <= MaxPerGroup; n++ {
		var err error
		if last, err = first.Fork(false); err != nil {
			t.Fatalf("process %d: %v", n, err)
		}
	}
	if _, err := first.Fork(false); !errors.Is(err, ErrTooMany) {
		t.Errorf("past the limit: %v", err)
	}
	last.Exit(0)
	if _, err := first.Fork(false); err != nil {
		t.Errorf("after one has ended: %v", err)
	}
}
