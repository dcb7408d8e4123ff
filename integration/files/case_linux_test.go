package files

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"boxwood/integration/boxtest"
)

// caseBlind finds a name in any case, as vfat does.
type caseBlind struct{ *fs.LoopbackNode }

func (n *caseBlind) WrapChild(_ context.Context, child fs.InodeEmbedder) fs.InodeEmbedder {
	return &caseBlind{child.(*fs.LoopbackNode)}
}

func (n *caseBlind) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	return n.LoopbackNode.Lookup(ctx, strings.ToLower(name), out)
}

func (n *caseBlind) stored() string { return n.RootData.Path + "/" + strings.ToLower(n.Path(nil)) }

func (n *caseBlind) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	var stat syscall.Stat_t
	err := syscall.Lstat(n.stored(), &stat)
	out.FromStat(&stat)
	return fs.ToErrno(err)
}

func (n *caseBlind) Open(context.Context, uint32) (fs.FileHandle, uint32, syscall.Errno) {
	fd, err := syscall.Open(n.stored(), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	return fs.NewLoopbackFile(fd), 0, fs.ToErrno(err)
}

// mountCaseBlind shows a folder that holds .env, and returns where that really is.
func mountCaseBlind(b *boxtest.Box, t *testing.T, at string) (backing string) {
	t.Helper()
	boxtest.NeedGate(t)
	backing = boxtest.TempDir(t)
	b.Write(backing+"/.env", "leak")
	boxtest.Must(t, os.MkdirAll(at, 0o755))
	root, err := fs.NewLoopbackRoot(backing)
	boxtest.Must(t, err)
	_, err = fs.Mount(at, &caseBlind{root.(*fs.LoopbackNode)}, &fs.Options{
		MountOptions: fuse.MountOptions{DirectMountStrict: true, AllowOther: true},
	})
	if err != nil {
		t.Skipf("this user cannot mount a file system: %v", err)
	}
	t.Cleanup(func() {
		// Other tests' sandboxes may hold copies of the mount, for which the server would wait.
		boxtest.Must(t, syscall.Unmount(at, syscall.MNT_DETACH))
	})
	// Go polls the files that it opens, which can stall a process that serves them too.
	boxtest.Start(t, exec.Command("cat", at+"/.ENV")).Wait().Want(0, "leak")
	return backing
}

var noEnv = boxtest.PermitAll + forbid("no_env", "fs:read fs:write", `context.input.path like "*/.env*"`)

func TestAWorkspaceThatIgnoresCaseIsRefused(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, noEnv)
	mountCaseBlind(b, t, b.Workspace)
	command := b.Command("box-launch", b.Config, "--", "-c", "echo started; cat .ENV")
	command.Dir = b.Home // a fork must not wait for this process to serve it
	if result := boxtest.Start(t, command).Wait(); result.Status == 0 || result.Stdout != "" || !strings.Contains(result.Stderr, "ignores the case of names") {
		t.Error(result)
	}
}

func TestNoSpellingStepsAroundARuleInAFolderThatIgnoresCase(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	b, cat := boxtest.New(t, noEnv), boxtest.Program(t, "head")
	b.Configure(`command = ["bash"]` + tool("native", cat, ""))
	backing := mountCaseBlind(b, t, b.Path("drive"))
	result := b.Sh("echo x >drive/.ENVRC; cat drive/.ENV; mv drive/.Env drive/x; "+cat+" drive/.ENV; echo end").
		Want(0, "~/project/drive ignores the case of names")
	if result.Stdout != "end\n" || b.Exists(backing+"/.ENVRC") || !b.Exists(backing+"/.env") {
		t.Error(result)
	}
}

func TestNamesThatDifferOnlyInCaseAreTwoFiles(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, noEnv)
	b.Write(".env", "secret")
	boxtest.Must(t, os.WriteFile(b.Path(".ENV"), []byte("open"), 0o644))
	b.Sh("cat .ENV").Want(0, "open")
}
