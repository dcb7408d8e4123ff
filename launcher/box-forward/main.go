// Box-forward stands in for sh, bash, zsh, python3 and each MCP server in the
// agent's sandbox. It hands its arguments and descriptors to the mediator that
// its name selects, relays signals, and ends as the command does.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/services/call"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

// lastInherited is the highest descriptor that a POSIX shell can name.
const lastInherited = 9

func main() {
	name := strings.TrimPrefix(path.Base(os.Args[0]), "-")
	status, err := forward(service(name))
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	}
	// A parent tells a child that died of Ctrl-C from one that exited with 130.
	if sig := syscall.Signal(status - 128); sig == syscall.SIGINT && !signal.Ignored(sig) {
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig) // failing that, the status says the same
		time.Sleep(time.Second)
	}
	os.Exit(status)
}

// service spells out the sockets' names: package bus would triple the start-up time.
func service(name string) string {
	switch name {
	case "sh", "bash", "zsh":
		return "shell"
	case "python", "python3":
		return "python"
	}
	return "mcp"
}

func forward(service string) (int, error) {
	files, numbers := inherited()
	if script := openScript(service); script != nil {
		files, numbers = append(files, script), append(numbers, call.ScriptDescriptor)
	}
	dir, err := syscall.Getwd()
	if err != nil {
		return call.Failed, fmt.Errorf("the working directory cannot be read; run the command from another: %w", err)
	}
	conn, err := link.Dial(sandbox.SocketPath(service))
	if err != nil {
		return call.Failed, fmt.Errorf("the box cannot be reached; this program works only for a box's agent: %w", err)
	}
	mask := syscall.Umask(0)
	request := call.Request{Argv: os.Args, Env: os.Environ(), Dir: call.Word(dir), Umask: mask, Numbers: numbers}
	signals := make(chan os.Signal, 16)
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return call.Run(context.Background(), conn, &request, files, signals)
}

func inherited() (files []*os.File, numbers []int) {
	files, numbers = []*os.File{os.Stdin, os.Stdout, os.Stderr}, []int{0, 1, 2}
	for n := len(files); n <= lastInherited; n++ {
		// What the Go runtime has opened closes on exec.
		if flags, err := unix.FcntlInt(uintptr(n), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			files, numbers = append(files, os.NewFile(uintptr(n), "inherited")), append(numbers, n)
		}
	}
	return files, numbers
}

// openScript serves a script that only the agent can read, such as a hook among
// its own files. The forms are those of a #! line: `sh FILE` and `sh -e FILE`.
func openScript(service string) *os.File {
	args := os.Args[1:]
	if len(args) > 0 && strings.HasPrefix(args[0], "-") && !strings.ContainsAny(args[0], "csoO") {
		args = args[1:]
	}
	if service != "shell" || len(args) == 0 || strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+") {
		return nil
	}
	// Failing this, the shell opens it under the policy.
	file, _ := os.Open(args[0])
	return file
}
