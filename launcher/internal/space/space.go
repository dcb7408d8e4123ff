// Package space is the launcher's hold on a run's processes. Everything starts inside one keeper, and
// ends when the launcher closes the space or dies.
package space

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/link"
)

// A Space holds the sandboxes of one run.
type Space struct {
	keeper *link.Conn
	pid    int

	opened  chan struct{}
	openErr error
	shared  []*os.File // passed to every sandbox's box-init
	dir     string
	tempDir string
	spare   chan *Process
	// usualSlack is the timer slack that the launcher was started with.
	usualSlack time.Duration
}

// New starts the keeper, which is the program box-init. It needs no config, so it can start up meanwhile.
func New(program string) (*Space, error) {
	near, far, err := link.Pair()
	if err != nil {
		return nil, err
	}
	defer far.Close()
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	usualSlack := slackenTimers()
	pid, err := syscall.ForkExec(program, []string{"box-init", protocol.Keeper}, &syscall.ProcAttr{
		Dir: "/", Env: protocol.Environ(protocol.Keeper), Sys: keeperAttributes(),
		Files: []uintptr{null.Fd(), null.Fd(), uintptr(syscall.Stderr), far.Fd()},
	})
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing; install it beside box-launch", program)
	} else if err != nil {
		return nil, refusedNamespaces(err)
	}
	return &Space{keeper: near, pid: pid, opened: make(chan struct{}), spare: make(chan *Process, 1), usualSlack: usualSlack}, nil
}

// Open prepares the run in the background. What needs it waits for it, and reports its failure.
func (s *Space) Open(open protocol.Open) {
	s.dir, s.tempDir = open.Dir, open.TempDir
	go func() {
		defer close(s.opened)
		if s.shared, s.openErr = s.ask(protocol.Request{Open: &open}); s.openErr != nil {
			s.openErr = refusedNamespaces(s.openErr)
		}
	}()
}

// Opened waits for Open, and returns its failure.
func (s *Space) Opened() error {
	<-s.opened
	return s.openErr
}

// AwaitEnd returns when the keeper has ended, and with it every process.
func (s *Space) AwaitEnd() {
	_, _ = s.keeper.Read(make([]byte, 1)) // it sends nothing on this link
}

// Close ends every process, and returns when they are gone.
func (s *Space) Close() {
	s.keeper.Close()
	for {
		if _, err := syscall.Wait4(s.pid, nil, 0, nil); err != syscall.EINTR {
			return
		}
	}
}

// Listen makes a TCP listener on the box's loopback.
func (s *Space) Listen(port int) (*os.File, int, error) {
	listener, err := s.askFile(protocol.Request{Listen: &port})
	if err != nil {
		return nil, 0, err
	}
	address, err := syscall.Getsockname(int(listener.Fd()))
	if err != nil {
		return nil, 0, err
	}
	return listener, address.(*syscall.SockaddrInet4).Port, nil
}

// Dial connects to a port of the box's loopback, by IPv4 or else IPv6: a server that is told
// "localhost" may take either.
func (s *Space) Dial(port int) (net.Conn, error) {
	conn, err := s.dial(syscall.AF_INET, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}})
	if err != nil {
		return s.dial(syscall.AF_INET6, &syscall.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}})
	}
	return conn, nil
}

func (s *Space) dial(family int, address syscall.Sockaddr) (net.Conn, error) {
	socket, err := s.askFile(protocol.Request{Socket: family})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	if err := syscall.Connect(int(socket.Fd()), address); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}

// MountFuse makes a FUSE mount that sandboxes can be given. Whoever touches it waits until the
// device is served.
func (s *Space) MountFuse(name string) (path string, device *os.File, err error) {
	path = filepath.Join(s.dir, name)
	device, err = s.askFile(protocol.Request{Fuse: path})
	return path, device, err
}

func (s *Space) askFile(request protocol.Request) (*os.File, error) {
	if err := s.Opened(); err != nil {
		return nil, err
	}
	files, err := s.ask(request)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}

func (s *Space) ask(request protocol.Request) ([]*os.File, error) {
	conn, err := s.send(request)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var reply protocol.Reply
	files, err := conn.Receive(&reply)
	if err != nil {
		return nil, fmt.Errorf("box-init did not answer: %w", err)
	} else if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return files, nil
}

func (s *Space) send(request protocol.Request) (*link.Conn, error) {
	near, far, err := link.Pair()
	if err != nil {
		return nil, err
	}
	defer far.Close()
	if err := s.keeper.Send(request, far); err != nil {
		near.Close()
		return nil, fmt.Errorf("box-init has ended: %w", err)
	}
	return near, nil
}
