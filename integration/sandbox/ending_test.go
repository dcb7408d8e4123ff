package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

func init() {
	// family leaves a grandchild that ignores signals, and waits, as stubbornly or not.
	roles["family"] = func(args []string) {
		if args[0] != "mild" {
			signal.Ignore(syscall.SIGTERM, syscall.SIGHUP)
		}
		if args[0] == "grandchild" {
			fmt.Println("grandchild runs")
		} else {
			child := exec.Command(self, "family", "grandchild")
			child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
			_ = child.Start()
		}
		time.Sleep(time.Hour)
	}
	roles["graceful"] = func([]string) {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM)
		fmt.Println("waiting")
		<-signals
		_ = exec.Command("bash", "-c", "echo saved > last-words").Run()
		os.Exit(7)
	}
}

// startHolding starts a box whose every process holds one pipe, which ends when they all have.
func startHolding(t *testing.T, b *boxtest.Box, args ...string) (*exec.Cmd, *os.File) {
	t.Helper()
	output, input, err := os.Pipe()
	boxtest.Must(t, err)
	command := b.Command("box-launch", append([]string{b.Config, "--"}, args...)...)
	command.Stdout, command.Stderr = input, input
	boxtest.Must(t, errors.Join(command.Start(), input.Close(), output.SetDeadline(time.Now().Add(boxtest.Deadline))))
	t.Cleanup(func() { _ = command.Process.Kill(); output.Close() })
	for seen, buffer := "", make([]byte, 4096); !strings.Contains(seen, "grandchild runs"); {
		n, err := output.Read(buffer)
		if seen += string(buffer[:n]); err != nil {
			t.Fatalf("%v after %q", err, seen)
		}
	}
	return command, output
}

func TestNoProcessOutlivesTheLauncher(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		signal syscall.Signal
		agent  string
		status int
	}{
		{syscall.SIGTERM, "mild", 143}, {syscall.SIGHUP, "mild", 129}, {syscall.SIGINT, "mild", 130},
		{syscall.SIGKILL, "mild", -1}, {syscall.SIGTERM, "stubborn", 137}, {syscall.SIGKILL, "tool", -1},
	} {
		t.Run(fmt.Sprint(test.signal, " ", test.agent), func(t *testing.T) {
			t.Parallel()
			b := boxtest.New(t, boxtest.PermitAll)
			args := []string{test.agent}
			if b.Configure(as("family")); test.agent == "tool" {
				b.Configure("command = [\"bash\"]\n[tool.family]\n" + as("family"))
				args = []string{"-c", self + " family stubborn"}
			}
			command, output := startHolding(t, b, args...)
			policyd := b.Pid("policyd")
			boxtest.Must(t, command.Process.Signal(test.signal))
			if _ = command.Wait(); command.ProcessState.ExitCode() != test.status {
				t.Errorf("want status %d, got %v", test.status, command.ProcessState)
			}
			boxtest.Must(t, second(io.ReadAll(output)))
			boxtest.Eventually(t, "policyd is gone", func() bool { return syscall.Kill(policyd, 0) != nil })
			if left, _ := os.ReadDir(b.Workspace); len(left) > 0 {
				t.Errorf("the run left %v", left)
			}
			b.Configure(as("nothing"))
			b.Run().Want(0)
		})
	}
}

func TestTermReachesTheAgentAndTheRecordsAreFlushed(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(as("graceful"))
	box := b.Start()
	box.Await("waiting")
	boxtest.Must(t, box.Process.Signal(syscall.SIGTERM))
	box.Wait().Want(7)
	if records := b.Records(); b.Read("last-words") != "saved\n" || !strings.Contains(records, "last-words") || !strings.Contains(records, "box_stopped") {
		t.Errorf("the end of the run is missing from %s", records)
	}
}

func TestNothingStartsWithoutEveryLayer(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(as("probe") + wholeProject)
	// Each case is a namespace of the test's own, whose settings are not the machine's.
	for setUp, want := range map[string]string{
		"echo 0 > /proc/sys/user/max_user_namespaces": "sysctl user.max_user_namespaces=",
		"mount -t tmpfs none /proc/sys/vm":            "systempaths=unconfined",
		"export BOXWOOD_LANDLOCK_ABI=2":               "Linux 6.2 or later",
	} {
		for _, args := range [][]string{{"run", "--", "write:ran"}, {"doctor"}} {
			command := b.Command("box", append([]string{"--config", b.Config}, args...)...)
			command.Args = append([]string{"unshare", "-Urm", "sh", "-c", setUp + ` && exec "$0" "$@"`}, command.Args...)
			command.Path = boxtest.Program(t, "unshare")
			boxtest.Start(t, command).Wait().Want(1, want)
		}
	}
	if b.Exists("ran") {
		t.Error("the agent ran")
	}
	b.Run("write:ran").Want(0)
	b.CLI("doctor").Want(0, "a trial box ran")
	if !b.Exists("ran") {
		t.Error("the agent did not run with every layer")
	}
}

func TestARefusedPolicyOrASecondRunStartsNothing(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "permit (")
	b.Configure(as("probe") + wholeProject)
	b.Run("write:ran").Want(1, "policy.dw:1")
	b.SetPolicy(boxtest.PermitAll)
	first := b.Session("")
	b.Configure(as("probe") + wholeProject)
	b.Run("write:ran").Want(1, "already running", "box stop")
	if first.Do("echo still here").Want(0, "still here"); b.Exists("ran") {
		t.Error("an agent ran")
	}
}

func TestADaemonThatCannotStartFailsItsCallers(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write(b.Home+"/Procfile", "shelld: /usr/bin/false")
	command := b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config, "--", "-c", "true")
	boxtest.Start(t, command).Wait().Want(125)
}
