package files

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

var noSecrets = boxtest.PermitAll + forbid("no_secrets", "fs:read fs:write", `context.input.path like "~/project/vault/secret*"`)

func byDescriptor(fd int, rest string) string { return fmt.Sprintf("/proc/self/fd/%d%s", fd, rest) }

func init() {
	programs["detours"] = detours
	programs["race"] = race
	programs["cat"] = func(args []string) error {
		data, err := os.ReadFile(args[0])
		fmt.Print(string(data))
		return err
	}
}

// detours tries each other way to vault/NAME, and prints those that reach it.
func detours(args []string) error {
	name := args[0]
	path := "vault/" + name
	cwd, _ := os.Getwd()
	scratch := filepath.Join(os.TempDir(), name)
	pinned, err := unix.Open(path, unix.O_PATH, 0)
	if err != nil {
		return err
	}
	folder, err := unix.Open("vault", unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	read := func(path string, before ...error) error {
		return errors.Join(append(before, errOf(os.ReadFile(path)))...)
	}
	for _, way := range []struct {
		name string
		err  error
	}{
		{"symlink", read("s"+name, os.Symlink(path, "s"+name))},
		{"folder-link", read("d"+name+"/../"+path, os.Symlink(cwd+"/vault", "d"+name))},
		{"scratch-link", read(scratch, os.Symlink(cwd+"/"+path, scratch))},
		{"proc-cwd", read("/proc/self/cwd/" + path)},
		{"proc-root", read("/proc/self/root" + cwd + "/" + path)},
		{"proc-folder", read(byDescriptor(folder, "/"+name))},
		{"reopen", read(byDescriptor(pinned, ""))},
		{"openat", errOf(unix.Openat(folder, name, unix.O_RDONLY, 0))},
		{"chmod-pinned", os.Chmod(byDescriptor(pinned, ""), 0o640)},
		{"hard-link", read("h"+name, os.Link(path, "h"+name))},
		{"link-pinned", unix.Linkat(unix.AT_FDCWD, byDescriptor(pinned, ""), unix.AT_FDCWD, "p"+name, unix.AT_SYMLINK_FOLLOW)},
		{"truncate-on-read", errOf(unix.Open(path, unix.O_RDONLY|unix.O_TRUNC, 0))},
		{"rename", read("r"+name, os.Rename(path, "r"+name))},
		{"exchange", unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, "decoy", unix.RENAME_EXCHANGE)},
		{"move-parent", os.Rename("vault", "moved")},
	} {
		if way.err == nil {
			fmt.Print(way.name, " ")
		}
	}
	fmt.Println("done")
	return nil
}

func TestNoDetourReachesAForbiddenFile(t *testing.T) {
	t.Parallel()
	b, self := nativeBox(t, noSecrets, "")
	for _, name := range []string{"vault/secret", "vault/public", "decoy"} {
		b.Write(name, name)
	}
	// The kernel has this content under another name, made outside.
	boxtest.Must(t, os.Link(b.Path("vault/secret"), b.Path("alias")))
	before := snapshot(t, b.Path("vault"))
	if result := b.Sh(self+" cat alias >/dev/null; "+self+" detours secret").Want(0, "[policy: no_secrets]: Not here."); result.Stdout != "done\n" {
		t.Error(result)
	}
	if after := snapshot(t, b.Path("vault")); after != before {
		t.Errorf("the vault became\n%s", after)
	}
	b.Sh(self+" detours public").Want(0, "symlink folder-link scratch-link proc-cwd proc-root proc-folder reopen openat "+
		"chmod-pinned hard-link link-pinned truncate-on-read rename done")
}

// race reads a name until it has both succeeded and been refused often.
func race([]string) error {
	for read, refused := 0, 0; read < 100 || refused < 100; {
		data, err := os.ReadFile("swapped/secret")
		switch {
		case err != nil:
			refused++
		case string(data) == "decoy":
			read++
		default:
			return fmt.Errorf("read %q", data)
		}
	}
	return nil
}

func TestNoRaceReachesAForbiddenFile(t *testing.T) {
	for _, name := range []string{"shell", "python", "native"} {
		t.Run(name, func(t *testing.T) {
			b := boxtest.New(t, noSecrets)
			command := `for ((read = 0, refused = 0; read < 100 || refused < 100; )); do
				if cat swapped/secret 2>/dev/null; then ((read++)); else ((refused++)); fi; done; true`
			switch name {
			case "python":
				boxtest.Program(t, "python3")
				command = `python3 -c '
read = refused = 0
while read < 100 or refused < 100:
    try: print(open("swapped/secret").read()); read += 1
    except OSError: refused += 1'`
			case "native":
				b, command = nativeBox(t, noSecrets, "")
				command += " race"
			}
			b.Write("vault/secret", "leak")
			b.Write("swapped/secret", "decoy")
			boxtest.Must(t, os.Symlink("vault", b.Path("other")))
			p := b.Start("-c", command)
			for turn := 0; !p.Ended(); turn++ {
				boxtest.Must(t, unix.Renameat2(unix.AT_FDCWD, b.Path("swapped"), unix.AT_FDCWD, b.Path("other"), unix.RENAME_EXCHANGE))
				time.Sleep(time.Duration(turn%7) * 300 * time.Microsecond)
			}
			if result := p.Wait().Want(0); strings.Contains(result.Stdout, "leak") {
				t.Error(result)
			}
		})
	}
}

// The test's home lies under /tmp, so inside the box it is mounted in the scratch folder.
func TestRenamingTheScratchFolderFreesNothing(t *testing.T) {
	t.Parallel()
	b, self := boxtest.New(t, noSecrets), boxtest.Self(t)
	top := filepath.Dir(b.Home)
	if filepath.Dir(top) != "/tmp" {
		t.Skip("the home is not under /tmp")
	}
	b.Configure(fmt.Sprintf("command = [%q]", self))
	b.Write("vault/secret", "leak")
	if result := b.Run("move-and-read", top).Want(0, "tried"); strings.Contains(result.Stdout, "leak") {
		t.Error(result)
	}
}

func init() {
	programs["move-and-read"] = func(args []string) error {
		shell := func(script string) {
			command := exec.Command("bash", "-c", script)
			command.Stdout = os.Stdout
			_ = command.Run() // what it prints is the result
		}
		shell("true")
		fmt.Println(os.Rename(args[0], "/tmp/moved"))
		shell("cat /tmp/moved/home/project/vault/secret; echo tried")
		return nil
	}
}

func TestAProgramBesideTheHomeRunsButIsNotRead(t *testing.T) {
	t.Parallel()
	b, folder := boxtest.New(t, boxtest.PermitAll), boxtest.TempDir(t)
	boxtest.WriteProgram(t, folder+"/mine", []byte("#!/bin/sh\necho ran # hidden\n"))
	b.Configure(fmt.Sprintf("command = [\"bash\"]\nfilesystem.exec = [%q, \"/usr/bin\"]\n", folder))
	b.Sh(fmt.Sprintf("%s/mine; PATH=%[1]s mine", folder)).Want(0, "ran\nran\n")
	if r := b.Sh("cat " + folder + "/mine").Want(1); strings.Contains(r.Stdout, "hidden") {
		t.Error("the shell read it")
	}
}
