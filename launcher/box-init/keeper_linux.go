package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/sandbox"
	"boxwood/services/sandbox/jail"
)

// platform runs work on the one thread that is in the box's network namespace.
type platform struct {
	inNetwork  chan func()
	networkErr error
}

func ownProgram() string { return "/proc/self/exe" }

func sandboxAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWPID}
}

func (p *platform) begin() {
	// Descriptors that the operator's shell left open go no further.
	closeErr := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	p.inNetwork = make(chan func())
	go func() {
		runtime.LockOSThread()
		p.networkErr = errors.Join(closeErr, makeNetwork())
		for work := range p.inNetwork {
			work()
		}
	}()
}

// end has nothing to do: the kernel kills a PID namespace with its first process.
func (p *platform) end() {}

func makeNetwork() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("making a network namespace: %w", err)
	}
	socket, err := tcpSocket(unix.AF_INET)
	if err != nil {
		return err
	}
	defer socket.Close()
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(int(socket.Fd()), unix.SIOCSIFFLAGS, loopback)
}

func (p *platform) fromNetwork(get func() (*os.File, error)) (file *os.File, err error) {
	done := make(chan struct{})
	p.inNetwork <- func() {
		defer close(done)
		if err = p.networkErr; err == nil {
			file, err = get()
		}
	}
	<-done
	return file, err
}

func (p *platform) socket(family int) (*os.File, error) {
	return p.fromNetwork(func() (*os.File, error) { return tcpSocket(family) })
}

// open makes the scratch folder in memory, so that it goes with the run's mount namespace.
func (p *platform) open(open *protocol.Open) ([]*os.File, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("making mounts private: %w", err)
	}
	if err := unix.Mount("boxwood", open.Dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700"); err != nil {
		return nil, fmt.Errorf("mounting the scratch folder: %w", err)
	}
	scratch := filepath.Join(open.Dir, protocol.ScratchName)
	if err := errors.Join(os.Mkdir(scratch, 0), unix.Chmod(scratch, 0o1777)); err != nil {
		return nil, err
	}
	for _, path := range append(open.Reserved, open.TempDir) {
		if err := reserve(scratch, path, path == open.TempDir); err != nil {
			return nil, fmt.Errorf("reserving %s in the scratch folder: %w", path, err)
		}
	}
	network, err := p.fromNetwork(func() (*os.File, error) { return os.Open("/proc/thread-self/ns/net") })
	return []*os.File{network}, err
}

// reserve gives an entry of the host's /tmp an empty twin in the scratch folder, and pins it. Otherwise
// one process could remove the point on which another's grant is mounted, and put its own files there.
func reserve(scratch, path string, folder bool) error {
	if path == sandbox.LinuxScratch {
		return nil
	}
	twin := filepath.Join(scratch, filepath.Base(path))
	info, err := os.Lstat(path)
	switch {
	case folder || err != nil || info.IsDir():
		err = os.MkdirAll(twin, 0o700)
	case info.Mode().Type() == os.ModeSymlink:
		var target string
		if target, err = filepath.EvalSymlinks(path); err == nil {
			err = os.Symlink(target, twin)
		}
	default:
		err = os.WriteFile(twin, nil, 0)
	}
	if err != nil {
		return err
	}
	return jail.Pin(twin)
}

// mountFuse opens the device here, since the kernel takes it only from the namespace that mounts it.
func mountFuse(path string) (*os.File, error) {
	fd, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening /dev/fuse: %w", err)
	}
	device := os.NewFile(uintptr(fd), "/dev/fuse")
	options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=%d,group_id=%d,default_permissions,max_read=1048576", fd, os.Geteuid(), os.Getegid())
	_ = unix.Unmount(path, unix.MNT_DETACH) // the mount of an fsd that has died, if there is one
	if err = os.MkdirAll(path, 0o700); err == nil {
		err = unix.Mount("boxwood", path, "fuse.boxwood", unix.MS_NOSUID|unix.MS_NODEV, options)
	}
	return device, err
}
