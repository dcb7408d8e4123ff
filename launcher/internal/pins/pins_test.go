package pins

import (
	"strings"
	"testing"
)

func TestAServerCannotFillTheDisk(t *testing.T) {
	store := In(t.TempDir())
	if _, _, err := store.See("far", Tools{"first": strings.Repeat("x", maxBytes-100)}); err != nil {
		t.Fatal(err)
	}
	if _, _, err := store.See("far", Tools{"second": strings.Repeat("x", 100)}); err == nil || !strings.Contains(err.Error(), "32 MiB") {
		t.Errorf("past the limit: %v", err)
	}
	if record, err := store.Read("far"); len(record.Accepted) != 1 {
		t.Errorf("%d tools are kept, %v", len(record.Accepted), err)
	}
}
