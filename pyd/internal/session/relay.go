package session

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/services/link"
)

const (
	relayBytes = 64 << 10
	// socketBytes is more than a socket holds.
	socketBytes = 16 << 20
)

// A relay stands between a command and a Unix socket of its caller's, and passes bytes alone. One of the two is
// Python, which over the socket itself could send an open file for the other to use for more than was decided.
type relay struct {
	callers *os.File
	info    fs.FileInfo
	// near and far are the ends of what the command gets instead.
	near *link.Conn
	far  *os.File
	// Closing end makes ended readable.
	ended, end       *os.File
	forget           func()
	over             atomic.Bool
	inDone, caughtUp chan struct{}
}

type relays []*relay

// relayed has the inode of each relay's far end. A command that passes its own to another needs no second relay.
var relayed sync.Map

func inodeOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// relaySockets returns the descriptors that a command gets for its caller's. It takes the Unix sockets
// out of files. On macOS, where the sandbox judges a descriptor by its path, there is nothing to gain by one.
func relaySockets(files []*os.File) (given []*os.File, all relays, err error) {
	given = slices.Clone(files)
	for i, file := range files {
		info, err := file.Stat()
		if err != nil {
			return nil, all, err
		}
		if _, done := relayed.Load(inodeOf(info)); done || runtime.GOOS != "linux" || !carriesFiles(file, info) {
			continue
		}
		at := slices.IndexFunc(all, func(r *relay) bool { return os.SameFile(r.info, info) })
		if at < 0 {
			r, err := startRelay(file, info)
			if err != nil {
				return nil, all, err
			}
			at, all, files[i] = len(all), append(all, r), nil
		}
		given[i] = all[at].far
	}
	return given, all, nil
}

func startRelay(callers *os.File, info fs.FileInfo) (_ *relay, err error) {
	r := &relay{callers: callers, info: info, forget: func() {}, inDone: make(chan struct{}), caughtUp: make(chan struct{})}
	if r.ended, r.end, err = os.Pipe(); err != nil {
		return nil, err
	}
	if r.near, r.far, err = link.Pair(); err != nil {
		link.CloseAll([]*os.File{r.ended, r.end})
		return nil, err
	}
	if far, err := r.far.Stat(); err == nil {
		relayed.Store(inodeOf(far), nil)
		r.forget = func() { relayed.Delete(inodeOf(far)) }
	}
	go r.passInput()
	go r.passOutput()
	return r, nil
}

// finish follows the command's end. It returns when the caller has all that the command wrote, and again
// has the input that it left unread. Whatever the command left running can write on. A signal ends the
// wait for a caller that does not read, as it would have ended the command's own.
func (all relays) finish(ctx context.Context, killed bool, signals <-chan syscall.Signal) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if killed {
		defer time.AfterFunc(2*time.Second, cancel).Stop()
	}
	for _, r := range all {
		r.over.Store(true)
		r.end.Close()
		_ = r.near.SetDeadline(time.Now()) // a relay that has ended has none
	}
	for _, r := range all {
		<-r.inDone
		for waiting := true; waiting; {
			select {
			case <-r.caughtUp:
				waiting = false
			case <-ctx.Done():
				waiting = false
			case signal := <-signals:
				if signal != syscall.SIGWINCH && signal != syscall.SIGCONT {
					cancel()
				}
			}
		}
	}
}

// passInput offers the command a copy of what waits, and takes from the caller's socket only what it has read.
func (r *relay) passInput() {
	defer close(r.inDone)
	callers, far, buffer := int(r.callers.Fd()), int(r.far.Fd()), []byte(nil)
	room, err := r.near.SyscallConn()
	for err == nil && r.awaitInput() {
		buffer = slices.Grow(buffer[:0], relayBytes)[:relayBytes]
		n, again := receive(callers, buffer, unix.MSG_PEEK)
		if again {
			continue
		} else if n == 0 {
			break
		}
		if n, err = r.near.Write(buffer[:n]); err == nil {
			err = room.Write(func(uintptr) bool {
				unread, _ := receive(far, buffer[:1], unix.MSG_PEEK)
				return unread == 0
			})
		}
		if unread, _ := receive(far, buffer, 0); unread < n {
			receive(callers, buffer[:n-unread], 0)
		}
	}
	_ = r.near.CloseWrite() // the command may be gone
	r.awaitEnd()
	link.CloseAll([]*os.File{r.far, r.ended})
}

// receive never waits, whatever mode the socket's other holders keep it in. The kernel drops any descriptors.
func receive(socket int, buffer []byte, flags int) (n int, again bool) {
	n, _, err := unix.Recvfrom(socket, buffer, flags|unix.MSG_DONTWAIT)
	return max(n, 0), isPassing(err)
}

func isPassing(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// awaitInput returns false once the command has ended.
func (r *relay) awaitInput() bool {
	waits := []unix.PollFd{{Fd: int32(r.ended.Fd()), Events: unix.POLLIN}, {Fd: int32(r.callers.Fd()), Events: unix.POLLIN}}
	_, err := unix.Poll(waits, -1)
	return waits[0].Revents == 0 && (err == nil || isPassing(err))
}

func (r *relay) awaitEnd() { _, _ = r.ended.Read(make([]byte, 1)) }

func (r *relay) passOutput() {
	buffer := make([]byte, relayBytes)
	pass := func() (err error) {
		for err == nil {
			var n int
			if n, err = r.near.Read(buffer); err == nil {
				err = r.send(buffer[:n])
			}
		}
		return err
	}
	err := pass()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = r.near.SetReadDeadline(time.Time{}) // it is still open
		err = r.catchUp(buffer)
	} else if errors.Is(err, io.EOF) && !r.over.Load() {
		_ = unix.Shutdown(int(r.callers.Fd()), unix.SHUT_WR) // as the command has; the caller may be gone
	}
	if close(r.caughtUp); err == nil {
		_ = pass() // the writers learn of a failure as from the socket itself
	}
	_ = r.near.CloseRead()
	<-r.inDone
	r.forget()
	r.near.Close()
	r.callers.Close()
}

// catchUp passes on what has been written so far.
func (r *relay) catchUp(buffer []byte) error {
	near, err := r.near.SyscallConn()
	for passed, n := 0, 1; err == nil && n > 0 && passed < socketBytes; passed += n {
		if err = near.Control(func(fd uintptr) { n, _ = receive(int(fd), buffer, 0) }); err == nil {
			err = r.send(buffer[:n])
		}
	}
	return err
}

func (r *relay) send(data []byte) error {
	callers := int(r.callers.Fd())
	for len(data) > 0 {
		n, err := unix.SendmsgN(callers, data, nil, nil, unix.MSG_DONTWAIT)
		if isPassing(err) {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(callers), Events: unix.POLLOUT}}, -1) // the next send fails too
		} else if err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

// carriesFiles says whether descriptors can be sent over a file.
func carriesFiles(file *os.File, info fs.FileInfo) bool {
	return info.Mode()&fs.ModeSocket != 0 && !isInternet(file)
}

func isInternet(file *os.File) (yes bool) {
	raw, err := file.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		switch address, _ := unix.Getsockname(int(fd)); address.(type) {
		case *unix.SockaddrInet4, *unix.SockaddrInet6:
			yes = true
		}
	}) == nil && yes
}
