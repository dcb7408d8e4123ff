package ship_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

// shell prepares a line of a recipe, with box on the PATH.
func shell(b *boxtest.Box, line string) *exec.Cmd {
	command := exec.Command("sh", "-ec", line)
	command.Dir, command.Env = b.Workspace, append(b.Env, "PATH="+filepath.Dir(boxtest.Bin(b.T, "box"))+":/usr/bin:/bin")
	return command
}

// No service manager runs here, so the test does what the unit tells one to.
func TestTheUnitsCommandsAndStatuses(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	specifiers := strings.NewReplacer("%E", b.Home+"/.config", "%i", "nightly")
	unit := specifiers.Replace(b.Read(filepath.Join(boxtest.Root, "packaging", "boxwood@.service")))
	setting := func(key string) string {
		return regexp.MustCompile(`(?m)^` + key + `=-?(.*)$`).FindStringSubmatch(unit)[1]
	}
	dir := filepath.Dir(setting("EnvironmentFile"))
	b.Config = dir + "/box.toml"
	b.Write(dir+"/policy.dw", boxtest.PermitAll)
	b.Write(dir+"/env", "KEY=the-secret\n")
	b.Configure(fmt.Sprintf(`command = ["sh", "-c", "cat %[1]s/env; echo PATH=. >> %[1]s/env; echo working; sleep 600"]`, dir))

	for key, end := range map[string]func(*boxtest.Process){
		"SuccessExitStatus":        func(run *boxtest.Process) { boxtest.Must(t, run.Process.Signal(syscall.SIGTERM)) },
		"RestartPreventExitStatus": func(*boxtest.Process) { b.CLI("stop").Want(0) },
	} {
		run := boxtest.Start(t, shell(b, "cd; exec "+setting("ExecStart")))
		run.Await("working\n")
		boxtest.Start(t, shell(b, setting("ExecReload"))).Wait().Want(0, "Reloaded")
		end(run)
		result := run.Wait()
		if !slices.Contains(strings.Fields(setting(key)), fmt.Sprint(result.Status)) {
			t.Errorf("%s does not have %v", key, result)
		}
		if strings.Contains(result.Stdout, "the-secret") || b.Read(dir+"/env") != "KEY=the-secret\n" {
			t.Errorf("the agent reached the unit's secrets: %v", result)
		}
	}
	b.CLI("verify").Want(0)
}

func TestTheCIRecipe(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	b.Write("agent.sh", `echo "$2" > asked; cat .env`)
	b.Write(".env", "KEY=the-secret")
	// Someone else wrote the checkout's .box, so the runner has not accepted it.
	boxtest.Start(t, shell(b, "mkdir ../author; HOME=$HOME/author box init -- sh agent.sh")).Wait().Want(0)
	boxtest.Start(t, shell(b, "box run")).Wait().Want(1, "box accept")

	page := pages(t)[filepath.Join(boxtest.Root, "docs", "install.md")]
	steps := regexp.MustCompile(`(?m)^[- ] run: (box .*)$`).FindAllStringSubmatch(page, -1)
	if len(steps) != 3 {
		t.Fatalf("the recipe's steps are %q", steps)
	}
	for i, status := range []int{0, 1, 0} { // the agent's failure is the step's, and the report comes all the same
		boxtest.Start(t, shell(b, strings.ReplaceAll(steps[i][1], "${{ github.run_id }}", "4711"))).Wait().Want(status)
	}
	if report := b.Read("box-report.html"); b.Read("asked") != "Fix the failing test\n" ||
		!strings.Contains(report, "job=4711") || !strings.Contains(report, "no_env") || !strings.Contains(report, "The records verify") {
		t.Errorf("the agent was asked %q, and the report is %s", b.Read("asked"), report)
	}
}
