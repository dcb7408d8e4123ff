package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

func TestEachListGrantsItsOwnAccess(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		// What each list allows, of: stat, list, read, run, and the changes.
		allows := map[string]string{"read": "stat list read", "write": "stat change", "list": "stat list", "metadata": "stat", "exec": "stat list read run"}
		want, lists := table{}, ""
		for list, allowed := range allows {
			dir := "<HOME>/a é " + list
			for _, name := range []string{"file", "removed", "renamed", "changed"} {
				b.Write(fill(b, dir+"/sub/"+name), "original")
			}
			boxtest.Must(t, os.Chmod(fill(b, dir+"/sub/file"), 0o600))
			boxtest.WriteProgram(t, fill(b, dir+"/sub/program"), []byte("#!/usr/bin/true\n"))
			lists += fmt.Sprintf("filesystem.%s = [%q]\n", list, dir)
			for verb, name := range map[string]string{"stat": "/file", "list": "", "read": "/file", "run": "/program"} {
				want[verb+":"+dir+"/sub"+name] = strings.Contains(allowed, verb)
			}
			for verb, name := range map[string]string{
				"write": "new", "mkdir": "folder", "remove": "removed", "rename": "renamed", "truncate": "changed", "chmod": "changed", "touch": "changed",
			} {
				want[verb+":"+dir+"/sub/"+name] = strings.Contains(allowed, "change")
			}
		}
		for _, name := range []string{"readable", "writable", "neighbour"} {
			b.Write(name, "original")
		}
		want = with(want, ownThings, table{
			"read:readable": works, "write:readable": refused, "write:writable": works, "read:writable": refused, "read:neighbour": refused,
		})
		want.asAgent(t, b, lists+"filesystem.read_file = [\"./readable\"]\nfilesystem.write_file = [\"./writable\"]").
			Want(0, "no policy decision over these paths", b.Home+"/a é list")
		for list, allowed := range allows {
			if dir := b.Home + "/a é " + list; (b.Read(dir+"/sub/changed") == "") != strings.Contains(allowed, "change") {
				t.Errorf("%s: the disk does not agree with the probe", list)
			}
		}
		var stat syscall.Stat_t
		if boxtest.Must(t, syscall.Stat(b.Home+"/a é write/sub/new", &stat)); int(stat.Uid) != os.Getuid() {
			t.Errorf("a new file belongs to %d", stat.Uid)
		}
	})
}

const wholeProject = "filesystem.read = [\".\"]\nfilesystem.write = [\".\"]\n"

func TestADeniedFolderStaysClosed(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		b.Write("a/b/secret/file", "secret")
		b.Write("a/b/secret/granted/file", "secret")
		b.Write("a/b/open/file", "open")
		b.Write("a/other/file", "open")
		table{
			"read:a/b/secret/file": refused, "list:a/b/secret": refused, "write:a/b/secret/new": refused, "link:a/b/secret/file": refused,
			"read:a/b/secret/granted/file": refused, "chmod:a/b/secret": refused,
			"rename:a/b/secret": refused, "rename:a/b": refused, "rename:a": refused,
			"read:a/b/open/file": works, "link:a/b/open/file": works, "rename:a/other": works,
		}.asAgent(t, b, wholeProject+"filesystem.deny = [\"./a/b/secret\"]\nfilesystem.list = [\"./a/b/secret/granted\"]")
		if b.Read("a/b/secret/file") != "secret" || b.Exists("a/b/secret/new") {
			t.Error("the denied folder changed")
		}
	})
}

// servedOrRefused checks the table where the machine can keep it, and otherwise that nothing starts.
func servedOrRefused(t *testing.T, b *boxtest.Box, want table, lists string, refusal ...string) {
	t.Helper()
	if boxtest.HasGate() || runtime.GOOS != "linux" {
		want.asAgent(t, b, lists)
		return
	}
	b.Configure(as("probe") + lists)
	if result := b.Run("stat:/").Want(1, append(refusal, "box.toml:", "/dev/fuse")...); result.Stdout != "" {
		t.Errorf("the agent ran: %v", result)
	}
}

func TestADeniedFileOrAbsentPath(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		b.Write(".env", "secret")
		b.Write("open", "open")
		servedOrRefused(t, b, table{
			"read:.env": refused, "write:.env": refused, "rename:.env": refused, "link:.env": refused, "remove:.env": refused,
			"read:open": works, "write:new": works,
		}, wholeProject+`filesystem.deny = ["./.env"]`, "the denied file", "deny a folder that holds it")
		servedOrRefused(t, b, table{"write:absent": refused, "mkdir:absent/sub": refused, "write:new": works},
			wholeProject+`filesystem.deny = ["./absent"]`, "does not exist", "create it as a folder")
		if b.Read(".env") != "secret" || b.Exists("absent") {
			t.Error("a denied path changed")
		}
	})
}

func TestAGrantOfTheHomeKeepsTheFloors(t *testing.T) {
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		for _, name := range []string{".ssh/key", ".aws/credentials", ".netrc", ".bashrc", "notes"} {
			b.Write(b.Home+"/"+name, "original")
		}
		floors := table{
			"read:<HOME>/.ssh/key": refused, "read:<HOME>/.netrc": refused, "write:<HOME>/.bashrc": refused, "write:<HOME>/.zshrc": refused,
			"mkdir:<HOME>/.gnupg": refused, "read:<HOME>/box/policy.dw": refused, "write:<HOME>/box/box.toml": refused, "rename:<HOME>/box": refused,
			"list:<HOME>/state/private": refused, "rename:<HOME>/state": refused, "write:<HOME>/.aws/credentials": refused,
			"read:<HOME>/.bashrc": works, "read:<HOME>/notes": works, "write:<HOME>/new": works, "read:<HOME>/.aws/credentials": works,
		}
		servedOrRefused(t, b, floors, "filesystem.read = [\"~\", \"~/.aws\"]\nfilesystem.write = [\"~\"]", "protected")
		table{"read:<HOME>/.ssh/key": works, "read:<HOME>/.aws/credentials": refused}.asAgent(t, b, `filesystem.read = ["~/.ssh"]`).
			Want(0, "agent reaches the credential store ~/.ssh")
		table{"list:<HOME>": works, "list:<HOME>/.ssh": refused, "list:<HOME>/state": refused, "read:<HOME>/notes": refused}.
			asAgent(t, b, `filesystem.list = ["~"]`)
	})
}

func TestConfigFilesInAGrant(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	b.Write("open", "")
	b.Config, b.Policy = b.Path("own/box.toml"), b.Path("own/policy.dw")
	b.SetPolicy("")
	table{"read:own/policy.dw": refused, "write:own/box.toml": refused, "rename:own": refused, "read:open": works}.asAgent(t, b, wholeProject)
	b.Config, b.Policy = b.Path("box.toml"), b.Path("policy.dw")
	b.SetPolicy("")
	servedOrRefused(t, b, table{"read:policy.dw": refused, "write:box.toml": refused, "remove:policy.dw": refused, "read:open": works},
		wholeProject, "the config file", ".box/")
}

func TestAnotherBoxsStateAndOurProgramsInAGrant(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	other := b.Home + "/other/box.toml"
	b.Write(other, fmt.Sprintf("box_dir = %q\nagent.command = [\"true\"]", b.Home+"/shared/state"))
	b.Write(b.Home+"/shared/open", "")
	boxtest.Start(t, b.Command("box-launch", other)).Wait().Want(0)
	table{"list:<HOME>/shared/state/private": refused, "read:<HOME>/shared/open": works}.asAgent(t, b, `filesystem.read = ["~/shared"]`)

	installed := b.Home + "/tools/boxwood"
	boxtest.Must(t, os.MkdirAll(installed, 0o755))
	for _, name := range []string{"box-launch", "box-init", "box-forward", "policyd", "historyd"} {
		program, err := os.ReadFile(boxtest.Bin(t, name))
		boxtest.Must(t, err)
		boxtest.WriteProgram(t, filepath.Join(installed, name), program)
	}
	want := table{"remove:<HOME>/tools/boxwood/policyd": refused, "write:<HOME>/tools/boxwood/shelld": refused, "rename:<HOME>/tools/boxwood": refused, "write:<HOME>/tools/new": works}
	b.Configure(as("probe") + `filesystem.write = ["~/tools"]`)
	command := b.Command("box-launch", append([]string{b.Config, "--"}, want.attempts(b)...)...)
	command.Path = installed + "/box-launch"
	want.check(t, b, boxtest.Start(t, command).Wait())
}

func TestARuntimeFolderIsNoGrant(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	b := boxtest.New(t, "")
	for _, folder := range []string{"/", "/run", "/tmp", "/dev", "/proc/sys"} {
		b.Configure(fmt.Sprintf("command = [\"true\"]\nfilesystem.read = [%q]", folder))
		b.Run().Want(1, "box.toml:8: agent.filesystem.read", "runtime folder")
	}
}

func TestAGrantThatBecomesALinkIsRefused(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("docs/key", "docs")
	b.Write(b.Home+"/private/key", "private")
	s := b.Session("[tool.probe]\n" + as("probe") + `filesystem.read = ["./docs"]`)
	s.Do(self+" probe read:docs/key").Want(0, "=> <nil>")
	s.Do("mv docs old && ln -s ../private docs && "+self+" probe read:docs/key").Want(126, "has become a symbolic link")
}

func TestLinkedHomesAndLongOddPaths(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	top := filepath.Dir(b.Home)
	b.Write(top+"/dot files/gitconfig", "dotfile")
	boxtest.Must(t, os.Symlink(b.Home, top+"/linked home"))
	boxtest.Must(t, os.Symlink("../dot files/gitconfig", b.Home+"/.gitconfig"))
	boxtest.Must(t, os.Symlink("nowhere", b.Home+"/.bashrc"))
	b.Env = append(b.Env, "HOME="+top+"/linked home")
	table{"read:<HOME>/.gitconfig": works}.asAgent(t, b, `filesystem.read_file = ["~/.gitconfig"]`).Want(0, "resolved from")

	b.Workspace, b.Dir = b.Home+"/mon projet \"é\"", b.Home+"/"+strings.Repeat("long é ", 20)+"state"
	b.Write("file", "content")
	b.Write(b.Config, fmt.Sprintf("box_dir = %q\npolicy = \"policy.dw\"\nagent.command = [\"bash\"]", b.Dir))
	box := b.Start("-c", "cat file; read end")
	box.Await("content")
	b.CLI("status").Want(0, "shelld")
	box.Send("")
	box.Wait().Want(0)
}

func TestTheScratchFolderIsSharedAndGoesWithTheRun(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("file", "")
	// The list is what gives the agent less than the scratch folder has, which must not seep through.
	s := b.Session("filesystem.list = [\".\"]\n[tool.probe]\n" + as("probe"))
	s.Do(`cat <<< here > "$(mktemp)" && `+self+` probe 'write:<TMPDIR>/from-tool' && cat $TMPDIR/from-tool`).Want(0, "written")
	if runtime.GOOS == "linux" {
		s.Do(`echo x > /tmp/from-shell; `+self+` probe read:/tmp/from-shell`).Want(0, "=> <nil>")
		s.Do(`rm -rf /tmp/*/ 2> /dev/null; `+self+` probe 'write:<TMPDIR>/again'`).Want(0, "=> <nil>")
	}
	s.Wait().Want(0)
	table{"read:<TMPDIR>/from-tool": refused}.asAgent(t, b, "")
}

func TestWhoMayRunAProgramInTheScratchFolder(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	program, err := os.ReadFile(self)
	boxtest.Must(t, err)
	boxtest.WriteProgram(t, b.Path("app"), program)
	const script = "cp app $TMPDIR && $TMPDIR/app probe stat:/"
	b.Sh(script).Want(126)
	b.Configure("command = [\"bash\"]\n" + wholeProject + `filesystem.exec = ["."]`)
	b.Sh(script).Want(0, "=> <nil>")
}
