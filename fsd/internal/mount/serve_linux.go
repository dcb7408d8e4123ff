package mount

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"boxwood/bus"
	"boxwood/services/filegate"
)

// patience is how long a decision goes on after its program got a signal. Programs do not expect EINTR
// from a disk, but one that waits for an approval must not be unkillable.
const patience = time.Second

type fileSystem struct {
	fuse.RawFileSystem // answers ENOSYS, and the kernel then does without

	gate *filegate.Gate
	// plain serves the kernel's walk along a path, which no program asked for.
	plain          *filegate.Gate
	noRead, noList bool
	denied         func(text string)
	server         *fuse.Server
	watcher        *watcher

	// mu guards every node and the tables below. It is never held across a decision.
	mu      sync.Mutex
	nodes   map[uint64]*node
	handles map[uint64]*handle
	lastID  uint64
}

func serve(request *bus.Mount, mediator filegate.Mediator, denied func(string), device *os.File) (*fileSystem, error) {
	gate := filegate.New(request.Files, mediator).For(context.Background(), request.Caller, "").WithUmask(0).Literal()
	if !request.Mediated {
		gate = gate.Undecided()
	}
	root := &node{id: fuse.FUSE_ROOT_ID, name: request.Files.Reach[0], lookups: 1}
	fs := &fileSystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(), gate: gate, plain: gate.Undecided(),
		noRead: request.NoRead, noList: request.NoList, denied: denied,
		nodes: map[uint64]*node{root.id: root}, handles: map[uint64]*handle{}, lastID: root.id,
	}
	stat, err := lookup(fs.plain, root.name)
	if err != nil {
		return nil, err
	}
	root.stat = *stat
	fd, err := unix.FcntlInt(device.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	fs.server, err = fuse.NewServer(fs, "/dev/fd/"+strconv.Itoa(fd), &fuse.MountOptions{
		MaxWrite: 256 << 10, MaxBackground: 64, DisableXAttrs: true, DisableSplice: true,
		EnableLocks: true,
		// The host clears set-id bits when a file is written or given away, so the kernel need not ask for them first.
		ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC | fuse.CAP_HANDLE_KILLPRIV, DisabledCapabilities: fuse.CAP_PASSTHROUGH,
	})
	if err != nil {
		return nil, fmt.Errorf("serving %s: %w", root.name, err)
	}
	fs.startWatcher()
	go fs.server.Serve()
	return fs, nil
}

func (fs *fileSystem) String() string { return "boxwood" }

func (fs *fileSystem) OnUnmount() { fs.watcher.close() }

// decided runs an operation that the policy may hold up.
func (fs *fileSystem) decided(interrupt <-chan struct{}, act func(*filegate.Gate) error) fuse.Status {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer time.AfterFunc(patience, func() {
		select {
		case <-interrupt:
			cancel()
		case <-ctx.Done():
		}
	}).Stop()
	err := act(fs.gate.WithContext(ctx))
	if err != nil && ctx.Err() != nil {
		return fuse.EINTR
	}
	return fs.status(err)
}

func (fs *fileSystem) status(err error) fuse.Status {
	if denial, ok := errors.AsType[*filegate.Denial](err); ok {
		fs.denied(denial.Text)
	}
	// The kernel follows links itself, so one on the way means that its idea of the path is out of date.
	if errors.Is(err, unix.ELOOP) {
		return fuse.Status(unix.ESTALE)
	}
	return fuse.Status(filegate.Errno(err))
}

// stale turns the absence of something that the kernel has found before into a reason to look again.
func stale(err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EISDIR) {
		return unix.ESTALE
	}
	return err
}

func lookup(gate *filegate.Gate, path string) (*unix.Stat_t, error) {
	info, err := gate.Lookup(path)
	if err != nil {
		return nil, err
	}
	return info.Sys().(*unix.Stat_t), nil
}

func (fs *fileSystem) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	_, root, _ := fs.locate(fuse.FUSE_ROOT_ID)
	s, err := fs.plain.Statfs(root)
	*out = fuse.StatfsOut{
		Blocks: s.Blocks, Bfree: s.Bfree, Bavail: s.Bavail, Files: s.Files, Ffree: s.Ffree,
		Bsize: uint32(s.Bsize), NameLen: uint32(s.Namelen), Frsize: uint32(s.Frsize),
	}
	return fs.status(err)
}
