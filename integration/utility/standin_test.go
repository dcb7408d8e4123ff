package utility_test

import (
	"os"
	"testing"

	"boxwood/integration/boxtest"
)

func TestAStandInGivesWayToAProgramThatMayRun(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/usr/bin/fmt"); err != nil {
		t.Skip("this machine has no fmt")
	}
	// Only the real one has -p.
	const script = `echo '#a  b' | fmt -p '#' -w 3`
	b := boxtest.New(t, boxtest.PermitAll)
	b.Sh(script).Want(1, "invalid option")
	b.Configure("command = [\"bash\"]\nfilesystem.exec = [\"/usr/bin\"]\n")
	b.Sh(script).Want(0, "#a\n#b\n")
}
