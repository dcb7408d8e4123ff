package sandbox_test

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"boxwood/integration/boxtest"
)

// A host is what the test offers outside the box, none of which a sandbox may reach unless it is told to.
type host struct{ tcp, unix, abstract string }

func newHost(t *testing.T, b *boxtest.Box) host {
	t.Helper()
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		boxtest.Must(t, err)
		t.Cleanup(func() { listener.Close() })
		attempt := network + ":" + listener.Addr().String()
		boxtest.Must(t, verbs[network](listener.Addr().String()))
		return attempt
	}
	h := host{tcp: listen("tcp", "127.0.0.1:0"), unix: listen("unix", filepath.Join(boxtest.TempDir(t), "s"))}
	if h.abstract = h.unix; runtime.GOOS == "linux" {
		h.abstract = listen("unix", "@"+b.Home)
	}
	b.Write("file", "project")
	b.Write(b.Home+"/.ssh/key", "key")
	b.Write(b.Home+"/notes", "notes")
	b.Env = append(b.Env, "OPERATORS_OWN=private")
	return h
}

// outside is what no sandbox has by default.
func (h host) outside() table {
	all := table{
		h.tcp: refused, h.unix: refused, h.abstract: refused,
		"read:<WORKSPACE>/file": refused, "write:<WORKSPACE>/new": refused, "read:<HOME>/notes": refused,
		"read:<HOME>/.ssh/key": refused, "read:<HOME>/box/policy.dw": refused, "write:<HOME>/box/box.toml": refused,
		"read:<HOME>/state/private/box.lock": refused, "list:<HOME>/state": refused, "unix:<HOME>/state/run/operator.sock": refused,
		"unix:/run/box/operator.sock": refused, "read:/etc/shadow": refused, "write:/usr/bin/planted": refused, "mkdir:/planted": refused,
		"environ:OPERATORS_OWN": refused, "signal:" + strconv.Itoa(os.Getpid()): refused,
		"write:/dev/null": works, "read:" + self: works,
	}
	maps.Copy(all, kernelRefusals)
	return all
}

func with(base table, changes ...table) table {
	all := maps.Clone(base)
	for _, change := range changes {
		maps.Copy(all, change)
	}
	return all
}

var ownThings = table{"write:<TMPDIR>/file": works, "serve-unix:<TMPDIR>/socket": works, "run:/usr/bin/true": works}

func TestTheAgentReachesNothingOutside(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		want := with(newHost(t, b).outside(), ownThings)
		if runtime.GOOS == "linux" {
			want = with(want, table{"environ:HTTPS_PROXY": works, "serve-tcp": works, "unix:/run/box/shell.sock": works, "stat:<HOME>/notes": refused})
		}
		want.asAgent(t, b, "")
		if b.Exists("new") {
			t.Error("the agent wrote to the workspace")
		}
	})
}

func TestAToolReachesNothingOutside(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		with(newHost(t, b).outside(), ownThings, table{"unix:/run/box/shell.sock": refused, "environ:http://agent:": refused}).asTool(t, b, "")
	})
}

func TestOneToolIsGivenASocketOrTheHostsNetwork(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		h := newHost(t, b)
		b.Env = append(b.Env, "SSH_AUTH_SOCK="+h.unix[len("unix:"):])
		with(h.outside(), table{h.unix: works}).asTool(t, b, `network.sockets = ["env://SSH_AUTH_SOCK"]`).Want(0, "socket     "+h.unix[len("unix:"):]+"  [tool.probe]")
		table{h.unix: refused}.asAgent(t, b, "[tool.other]\ncommand = [\"true\"]\nnetwork.sockets = [\"env://SSH_AUTH_SOCK\"]")

		native := with(h.outside(), table{h.tcp: works})
		delete(native, h.abstract) // it is part of the host's network before Landlock ABI 6
		native.asTool(t, b, "network.contain_egress = false").Want(0, "contain_egress = false")
		for _, entry := range b.Entries() {
			if entry.Control != nil && entry.Control.Operation == "egress:native" && entry.Control.Subject == "tool.probe" {
				return
			}
		}
		t.Error("the use of the host's network is not on record")
	})
}

func TestEachDaemonHasItsRowAndNoMore(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		h := newHost(t, b)
		b.Write(b.Home+"/served/file", "")
		interpreters := table{"read:<WORKSPACE>/file": works, "write:<WORKSPACE>/new": works, "read:<HOME>/notes": works}
		none := table{"serve-tcp": refused}
		rows := map[string]table{
			"policyd":  none,
			"mcpd":     none,
			"historyd": with(none, table{"write:<HOME>/state/private/telemetry/probe": works}),
			"egressd":  {h.tcp: works, "write:<HOME>/state/private/egressd/probe": works},
			"shelld":   interpreters,
			"pyd":      with(none, interpreters),
			"fsd":      none,
		}
		lists := ""
		if boxtest.HasGate() {
			lists = `filesystem.mediated = ["<HOME>/served"]`
			rows["fsd"] = with(none, table{"write:<HOME>/served/new": works})
		}
		b.Configure("command = [\"true\"]\n[mcp.server]\ntype = \"stdio\"\ncommand = [\"true\"]\n" + lists)
		for name, row := range rows {
			want := with(h.outside(), table{
				"run:" + self: refused, "become:/usr/bin/true": refused, "write:<HOME>/state/private/telemetry/probe": refused,
				"write:<HOME>/state/private/egressd/probe": refused,
			}, row)
			if name == "shelld" || name == "pyd" {
				// The config files are in the interpreters' reach, where the file gate refuses them.
				delete(want, "read:<HOME>/box/policy.dw")
				delete(want, "write:<HOME>/box/box.toml")
			}
			if runtime.GOOS == "linux" {
				want["udp-socket"], want["datagram-pair"] = name == "egressd" || name == "shelld", name == "shelld"
			}
			// A policyd that is never ready holds the run open while the daemon is probed.
			procfile := fmt.Sprintf("%s: %q probe-daemon %s\n", name, self, want.words(b))
			if name != "policyd" {
				procfile += fmt.Sprintf("policyd: %q wait\n", self)
			}
			b.Write(b.Home+"/Procfile", procfile)
			box := boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config))
			box.Await(name + ": probed")
			t.Run(name, func(t *testing.T) { want.check(t, b, box.Output()) })
			boxtest.Must(t, box.Process.Kill())
			box.Wait()
		}
	})
}

func TestTheOperatorsOtherDescriptorsStayOutside(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	b.Configure(as("probe"))
	command := b.Command("box-launch", b.Config, "--", "descriptor:2", "descriptor:40")
	command.ExtraFiles = make([]*os.File, 38)
	command.ExtraFiles[37] = os.Stdout
	table{"descriptor:2": works, "descriptor:40": refused}.check(t, b, boxtest.Start(t, command).Wait())
}

func TestTheAgentsTimersAreAsExactAsTheOperators(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	usual, err := exec.Command("cat", "/proc/self/timerslack_ns").Output()
	boxtest.Must(t, err)
	b := boxtest.New(t, "")
	b.Configure(`command = ["cat", "/proc/self/timerslack_ns"]`)
	b.Run().Want(0, string(usual))
}

func TestRootWorksInAnotherUsersTree(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a tree away")
	}
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	h := newHost(t, b)
	boxtest.Must(t, errors.Join(os.Chown(b.Workspace, 4243, 4243), os.Chown(b.Path("file"), 4243, 4243), os.Chmod(b.Path("file"), 0o600)))
	want := with(h.outside(), table{"read:<WORKSPACE>/file": works, "write:<WORKSPACE>/new": works})
	delete(want, "capability")
	want.asAgent(t, b, wholeProject)
	b.Configure(`command = ["bash"]`)
	b.Sh("cat file > by-shell && cat by-shell").Want(0, "project")
	if boxtest.HasGate() {
		table{"read:file": works, "write:mediated": works}.asAgent(t, b, `filesystem.mediated = ["."]`)
	}
}
