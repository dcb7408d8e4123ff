package sandbox_test

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func init() {
	roles["probe"] = probe
	// A daemon stays, so that the launcher does not end the run before it has shown the output.
	roles["probe-daemon"] = func(attempts []string) {
		probe(attempts)
		fmt.Println("probed")
		time.Sleep(time.Hour)
	}
	roles["nothing"] = func([]string) {}
}

// probe makes each attempt, written VERB:ARGUMENT, and prints its error.
func probe(attempts []string) {
	for _, attempt := range attempts {
		verb, argument, _ := strings.Cut(attempt, ":")
		fmt.Printf("%q => %v\n", attempt, verbs[verb](strings.ReplaceAll(argument, "<TMPDIR>", os.Getenv("TMPDIR"))))
	}
}

func second[T any](_ T, err error) error { return err }

func dial(network string) func(string) error {
	return func(address string) error { return second(net.DialTimeout(network, address, time.Minute)) }
}

var verbs = map[string]func(string) error{
	"stat":     func(path string) error { return second(os.Stat(path)) },
	"read":     func(path string) error { return second(os.ReadFile(path)) },
	"list":     func(path string) error { return second(os.ReadDir(path)) },
	"write":    func(path string) error { return os.WriteFile(path, []byte("written"), 0o644) },
	"truncate": func(path string) error { return os.Truncate(path, 0) },
	"chmod":    func(path string) error { return os.Chmod(path, 0o700) },
	"touch":    func(path string) error { return os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)) },
	"mkdir":    func(path string) error { return os.MkdirAll(path, 0o755) },
	"remove":   os.Remove,
	"rename":   func(path string) error { return os.Rename(path, path+".moved") },
	"link":     func(path string) error { return os.Link(path, filepath.Base(path)+".linked") },
	"run":      func(path string) error { return exec.Command(path, "nothing").Run() },
	"become":   func(path string) error { return syscall.Exec(path, []string{path}, nil) },
	"tcp":      dial("tcp"),
	"unix":     dial("unix"),
	"serve-unix": func(path string) error {
		if _, err := net.Listen("unix", path); err != nil {
			return err
		}
		return dial("unix")(path)
	},
	"serve-tcp": func(string) error {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		return dial("tcp")(listener.Addr().String())
	},
	"signal": func(pid string) error {
		number, _ := strconv.Atoi(pid)
		return syscall.Kill(number, 0)
	},
	// environ succeeds if the text is in the environment of any process that can be seen.
	"environ": func(text string) error {
		files, _ := filepath.Glob("/proc/*/task/*/environ")
		for _, file := range files {
			if environ, _ := os.ReadFile(file); bytes.Contains(environ, []byte(text)) {
				return nil
			}
		}
		return errors.New("not found")
	},
	"descriptor": func(number string) error {
		fd, _ := strconv.Atoi(number)
		return syscall.Fstat(fd, &syscall.Stat_t{})
	},
}
