package main

import (
	"context"
	"net"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/call"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

func TestTheConstantsAreThoseOfTheServices(t *testing.T) {
	for _, dir := range []string{"", "/elsewhere"} {
		t.Setenv(sandbox.SocketsVariable, dir)
		if got, want := socketPath("shell"), sandbox.SocketPath("shell"); got != want || failed != call.Failed || scriptDescriptor != call.ScriptDescriptor {
			t.Errorf("%s is not %s, or a number differs", got, want)
		}
	}
}

func TestACallArrivesWholeAndItsExitComesBack(t *testing.T) {
	path := boxtest.TempDir(t) + "/s"
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	boxtest.Must(t, err)
	defer listener.Close()
	want := call.Request{
		Argv: []string{"bash", "", "é\xff\"", strings.Repeat("x", 1<<20)}, Env: []string{"A=b\n"}, Dir: "/a b", Umask: 0o27, Numbers: []int{1, 255},
	}
	for _, exit := range []call.Exit{{}, {Status: 143, Signal: 15}, {Status: 126, Error: "\"é<\\>\u2028\n\x01}" + strings.Repeat("y", 2000)}} {
		go func() {
			accepted, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			call.Serve(&link.Conn{UnixConn: accepted}, func(_ context.Context, c *call.Call) call.Exit {
				if sig := <-c.Signals; !reflect.DeepEqual(c.Request, want) || len(c.Files) != 2 || sig != syscall.SIGTERM {
					t.Errorf("got %.300v, with %d files and %v", c.Request, len(c.Files), sig)
				}
				return exit
			})
		}()
		c, err := dial(path)
		boxtest.Must(t, err)
		signals := make(chan os.Signal, 1)
		signals <- syscall.SIGTERM
		status, problem := c.run(request{want.Argv, want.Env, string(want.Dir), want.Umask, []descriptor{{1, 1}, {255, 2}}}, signals)
		if status != exit.Status || problem != exit.Error {
			t.Errorf("got %d and %q, want %v", status, problem, exit)
		}
		close(signals)
	}
}
