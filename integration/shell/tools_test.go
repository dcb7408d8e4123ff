package shell_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func toolTable(label, command string) string {
	return fmt.Sprintf("[tool.%s]\ncommand = [%s]\nfilesystem.read = [\"<WORKSPACE>\"]\nfilesystem.write = [\"<WORKSPACE>\"]\n", label, command)
}

func TestToolsTakePipesStatusesAndSignals(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "node")
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("server.js", `process.on("SIGTERM", () => { console.log("closing"); process.exit(7) })
		require("http").createServer((q, s) => s.end("served")).listen(0, "127.0.0.1", function () { console.log(this.address().port) })`)
	a := startAgent(b, toolTable("node", `"node"`))
	const upper = `node -p 'require("fs").readFileSync(0, "utf8").trim().toUpperCase()'`
	a.want(t, "echo a | "+upper+" | "+upper+" | sed s/A/B/; echo ${PIPESTATUS[*]}", 0, "B\n0 0 0 0")
	a.want(t, upper+" <<< here; x=$(node -p 6*7); node -e 'console.error(1)' 2> err; echo $x $(<err)", 0, "HERE\n42 1")
	a.want(t, `printf 'a\nb\n' | { read first; `+upper+`; }`, 0, "B\n")
	a.want(t, `node -p 'require("fs").readFileSync(process.argv[1], "utf8")' <(echo substituted)`, 0, "substituted")
	a.want(t, `mkdir d; cd d; umask 077; GREETING=hi node -p 'process.env.GREETING + process.cwd() + process.umask()'`, 0, "hi"+b.Path("d")+"63")
	a.want(t, "node -e 'process.exit(3)'", 3)
	a.want(t, `node -e 'process.kill(process.pid, "SIGKILL")'`, 137)
	a.want(t, `node -e 'for (;;) require("fs").writeSync(1, "y\n")' 2> /dev/null | head -1`, 0, "y\n")
	a.want(t, `timeout 0.3 node -e 'setInterval(() => {}, 1000)'`, 124)
	a.want(t, `printf '#!/usr/bin/env node\nconsole.log("script", process.argv[2])' > s.js; chmod +x s.js; ./s.js x`, 0, "script x")
	a.want(t, "node -p 1 3< .", 1, "Is a directory")
	a.want(t, "for i in {4..58}; do exec {fd}>&1; done; node -p 6*7; for i in {59..65}; do exec {fd}>&1; done; node -p 1", 125, "42\n", "64")

	// A server outlives the command that started it, and a later one stops it.
	a.want(t, "node server.js > log 2>&1 & until [ -s log ]; do sleep 0.05; done", 0)
	a.want(t, "curl -s http://localhost:$(<log)/ && ps aux", 0, "served", "node server.js")
	a.want(t, `exec 3<> /dev/tcp/localhost/$(<log); printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3`, 0, "served")
	a.want(t, `: < /dev/tcp/example.invalid/80`, 1, "only localhost")
	a.want(t, "pkill -f server.js && while pgrep node; do sleep 0.05; done; cat log", 0, "closing")
	a.want(t, `: < /dev/tcp/127.0.0.1/$(head -1 log)`, 1, "Connection refused")
	a.want(t, ": > log; node server.js > log & until [ -s log ]; do sleep 0.05; done; kill $!; wait $!", 7)

	// The tool has the real shell, and no way to the box's.
	a.want(t, `node -p 'require("fs").existsSync("/run/box/shell.sock") + " " + require("child_process").execSync("echo $(($$ < 5000000))")'`, 0, "false 1")
}

func TestWhichTableRunsAProgram(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "git")
	b := boxtest.New(t, boxtest.PermitAll+`
@id("no_log") forbid (principal, action == Box::Action::"shell:spawn", resource)
when { context.input.program_path like "*/git" && context.input has arg1 && context.input.arg1 == "log" };`)
	b.Write("built/keep", "")
	boxtest.WriteProgram(t, b.Path("built/app"), []byte("#!/bin/sh\necho built $1\n"))
	own := filepath.Join(b.Home, "own")
	for _, name := range []string{"awk", "cat"} {
		b.Write(filepath.Join(own, "keep"), "")
		boxtest.WriteProgram(t, filepath.Join(own, name), []byte("#!/bin/sh\necho the tool\n"))
	}
	a := startAgent(b, `filesystem.exec = ["<WORKSPACE>/built"]`+"\n"+toolTable("version", `"git", "version"`)+
		toolTable("awk", `"<HOME>/own/awk"`)+toolTable("cat", `"<HOME>/own/cat"`))
	a.want(t, "git version", 0, "git version")
	a.want(t, "git init", 126, "no tool runs")
	a.want(t, "git log", 126, "[policy: no_log]")
	a.want(t, "built/app x", 0, "built x")
	a.want(t, "awk 1; command -v awk", 0, "the tool", own+"/awk")
	a.want(t, "echo the utility | cat", 0, "the utility")
	a.want(t, "no-such-program", 127, "command not found")
	if b.Exists(".git") {
		t.Error("a command that no table covers ran")
	}
}

func TestGoBuildsAProgramThatAnExecEntryRuns(t *testing.T) {
	t.Parallel()
	root, err := exec.Command(boxtest.Program(t, "go"), "env", "GOROOT", "GOCACHE").Output()
	boxtest.Must(t, err)
	// The machine's own cache spares compiling the runtime.
	goroot, cache, _ := strings.Cut(strings.TrimSpace(string(root)), "\n")
	boxtest.Must(t, os.MkdirAll(cache, 0o700))
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("go.mod", "module hello\n\ngo 1.21\n")
	b.Write("main.go", "package main\n\nfunc main() { println(\"hello from go\") }\n")
	b.Write("out/keep", "")
	a := startAgent(b, fmt.Sprintf(`filesystem.exec = ["<WORKSPACE>/out"]
[tool.go]
command = ["%s/bin/go"]
filesystem = { read = ["<WORKSPACE>", %[1]q, %[2]q], write = ["<WORKSPACE>", %[2]q] }
env = { GOCACHE = %[2]q, GOFLAGS = "-buildvcs=false -trimpath", CGO_ENABLED = "0" }`, goroot, cache))
	a.want(t, "go build -o out/hello . && out/hello", 0, "hello from go")
}

func TestAVirtualEnvironmentsPythonIsATool(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	if output, err := exec.Command(boxtest.Program(t, "/usr/bin/python3"), "-m", "venv", "--without-pip", b.Path(".venv")).CombinedOutput(); err != nil {
		t.Skipf("no virtual environment: %v: %s", err, output)
	}
	packages, err := filepath.Glob(b.Path(".venv/lib/python*/site-packages"))
	boxtest.Must(t, err)
	b.Write(filepath.Join(packages[0], "installed.py"), "print('from the environment')\n")
	a := startAgent(b, toolTable("venv", `"<WORKSPACE>/.venv/bin/python"`))
	a.want(t, ".venv/bin/python -m installed", 0, "from the environment")
	a.want(t, "source .venv/bin/activate && python3 -m installed && which python", 0, "from the environment", ".venv/bin/python")
	a.want(t, "python3 -m installed", 1, "No module named installed")
}

func TestAToolCannotChangeAFileThatItWasGivenToRead(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "perl")
	b := boxtest.New(t, boxtest.PermitAll)
	outside := filepath.Join(b.Home, "lines")
	b.Write(outside, "a\nb\nc\n"+strings.Repeat("filler\n", 200_000))
	a := startAgent(b, toolTable("perl", `"perl"`))
	a.want(t, `{ read x; perl -e 'chmod 0777, *STDIN; sysread STDIN, $l, 2; print $l'; read y; echo $x$y; wc -l; } < ~/lines`, 0, "b\nac\n200000\n")
	a.want(t, `touch own; perl -e 'open F, "own"; chmod 0777, *F'; stat -c %a own`, 0, "777")
	if info, err := os.Stat(outside); err != nil || info.Mode().Perm()&0o111 != 0 {
		t.Errorf("the mode changed: %v, %v", info, err)
	}
}

func TestAToolChangesTheModeOfItsOutputOnlyWithAPermit(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "perl")
	a := startAgent(boxtest.New(t, boxtest.PermitAll+`
@id("fixed") forbid (principal, action == Box::Action::"fs:write", resource)
when { context.input.path like "~/project/fixed*" && context.input.operation == Box::FsWriteOperation::"set_permissions" };`), toolTable("perl", `"perl"`))
	const start = `umask 022; p() { perl -e 'chmod 0777, *STDOUT; print "x" x 3000000, "\n"; print STDERR "e"'; }; `
	a.want(t, start+"p > free; stat -c %a free", 0, "777")
	a.want(t, start+"{ echo a; p; echo z; } > fixed 2>&1; p >> fixed; stat -c '%a %s' fixed; tr -d ex < fixed", 0, "644 6000007\na\n\nz\n\n")
	a.want(t, start+"exec > moved; mv moved fixed-moved; touch moved; p; stat -c '%a %s' fixed-moved >&2", 0, "644 3000001")
	a.want(t, start+"p 1<> fixed; echo $? $(stat -c %a fixed)", 0, "[policy: fixed]", "126 644")
	a.want(t, start+"mkfifo fixed-pipe; cat fixed-pipe & p > fixed-pipe; echo $? $(stat -c %a fixed-pipe)", 0, "126 644")
}

func TestAToolRunsWhileTheShellHoldsAFileThatHasGone(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "perl")
	a := startAgent(boxtest.New(t, boxtest.PermitAll), toolTable("perl", `"perl"`))
	const onThree = `perl -e 'print open(F, "+<&=3") ? "open" : "closed"'`
	a.want(t, `exec 3<> f; rm f; perl -e 'print "kept"; seek STDOUT, 0, 0' >&3; cat <&3`, 0, "kept")
	a.want(t, `mkfifo p; exec 3<> p; rm p; perl -e 'print "token\n"' >&3; read -u 3 x; echo $x`, 0, "token")
	a.want(t, `mkfifo p; cat p & exec 3> p; rm p; perl -e 'print "through"' >&3; exec 3>&-; wait`, 0, "through")
	a.want(t, `exec 3<> f; `+onThree+`; mv f g; `+onThree, 0, "openclosed")
	a.want(t, `exec 3<> f; mv f g; perl -e 'chmod 0777, *STDOUT' >&3; echo $?; [ ! -x g ]`, 0, "126", "moved or deleted")
}

func TestAProgramReadsItsOutputFileOnlyWithAPermit(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "perl")
	b := boxtest.New(t, boxtest.PermitAll+`
@id("private") forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path == "~/private" };`)
	b.Write("../private", "hunter2\n")
	a := startAgent(b, toolTable("perl", `"perl"`))
	for _, program := range []string{
		`perl -MFcntl -e 'sysopen F, "/dev/fd/1", O_NONBLOCK; sysread F, $x, 99; print STDERR $x; print "added\n"'`,
		`python3 -c 'import ctypes; c = ctypes.CDLL(None); x = ctypes.create_string_buffer(99)
c.write(2, x, max(0, c.read(c.open(b"/proc/self/fd/1", 2048), x, 99))); print("added")'`,
	} {
		if output := a.want(t, program+" 2>&1 >> ~/private", 0); output != "" {
			t.Errorf("%s read %q", program, output)
		}
	}
	if got := b.Read("../private"); got != "hunter2\nadded\nadded\n" {
		t.Errorf("the file holds %q", got)
	}
}
