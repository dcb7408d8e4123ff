// Box-forward stands in for sh, bash, zsh, python3 and each MCP server in the
// agent's sandbox. It hands its arguments and descriptors to the mediator that
// its name selects, relays signals, and ends as the command does.
//
// It starts once for every command, so it links almost nothing: net,
// encoding/json and fmt would each add a tenth to the time of `bash -c true`.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0
package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// lastInherited is the highest descriptor that a POSIX shell can name.
const lastInherited = 9

func main() {
	name := strings.TrimPrefix(os.Args[0][strings.LastIndexByte(os.Args[0], '/')+1:], "-")
	status, problem := forward(service(name))
	if problem != "" {
		_, _ = os.Stderr.WriteString(name + ": " + problem + "\n") // there is nowhere else to say it
	}
	// A parent tells a child that died of Ctrl-C from one that exited with 130.
	if sig := syscall.Signal(status - 128); sig == syscall.SIGINT && !signal.Ignored(sig) {
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig) // failing that, the status says the same
		time.Sleep(time.Second)
	}
	syscall.Exit(status)
}

func service(name string) string {
	switch name {
	case "sh", "bash", "zsh":
		return "shell"
	case "python", "python3":
		return "python"
	}
	return "mcp"
}

func forward(service string) (status int, problem string) {
	r := request{argv: os.Args, env: os.Environ(), umask: syscall.Umask(0), descriptors: inherited()}
	if script, ok := openScript(service); ok {
		r.descriptors = append(r.descriptors, descriptor{scriptDescriptor, script})
	}
	var err error
	if r.dir, err = syscall.Getwd(); err != nil {
		return failed, "the working directory cannot be read; run the command from another: " + err.Error()
	}
	c, err := dial(socketPath(service))
	if err != nil {
		return failed, "the box cannot be reached; this program works only for a box's agent: " + err.Error()
	}
	signals := make(chan os.Signal, 16)
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return c.run(r, signals)
}

func inherited() (list []descriptor) {
	for n := range lastInherited + 1 {
		// What the Go runtime has opened closes on exec.
		if flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(n), syscall.F_GETFD, 0); errno == 0 && flags&syscall.FD_CLOEXEC == 0 {
			list = append(list, descriptor{n, n})
		}
	}
	return list
}

// openScript serves a script that only the agent can read, such as a hook among
// its own files. The forms are those of a #! line: `sh FILE` and `sh -e FILE`.
// If it cannot be opened here, the shell opens it under the policy.
func openScript(service string) (fd int, ok bool) {
	args := os.Args[1:]
	if len(args) > 0 && strings.HasPrefix(args[0], "-") && !strings.ContainsAny(args[0], "csoO") {
		args = args[1:]
	}
	if service != "shell" || len(args) == 0 || strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+") {
		return 0, false
	}
	fd, err := syscall.Open(args[0], syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	return fd, err == nil
}
