package sandbox_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/integration/boxtest"
)

func daemonStatus(b *boxtest.Box, name string) bus.DaemonStatus {
	var status bus.Status
	boxtest.Must(b.T, json.Unmarshal([]byte(b.CLI("status", "--json").Want(0).Stdout), &status))
	for _, d := range status.Daemons {
		if d.Name == name {
			return d
		}
	}
	return bus.DaemonStatus{}
}

func TestStatusListAndStop(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.CLI("status").Want(1, "not running", "box run")
	b.CLI("ls").Want(0, "No box is running")
	s := b.Session("")
	if shelld := daemonStatus(b, "shelld"); shelld.State != bus.DaemonIdle || shelld.Pid != 0 {
		t.Errorf("before its first use, shelld is %+v", shelld)
	}
	s.Begin("echo looping; while :; do echo x >> log; done")
	s.Await("looping")
	b.CLI("status").Want(0, "test is running in "+b.Workspace, "RESTARTS", "policyd   running")
	b.CLI("ls").Want(0, "test", fmt.Sprint(s.Cmd.Process.Pid), b.Config)
	boxtest.Eventually(t, "the loop writes", func() bool { return b.Exists("log") })
	shelld := b.Pid("shelld")
	b.CLI("pause").Want(0)
	b.CLI("status").Want(0, "test is paused")
	b.CLI("resume").Want(0)

	b.CLI("stop").Want(0, "test is stopped")
	written := b.Read("log")
	if syscall.Kill(shelld, 0) == nil {
		t.Error("shelld outlived box stop")
	}
	if s.Wait().Want(137, "stopped by"); b.Read("log") != written {
		t.Error("the box wrote after box stop")
	}
	b.CLI("ls", "--json").Want(0, "[]")
	b.CLI("stop").Want(1, "not running")
	b.CLI("verify").Want(0)
}

func TestStopEndsABoxThatIsStuck(t *testing.T) {
	t.Parallel()
	for _, stuck := range []string{"shelld", "policyd", "historyd", "launcher"} {
		t.Run(stuck, func(t *testing.T) {
			t.Parallel()
			b := boxtest.New(t, boxtest.PermitAll)
			s := b.Session("")
			s.Do("true").Want(0)
			shelld := b.Signal("shelld", syscall.SIGSTOP)
			if stuck == "launcher" {
				boxtest.Must(t, s.Cmd.Process.Signal(syscall.SIGSTOP))
			} else {
				b.Signal(stuck, syscall.SIGSTOP)
			}
			b.CLI("stop").Want(0)
			if end := s.Wait(); strings.HasSuffix(stuck, "yd") && !strings.Contains(end.Stderr, "not on record: policyd or historyd does not answer") {
				t.Errorf("the launcher did not give up on %s: %v", stuck, end)
			}
			boxtest.Eventually(t, "shelld is gone", func() bool { return syscall.Kill(shelld, 0) != nil })
		})
	}
}

func TestRestartsThatOverlapAllReturn(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session("")
	s.Do("true").Want(0)
	operator, err := net.Dial("unix", b.Dir+"/run/operator.sock")
	boxtest.Must(t, err)
	conn, err := bus.Connect(operator, bus.Operator)
	boxtest.Must(t, err)
	defer conn.Close()
	for round := range 20 {
		var returned atomic.Int64
		for _, delay := range []int{0, round} {
			time.AfterFunc(time.Duration(delay)*250*time.Microsecond, func() {
				// One may end the other's new process, and so fail it.
				_ = conn.Call(context.Background(), bus.VerbRestart, bus.Restart{Daemon: "shelld"}, nil)
				returned.Add(1)
			})
		}
		boxtest.Eventually(t, "both restarts return", func() bool { return returned.Load() == 2 })
	}
	s.Do("true").Want(0)
}

func TestRestartSwapsInTheNewProgram(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	program := b.Home + "/shelld"
	install := func(target string) {
		_ = os.Remove(program)
		boxtest.Must(t, os.Symlink(target, program))
	}
	install(boxtest.Bin(t, "shelld"))
	b.Write(b.Home+"/Procfile", "shelld: ./shelld")
	b.Configure(fmt.Sprintf("command = [%q, \"-e\", %q]", boxtest.Program(t, "perl"), `$| = 1; print "ready\n"; system("bash", "-c", $_) while <STDIN>`))
	box := boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config))
	box.Send("echo first")
	box.Await("first")
	before := daemonStatus(b, "shelld")
	b.CLI("restart", "shelld").Want(0, "shelld is running as pid")
	if after := daemonStatus(b, "shelld"); after.Pid == before.Pid || after.Restarts != 1 {
		t.Errorf("%+v became %+v", before, after)
	}
	install("/usr/bin/false")
	b.CLI("restart", "shelld").Want(1, "shelld ended with status 1")
	install(boxtest.Bin(t, "shelld"))
	for _, name := range []string{"shelld", "policyd", "historyd", "egressd"} {
		b.CLI("restart", name).Want(0)
	}
	b.CLI("restart", "sheld").Want(1, "no daemon")
	box.Send("echo second")
	box.Await("second")
	box.Wait().Want(0)
	b.CLI("verify").Want(0)
}

func TestLabelsAndObserve(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	b.Sh("echo seen").Want(126)
	b.CLI("run", "--observe", "--label", `ticket=a,b "c"=d`, "--", "-c", "echo seen").Want(0, "seen\n", "observing")
	b.CLI("run", "--label", "ticket").Want(2, "KEY=VALUE")
	for _, entry := range b.Entries() {
		if entry.Control != nil && entry.Control.Run != nil && entry.Control.Run.Labels["ticket"] == `a,b "c"=d` {
			return
		}
	}
	t.Error("the label is not on record")
}

func TestTheNatsCLIReadsTheBus(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("keep") forbid (principal, action == Box::Action::"fs:delete", resource);`)
	b.Env = append(b.Env, "PATH="+filepath.Dir(boxtest.Tool(t, "nats"))+":"+os.Getenv("PATH"))
	b.Write("kept", "")
	s := b.Session("")
	tap := boxtest.Start(t, b.Command("box", "--config", b.Config, "tap"))
	boxtest.Eventually(t, "the tap sees a request and its verdict", func() bool {
		s.Do("rm kept").Want(1)
		seen := tap.Output().Stdout
		return strings.Contains(seen, `"action":"fs:delete"`) && strings.Contains(seen, `"keep"`) || tap.Ended()
	})
	tap.Output().Want(-1, "box.ask.shelld", "~/project/kept")
	b.CLI("tap", "--", "pub", "box.stop.operator", `{"by":"tap"}`)
	s.Do("echo still running").Want(0, "still running")
	s.Wait().Want(0)
	tap.Wait().Want(0)
}

func TestATapCannotPublishStealOrStall(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	// The client only shows where it was sent, so that the test can connect there itself.
	b.Write(b.Home+"/path/keep", "")
	boxtest.WriteProgram(t, b.Home+"/path/nats", []byte("#!/bin/sh\necho \"$NATS_URL\"; read end\n"))
	b.Env = append(b.Env, "PATH="+b.Home+"/path:"+os.Getenv("PATH"))
	s := b.Session("")
	tap := boxtest.Start(t, b.Command("box", "--config", b.Config, "tap"))
	tap.Await("\n")
	address, err := url.Parse(strings.TrimSpace(tap.Output().Stdout))
	boxtest.Must(t, err)
	if _, err := nats.Connect("nats://wrong@" + address.Host); err == nil {
		t.Error("the tap admitted a wrong token")
	}

	frozen, err := net.Dial("tcp", address.Host)
	boxtest.Must(t, err)
	defer frozen.Close()
	fmt.Fprintf(frozen, "CONNECT {\"auth_token\":%q}\r\nSUB > 1\r\nSUB box.ask.* thieves 2\r\nPUB box.stop.operator 2\r\n{}\r\nPING\r\n", address.User.Username())
	var said string
	for lines := bufio.NewScanner(frozen); !strings.Contains(said, "PONG") && lines.Scan(); {
		said += lines.Text()
	}
	if !strings.Contains(said, "Permissions Violation for Publish") {
		t.Errorf("the bus said %q", said)
	}
	// Far more than the sockets hold, which the tap never reads.
	s.Do(`big=$(printf %050000d 0); for ((i = 0; i < 200; i++)); do : $big; done; echo decided`).Want(0, "decided")
}

func init() {
	roles["server"] = func(args []string) {
		listener, _ := net.Listen("tcp", args[0])
		fmt.Println("serving")
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "dev server") }))
	}
}

func TestADeclaredPortReachesADevServer(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the box shares the host's loopback")
	}
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	holder, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(t, err)
	port := holder.Addr().(*net.TCPAddr).Port
	tables := fmt.Sprintf("[tool.server]\n%s[network]\ninbound = [\"%d:3000\"]", as("server"), port)
	b.Configure("command = [\"true\"]\n" + tables)
	b.Run().Want(1, "network.inbound", "address already in use")
	// A connection that lingers keeps the port from being handed to another test, and lets the box listen.
	lingering, err := net.Dial("tcp", holder.Addr().String())
	boxtest.Must(t, err)
	accepted, err := holder.Accept()
	boxtest.Must(t, errors.Join(err, holder.Close()))
	boxtest.Eventually(t, "no child of another test has a copy of the listener", func() bool {
		conn, err := net.Dial("tcp", holder.Addr().String())
		return err != nil || conn.Close() != nil
	})
	defer lingering.Close()
	defer accepted.Close()

	s := b.Session(tables)
	client := http.Client{Timeout: time.Minute}
	if _, err := client.Get(fmt.Sprint("http://127.0.0.1:", port)); err == nil {
		t.Error("something answered before the server had started")
	}
	s.Do(self + " server localhost:3000 > log & until [ -s log ]; do sleep 0.02; done").Want(0)
	s.Do("curl -s localhost:3000").Want(0, "dev server")
	reply, err := client.Get(fmt.Sprint("http://127.0.0.1:", port))
	boxtest.Must(t, err)
	defer reply.Body.Close()
	if body, _ := io.ReadAll(reply.Body); string(body) != "dev server" {
		t.Errorf("the host got %q", body)
	}
}
