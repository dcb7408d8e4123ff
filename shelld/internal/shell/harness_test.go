package shell_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/integration/shellcase"
	"boxwood/services/call"
	"boxwood/services/filegate/gatetest"
	"boxwood/services/link"
	"boxwood/shelld/internal/server"
)

// alone is a box with no other daemon.
type alone struct{}

func (alone) Dial(bus.Service) (*link.Conn, error) { return nil, errors.New("no other daemon runs") }

func (alone) FileDenials(string, time.Time) []string { return nil }

// newServer returns shelld's server in this process, with a function for a policy.
func newServer(t testing.TB, policy *gatetest.Policy, reach string) *server.Server {
	s := server.New(&bus.ShelldSetup{Files: bus.FileSettings{Home: "/nonexistent", Reach: []string{reach}}}, policy, alone{})
	t.Cleanup(s.Close)
	return s
}

func run(t testing.TB, s *server.Server, script, dir string, env []string) shellcase.Result {
	return runFor(t, boxtest.Deadline, s, []string{"bash", "-c", script}, dir, env)
}

// runFor leaves a script that has not ended in time, as a killed caller does.
func runFor(t testing.TB, patience time.Duration, s *server.Server, argv []string, dir string, env []string) shellcase.Result {
	conn, far, err := link.Pair()
	boxtest.Must(t, err)
	served, err := link.FromFile(far)
	boxtest.Must(t, err)
	go s.Serve(served)

	var result shellcase.Result
	var reading sync.WaitGroup
	null, err := os.Open(os.DevNull)
	boxtest.Must(t, err)
	files := []*os.File{null}
	for _, into := range []*[]byte{&result.Stdout, &result.Stderr} {
		r, w, err := os.Pipe()
		boxtest.Must(t, err)
		files = append(files, w)
		reading.Go(func() {
			defer r.Close()
			*into, _ = io.ReadAll(r)
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	request := call.Request{Argv: argv, Env: env, Dir: call.Word(dir)}
	status, err := call.Run(ctx, conn, &request, files, nil)
	link.CloseAll(files)
	if patience < boxtest.Deadline {
		s.Close()
	}
	reading.Wait()
	if result.Status = status; err != nil {
		result.Stderr = append(result.Stderr, err.Error()...)
	}
	return result
}

// The process's own umask is cleared, as shelld's is.
var _ = syscall.Umask(0)

func TestCases(t *testing.T) {
	if flag.Lookup("test.run").Value.String() == "" {
		t.Skip("integration/shell runs these through a box; name them with -run to try them without one")
	}
	root := boxtest.TempDir(t)
	shellcase.Each(t, func(t *testing.T, c shellcase.Case) {
		shellcase.Compare(t, c, root, func(script, dir string, env []string) shellcase.Result {
			return run(t, newServer(t, &gatetest.Policy{}, "/"), script, dir, env)
		})
	})
}
