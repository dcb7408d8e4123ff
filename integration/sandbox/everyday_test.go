package sandbox_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// onHost runs a command outside the box, in the workspace.
func onHost(b *boxtest.Box, program string, args ...string) string {
	b.T.Helper()
	command := exec.Command(boxtest.Program(b.T, program), args...)
	command.Dir, command.Env = b.Workspace, b.Env
	return boxtest.Start(b.T, command).Wait().Want(0).Stdout
}

func newRepository(t *testing.T) *boxtest.Box {
	t.Helper()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write(b.Home+"/.gitconfig", "[user]\nname = Tester\nemail = tester@example.test\n")
	b.Write("file", "text")
	b.Write("secret/file", "text")
	onHost(b, "git", "init", "-q")
	onHost(b, "git", "add", ".")
	onHost(b, "git", "commit", "-qm", "first")
	return b
}

const gitTool = "[tool.git]\ncommand = [\"git\"]\nfilesystem.read_file = [\"~/.gitconfig\"]\n"

func TestABoxLeavesNoLitter(t *testing.T) {
	t.Parallel()
	b := newRepository(t)
	denied := `filesystem.deny = ["./secret"]`
	if boxtest.HasGate() {
		denied = `filesystem.deny = ["./secret", "./absent"]`
	}
	s := b.Session(wholeProject + denied + "\n" + gitTool + wholeProject + denied)
	if inside := s.Do("git status --porcelain 2> /dev/null").Want(0).Stdout; inside != "" {
		t.Errorf("git in the box sees %q", inside)
	}
	during := onHost(b, "git", "status", "--porcelain")
	boxtest.Must(t, s.Cmd.Process.Kill())
	s.Wait()
	if after := onHost(b, "git", "status", "--porcelain"); during+after != "" {
		t.Errorf("git sees %q during the run and %q after it", during, after)
	}
}

func TestACommitInALinkedWorktree(t *testing.T) {
	t.Parallel()
	b := newRepository(t)
	common := b.Path(".git")
	onHost(b, "git", "worktree", "add", "-q", "../linked")
	b.Workspace = b.Home + "/linked"
	const commit = "echo more >> file && git commit -qam second"
	b.Configure("command = [\"bash\"]\n" + gitTool + wholeProject)
	b.Sh(commit).Want(128, "linked worktree", fmt.Sprintf("add %q", common))
	b.Configure("command = [\"bash\"]\n" + gitTool + fmt.Sprintf("filesystem.read = [\".\", %q]\nfilesystem.write = [\".\", %[1]q]", common))
	b.Sh(commit).Want(0)
	if log := onHost(b, "git", "log", "--format=%s"); log != "second\nfirst\n" {
		t.Errorf("the log is %q", log)
	}
}

func TestNodeHasItsJITAndWebAssembly(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	b.Configure(fmt.Sprintf("command = [%q]", boxtest.Program(t, "node")))
	b.Run("--allow-natives-syntax", "-p", `
		const f = n => n + 1; %PrepareFunctionForOptimization(f); f(1); %OptimizeFunctionOnNextCall(f); f(2)
		const answer = Buffer.from("0061736d010000000105016000017f03020100070501016100000a06010400412a0b", "hex");
		[%ActiveTierIsTurbofan(f), new WebAssembly.Instance(new WebAssembly.Module(answer)).exports.a(), os.userInfo().shell].join()`).
		Want(0, "true,42,/bin/")
}

func TestPythonLoadsAnExtensionAndRunsAProcessPool(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	python := boxtest.Program(t, "/usr/bin/python3")
	b.Write("lib/answer.c", "int answer(void) { return 42; }")
	onHost(b, "cc", "-shared", "-fPIC", "-o", "lib/answer.so", "lib/answer.c")
	b.Configure(fmt.Sprintf("command = [%q]\nfilesystem.read = [\"./lib\"]", python))
	b.Run("-c", `
import concurrent.futures, ctypes, multiprocessing
with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
    print(ctypes.CDLL("lib/answer.so").answer(), list(pool.map(abs, [-1, -2])))`).Want(0, "42 [1, 2]")
}

func TestStartUpReadsNoFolderOfTheWorkspace(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("many/file", "")
	b.Write("secret/file", "")
	b.Configure("command = [\"true\"]\n" + wholeProject + `filesystem.deny = ["./secret"]`)
	onHost(b, "strace", "-fy", "-o", b.Home+"/trace", "-e", "trace=%file,getdents64", boxtest.Bin(t, "box-launch"), b.Config)
	trace := b.Read(b.Home + "/trace")
	for line := range strings.Lines(trace) {
		if strings.Contains(line, "project/many") || strings.Contains(line, "getdents64") && strings.Contains(line, b.Workspace) {
			t.Errorf("the time to start would grow with the workspace: %s", line)
		}
	}
	if !strings.Contains(trace, "project/secret") {
		t.Error("the trace does not show the sandbox being built")
	}
}

func TestWhichVariablesReachAProcess(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Env = append(b.Env, "OPERATORS=1")
	b.Configure(`command = ["/usr/bin/env", "ARG=${OTEL_EXPORTER_OTLP_ENDPOINT}/v1/logs"]` + "\nenv.AGENTS = \"1\"")
	if out := b.Run().Want(0, "AGENTS=1", "ARG=http://127.0.0.1:", "PWD="+b.Workspace, "\nUSER=", "TMPDIR=/"); strings.Contains(out.Stdout, "OPERATORS") {
		t.Errorf("the agent inherited the operator's variable: %v", out)
	}
	b.Configure("command = [\"bash\"]\nenv.AGENTS = \"1\"\n[tool.env]\ncommand = [\"perl\"]\nenv.TABLES = \"own\"")
	out := b.Sh(`CI=1 TABLES=changed GIT_EDITOR=true GIT_SSH_COMMAND=x npm_config_script_shell=x LD_PRELOAD=x HOME=/x perl -e 'print "$_=$ENV{$_}\n" for keys %ENV'`).
		Want(0, "CI=1", "TABLES=own", "GIT_EDITOR=true", "HOME="+b.Home, "HTTPS_PROXY=http://tool.env:")
	for _, kept := range []string{"=x\n", "AGENTS", "http://agent:", "/run/box/bin"} {
		if strings.Contains(out.Stdout, kept) {
			t.Errorf("the tool was given %q: %v", kept, out)
		}
	}
}

func TestACommandNeverRunsInAnotherFolder(t *testing.T) {
	t.Parallel()
	b := newRepository(t)
	b.Write("file", "uncommitted")
	b.Write(b.Home+"/other/keep", "")
	s := b.Session(gitTool + wholeProject)
	s.Do("cd ../other && git reset --hard").Want(126, b.Home+"/other", "[tool.git]")
	s.Do("mkdir $TMPDIR/clone && cd $TMPDIR/clone && git init -q && git reset --hard && git rev-parse --show-toplevel").Want(0, "/clone\n")
	if b.Read("file") != "uncommitted" {
		t.Error("git ran in the project")
	}
}
