package files

import (
	"os"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

// The kernel learns the owner and mode of a mount's root from its first request, and drops a reply that a
// notice of a change has overtaken.
func TestATreeThatKeepsChangingCanBeEntered(t *testing.T) {
	b, self := nativeBox(t, boxtest.PermitAll, "")
	b.Write("f", "content")
	go func() {
		for t.Context().Err() == nil {
			_ = os.Chtimes(b.Workspace, time.Time{}, time.Now()) // the folder goes when the test ends
		}
	}()
	for range 8 {
		b.Sh("echo read f | "+self+" obey").Want(0, "<1>content</1>")
	}
}

func TestAWriteClearsSetIDBits(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, boxtest.PermitAll, "")
	b.Write("f", "program")
	boxtest.Must(t, os.Chmod(b.Path("f"), 0o755|os.ModeSetuid|os.ModeSetgid))
	b.Sh("echo write f | "+self+" obey").Want(0, "<1>ok</1>")
	if info, err := os.Stat(b.Path("f")); err != nil || info.Mode() != 0o755 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}
