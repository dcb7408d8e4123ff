package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

// bare mounts in namespaces of its own, and opens from another process, as a program in a box does.
func bare(file string) error {
	self := func(args ...string) *exec.Cmd {
		command := exec.Command("/proc/self/exe", args...)
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		return command
	}
	if os.Getpid() != 1 {
		command := self(os.Args[1:]...)
		command.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		return command.Run()
	}
	root, err := fs.NewLoopbackRoot(filepath.Dir(file))
	if err != nil {
		return err
	}
	point, err := os.MkdirTemp(filepath.Dir(file), "bare")
	if err != nil {
		return err
	}
	cache := time.Minute
	server, err := fs.Mount(point, root, &fs.Options{
		EntryTimeout: &cache, AttrTimeout: &cache,
		MountOptions: fuse.MountOptions{DirectMountStrict: true, DisabledCapabilities: fuse.CAP_PASSTHROUGH},
	})
	if err != nil {
		return err
	}
	if err := self("open", os.Args[2], filepath.Join(point, filepath.Base(file))).Run(); err != nil {
		return err
	}
	return server.Unmount()
}
