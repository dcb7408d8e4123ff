package main

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/link"
)

// keeper starts the sandboxes and reports their ends. It reads nothing that comes from one.
type keeper struct {
	platform
	mu       sync.Mutex
	children map[int]*link.Conn
	ended    map[int]syscall.WaitStatus
	forked   chan struct{}
}

func keep(launcher *link.Conn) {
	k := &keeper{children: map[int]*link.Conn{}, ended: map[int]syscall.WaitStatus{}, forked: make(chan struct{}, 1)}
	k.begin()
	defer k.end()
	go k.reap()
	for {
		var request protocol.Request
		files, err := launcher.Receive(&request)
		if errors.Is(err, link.ErrLostFiles) {
			continue // the launcher finds the request's socket closed
		} else if err != nil {
			return
		}
		go k.serve(request, files[0])
	}
}

func (k *keeper) serve(request protocol.Request, socket *os.File) {
	if request.Fork {
		k.fork(socket)
		return
	}
	conn, err := link.FromFile(socket)
	if err != nil {
		return
	}
	if request.Direct {
		k.runDirectly(conn)
		return
	}
	defer conn.Close()
	var file *os.File
	switch {
	case request.Open != nil:
		shared, err := k.open(request.Open)
		reply(conn, err, shared...)
		return
	case request.Listen != nil:
		file, err = k.listen(*request.Listen)
	case request.Socket != 0:
		file, err = k.socket(request.Socket)
	default:
		file, err = mountFuse(request.Fuse)
	}
	reply(conn, err, file)
	file.Close()
}

func (k *keeper) fork(socket *os.File) {
	pid, forkErr := syscall.ForkExec(ownProgram(), []string{"box-init", protocol.Sandbox}, &syscall.ProcAttr{
		Env: protocol.Environ(protocol.Sandbox), Files: []uintptr{0, 1, 2, socket.Fd()}, Sys: sandboxAttributes(),
	})
	conn, err := link.FromFile(socket)
	if err != nil {
		return
	}
	if forkErr != nil {
		reply(conn, os.NewSyscallError("starting a sandbox", forkErr))
		conn.Close()
		return
	}
	k.adopt(pid, conn)
}

// runDirectly starts a program, and ends it if the launcher lets go of it first.
func (k *keeper) runDirectly(conn *link.Conn) {
	_, pid := launch(conn)
	if pid == 0 {
		conn.Close()
		return
	}
	k.adopt(pid, conn)
	_, _ = io.Copy(io.Discard, conn) // settle ends this too
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.children[pid] == conn {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
	}
}

// adopt has a child's end reported on conn.
func (k *keeper) adopt(pid int, conn *link.Conn) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.children[pid] = conn
	if syscall.Kill(pid, 0) == nil {
		delete(k.ended, pid) // that was an earlier child with this number, which failed to start
	}
	k.settle(pid)
	select {
	case k.forked <- struct{}{}:
	default:
	}
}

func (k *keeper) reap() {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); err {
		case syscall.ECHILD:
			<-k.forked
		case nil:
			k.mu.Lock()
			k.ended[pid] = status
			k.settle(pid)
			k.mu.Unlock()
		}
	}
}

// settle reports a child that has both ended and been adopted, which can happen in either order.
func (k *keeper) settle(pid int) {
	conn := k.children[pid]
	if status, ended := k.ended[pid]; ended && conn != nil {
		delete(k.children, pid)
		delete(k.ended, pid)
		reportExit(conn, status)
		conn.Close()
	}
}

func (k *keeper) listen(port int) (*os.File, error) {
	socket, err := k.socket(syscall.AF_INET)
	if err != nil {
		return nil, err
	}
	fd := int(socket.Fd())
	if err = syscall.Bind(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err == nil {
		err = syscall.Listen(fd, 4096)
	}
	return socket, err
}

func tcpSocket(family int) (*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "socket"), nil
}
