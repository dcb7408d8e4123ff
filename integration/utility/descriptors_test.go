package utility_test

import (
	"fmt"
	"testing"

	"boxwood/integration/boxtest"
)

func TestSearchesShareALowLimitOnOpenFiles(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	for i := range 400 {
		b.Write(fmt.Sprint("tree/", i), "x\n")
	}
	const script = `for i in 1 2 3; do grep -r x tree | wc -l & done; rg x tree | wc -l; wait`
	run := b.Command("box-launch", b.Config, "--", "-c", script)
	run.Path, run.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -n 256 && exec "$@"`, "sh", run.Path}, run.Args[1:]...)
	boxtest.Start(t, run).Wait().Want(0, "400\n400\n400\n400\n")
}
