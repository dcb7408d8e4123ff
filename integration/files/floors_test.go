package files

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// floorBox has a home whose start-up file and credentials are links into a dotfiles folder, and another box.
func floorBox(t *testing.T) *boxtest.Box {
	t.Helper()
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	for _, name := range []string{".ssh/key", "dotfiles/aws/credentials", "dotfiles/bashrc", "dotfiles/id", "other/private/box.lock", "other/private/history"} {
		b.Write("../"+name, "leak")
	}
	b.Write("../.ssh/known_hosts", "hosts")
	b.Write("../notes", "notes")
	boxtest.Must(t, os.Symlink("dotfiles/aws", b.Path("../.aws")))
	boxtest.Must(t, os.Symlink("dotfiles/bashrc", b.Path("../.bashrc")))
	boxtest.Must(t, os.Symlink("../dotfiles/id", b.Path("../.ssh/id")))
	return b
}

func TestFloorsHoldUnderABroadPermit(t *testing.T) {
	b := floorBox(t)
	commands := []string{
		"cat ~/.ssh/key", "cat ~/dotfiles/id", "cat ~/.aws/credentials", "cat ~/dotfiles/aws/credentials", "cat ~/other/private/history",
		"cat ~/box/policy.dw", "ls ~/state", "cat /etc/passwd", "ln ~/.ssh/key key", "mv ~/dotfiles ~/moved", "mv ~/box ~/moved",
		"echo x >>~/.bashrc", "echo x >>~/dotfiles/bashrc", "rm ~/.bashrc", "echo x >~/.zshrc", "ln -s project ~/.config",
		"rm -rf ~/dotfiles", "mkdir ~/.gnupg", "touch " + boxtest.Bin(t, "shelld"),
	}
	before := snapshot(t, b.Path("../dotfiles"))
	script := "cat ~/notes"
	for _, command := range commands {
		script += fmt.Sprintf("\n{ %s; } 2>&1 | grep -q enforcement:reach-floor || echo ' passed: %[1]s'", command)
	}
	if result := b.Sh(script).Want(0); result.Stdout != "notes" {
		t.Error(result)
	}
	if snapshot(t, b.Path("../dotfiles")) != before || slices.ContainsFunc([]string{"key", "../.zshrc", "../.config", "../.gnupg", "../moved"}, b.Exists) {
		t.Errorf("the home became\n%s", snapshot(t, b.Home))
	}
	if !slices.Contains(decisions(b), decision{"read_content", "~/dotfiles/aws/credentials", "deny", "agent"}) {
		t.Errorf("recorded %v", decisions(b))
	}
}

func TestAnEntryLiftsOnlyWhatItNames(t *testing.T) {
	b := floorBox(t)
	b.Configure(`command = ["bash"]
filesystem.read_file = ["~/.ssh/known_hosts"]
[tool.cloud]
command = ["true"]
filesystem.read = ["~/.aws"]`)
	result := b.Sh("cat ~/.ssh/known_hosts ~/.ssh/key ~/.aws/credentials; echo x >~/.ssh/known_hosts").Want(1)
	if result.Stdout != "hosts" || b.Read("../.ssh/known_hosts") != "hosts" {
		t.Error(result)
	}
}

func TestFloorsHoldInAMediatedHome(t *testing.T) {
	boxtest.NeedGate(t)
	b, self := floorBox(t), boxtest.Self(t)
	b.Configure(fmt.Sprintf("command = [\"bash\"]\n[tool.native]\ncommand = [%q]\nfilesystem.mediated = [\"<HOME>\"]", self))
	script := ""
	for _, name := range []string{"notes", ".ssh/key", ".aws/credentials", "other/private/history", "box/box.toml", "state/private/box.lock"} {
		script += self + " cat ~/" + name + "\n"
	}
	if result := b.Sh(script).Want(1); result.Stdout != "notes" || strings.Count(result.Stderr, "[policy: enforcement:reach-floor]") != 5 {
		t.Error(result)
	}
}
