package shell_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

const asSignaller = "signal-after-a-line"

// signalAfterALine runs a script in /bin/bash, signals it once it has written
// to descriptor 3, and prints how it ended.
func signalAfterALine(number, script string) {
	// A signal that this process inherited as ignored would stay so in bash.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	sig, _ := strconv.Atoi(number)
	ready, w, err := os.Pipe()
	command := exec.Command("/bin/bash", "-c", script)
	command.Stdout, command.Stderr, command.ExtraFiles = os.Stdout, os.Stdout, []*os.File{w}
	if err := errors.Join(err, command.Start(), w.Close()); err != nil {
		panic(err)
	}
	_, _ = ready.Read(make([]byte, 1))
	_ = command.Process.Signal(syscall.Signal(sig))
	_ = command.Wait()
	// Every part of the script holds the pipe, which therefore ends with the last of them.
	_, _ = io.Copy(io.Discard, ready)
	fmt.Println(command.ProcessState)
}

func TestASignalToTheCallerReachesTheCommand(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal syscall.Signal
		script string
		want   []string
	}{
		"interrupt":   {syscall.SIGINT, "trap 'echo cleaned' EXIT; echo >&3; sleep 600 | cat; touch after", []string{"cleaned", "signal: interrupt"}},
		"trapped":     {syscall.SIGTERM, "trap 'echo caught; exit 5' TERM; echo >&3; while :; do sleep 0.05; done", []string{"caught", "exit status 5"}},
		"busy":        {syscall.SIGTERM, "echo >&3; while ((1)); do x=1; done; touch after", []string{"exit status 143"}},
		"killed":      {syscall.SIGKILL, "trap '' TERM; (sleep 600; touch after) & echo >&3; cat /dev/zero > /dev/null; touch after", []string{"signal: killed"}},
		"killed tool": {syscall.SIGKILL, "perl -e 'open F, q(>&=3); syswrite F, 1; sleep 600'; touch after", []string{"signal: killed"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			boxtest.Program(t, "perl")
			b := boxtest.New(t, boxtest.PermitAll)
			b.Configure(fmt.Sprintf("command = [%q, %q]\n%s", boxtest.Self(t), asSignaller, toolTable("perl", `"perl"`)))
			if b.Run(strconv.Itoa(int(c.signal)), c.script).Want(0, c.want...); b.Exists("after") {
				t.Error("the script went on")
			}
		})
	}
}

func TestInputAndOutputStream(t *testing.T) {
	t.Parallel()
	p := boxtest.New(t, boxtest.PermitAll).Start("-c", `echo first; read -r line; echo "got $line"; sed 's/^/> /' | cat`)
	p.Await("first")
	p.Send("one")
	p.Await("got one")
	p.Send("two")
	p.Wait().Want(0, "> two")
}

func TestAnInterruptAtThePromptGivesStatus130(t *testing.T) {
	t.Parallel()
	boxtest.New(t, boxtest.PermitAll).Sh(`printf '%s\n' 'kill -INT $$; echo same line' 'echo "[$?]"' | bash -i`).Want(0, "[130]")
}
