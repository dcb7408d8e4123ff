// Package ship_test installs Boxwood as users do, and runs what was installed.
package ship_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/version"
)

func run(t *testing.T, dir string, argv ...string) boxtest.Result {
	t.Helper()
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = dir
	return boxtest.Start(t, command).Wait()
}

// wantDemo runs an installed box as an ordinary user, outside any checkout.
func wantDemo(t *testing.T, prefix string) {
	t.Helper()
	command := exec.Command(filepath.Join(prefix, "bin", "box"), "demo")
	command.Dir, command.Env = "/", []string{"PATH=/usr/bin:/bin"}
	if os.Getuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 4242, Gid: 4242}}
	}
	boxtest.Start(t, command).Wait().Want(0, "three_posts")
}

func TestInstall(t *testing.T) {
	boxtest.Tool(t, "golangci-lint") // it builds everything anew, so it runs only with the full checks
	work := boxtest.TempDir(t)
	boxtest.Must(t, os.Chmod(work, 0o755))
	clone, platform := filepath.Join(work, "clone"), runtime.GOOS+"-"+runtime.GOARCH
	run(t, work, "git", "clone", "-q", "file://"+boxtest.Root, clone).Want(0)
	patient := func(args ...string) {
		t.Helper()
		if out, err := exec.Command("make", append([]string{"-s", "-C", clone}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("make %v: %v\n%s", args, err, out)
		}
	}
	fromClone := filepath.Join(work, "from a clone")
	patient("install", "PREFIX="+fromClone)
	patient("dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	release := filepath.Join(work, "release")
	boxtest.Must(t, os.Rename(filepath.Join(clone, "dist"), release))
	boxtest.Must(t, os.RemoveAll(clone))
	wantDemo(t, fromClone)

	fromArchive := filepath.Join(work, "archive")
	run(t, release, "env", "PREFIX="+fromArchive, "sh", "install.sh").Want(0, "Installed")
	wantDemo(t, fromArchive)

	archive := filepath.Join(release, "boxwood-"+version.Version+"-"+platform+".tar.gz")
	boxtest.Must(t, os.Truncate(archive, 1000))
	run(t, release, "env", "PREFIX="+filepath.Join(work, "never"), "sh", "install.sh").Want(1, "does not match SHA256SUMS")
	if _, err := os.Stat(filepath.Join(work, "never")); err == nil {
		t.Error("a damaged archive was installed")
	}

	if runtime.GOOS == "linux" {
		wantPackage(t, filepath.Join(release, "boxwood_"+version.Version+"_"+runtime.GOARCH+".deb"), filepath.Join(work, "package"))
	}
}

// wantPackage installs and removes the .deb in a root folder whose AppArmor is Ubuntu 24.04's.
func wantPackage(t *testing.T, deb, root string) {
	for _, folder := range []string{"var/lib/dpkg", "etc/apparmor.d/abi/4.0"} {
		boxtest.Must(t, os.MkdirAll(filepath.Join(root, folder), 0o755))
	}
	dpkg := func(args ...string) {
		t.Helper()
		own := []string{"dpkg", "--root", root, "--log", root + ".log", "--force-script-chrootless", "--force-not-root", "--force-bad-path"}
		run(t, root, append(own, args...)...).Want(0)
	}
	for range 2 { // the second is an upgrade
		dpkg("--install", deb)
		run(t, root, "cat", "etc/apparmor.d/boxwood", "usr/share/bash-completion/completions/box").Want(0, "userns,", "__start_box")
	}
	wantDemo(t, filepath.Join(root, "usr"))
	dpkg("--remove", "boxwood")
	if left := run(t, root, "find", ".", "-name", "*box*", "-not", "-path", "./var/lib/dpkg/*").Want(0); left.Stdout != "" {
		t.Errorf("the removal left %s", left.Stdout)
	}
}

func TestAnotherProgramNamedBoxIsNotReplaced(t *testing.T) {
	b := boxtest.New(t, "")
	b.Write("bin/box", "another's")
	run(t, boxtest.Root, "packaging/place", filepath.Dir(boxtest.Bin(t, "box")), b.Workspace).Want(1, "is another program")
	if b.Read("bin/box") != "another's" || b.Exists("lib") {
		t.Error("something was installed")
	}
}
