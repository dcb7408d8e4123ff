package records_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"boxwood/integration/boxtest"
)

// TestTranscripts runs the operator's commands on the stored sample, as the box in ./state.
func TestTranscripts(t *testing.T) {
	t.Parallel()
	programs := filepath.Dir(boxtest.Bin(t, "box"))
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("HOME", env.WorkDir)
		env.Setenv("TZ", "UTC")
		if err := os.CopyFS(filepath.Join(env.WorkDir, "state"), os.DirFS("testdata/format-1")); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(env.WorkDir, "box.toml"), []byte("name = \"sample\"\nbox_dir = \"~/state\"\n"), 0o600)
	}})
}
