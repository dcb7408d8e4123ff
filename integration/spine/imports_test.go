package spine_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestProgramsLinkOnlyWhatIsTheirs(t *testing.T) {
	t.Parallel()
	list := exec.Command(boxtest.Program(t, "go"), "list", "-f", `{{if eq .Name "main"}}{{.ImportPath}} {{join .Deps " "}}{{end}}`, "./...")
	list.Dir = boxtest.Root
	out, err := list.Output()
	boxtest.Must(t, err)
	linkedOnlyBy := map[string][]string{
		"github.com/nats-io/nats-server/v2/server": {"launcher/box-launch"},
		"boxwood/services/dogwood":                 {"policyd", "launcher/box"},
		"boxwood/integration":                      {},
	}
	for _, daemon := range []string{"policyd", "historyd", "shelld", "pyd", "egressd", "mcpd", "fsd", "fleetd"} {
		linkedOnlyBy["boxwood/"+daemon] = []string{daemon}
	}
	programs := 0
	for line := range strings.Lines(string(out)) {
		packages := strings.Fields(line)
		program := strings.TrimPrefix(packages[0], "boxwood/")
		if strings.HasPrefix(program, "integration/") {
			continue
		}
		programs++
		for _, linked := range packages[1:] {
			for room, allowed := range linkedOnlyBy {
				if strings.HasPrefix(linked+"/", room+"/") && !slices.Contains(allowed, program) {
					t.Errorf("%s links %s", program, linked)
				}
			}
		}
	}
	if programs < 10 {
		t.Errorf("only %d programs were listed", programs)
	}
}
