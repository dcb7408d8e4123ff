package spawn

import (
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/daemons"
	"boxwood/services/call"
	"boxwood/services/sandbox"
)

// narrow replaces with a pipe each file that the program could open again, through /proc, for more than
// it was given. Such a descriptor leads into its opener's mounts, where the program's masks and served
// trees are not. It does the same for one that has a name in the call, whose mode the program may not
// change. settle, called when the program has exited, brings each file up to date.
func (s *Service) narrow(job *daemons.Job, c *call.Call) (settle func(), err error) {
	var settlers []func()
	settle = func() {
		for _, settle := range settlers {
			settle()
		}
	}
	var named []int
	for i, number := range c.Numbers {
		if c.Name(i) != "" {
			named = append(named, number)
		}
	}
	// Output and errors that go to one file keep their order.
	outputs := map[os.FileInfo]*os.File{}
next:
	for number, file := range job.Files {
		info, err := file.Stat()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		path, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(file.Fd())))
		flags, flagsErr := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
		if err = errors.Join(err, flagsErr); err != nil {
			return settle, err
		}
		inHostTmp := slices.ContainsFunc(s.Box.Tables.HostTmp, func(tree string) bool { return sandbox.Within(path, tree) })
		gained, relay := job.Profile.GainedByReopening(path, inHostTmp), relayInput
		switch mode := flags & unix.O_ACCMODE; {
		case flags&unix.O_PATH != 0:
			return settle, errors.New("a descriptor that only names a file cannot be given to a program")
		case slices.Contains(named, number), mode == unix.O_RDONLY && gained.Has(sandbox.Write):
		case mode == unix.O_WRONLY && gained.Has(sandbox.Read):
			for other, pipe := range outputs {
				if os.SameFile(info, other) {
					job.Files[number] = pipe
					continue next
				}
			}
			relay = relayOutput
		case mode == unix.O_ACCMODE && gained != 0:
			return settle, errors.New("a descriptor that neither reads nor writes cannot be given to a program")
		default:
			continue
		}
		own, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return settle, err
		}
		theirs, settler, err := relay(os.NewFile(uintptr(own), path))
		if err != nil {
			unix.Close(own)
			return settle, err
		}
		theirs.Fd() // switches to the blocking mode that a program expects
		job.Files[number], settlers = theirs, append(settlers, settler)
		if flags&unix.O_ACCMODE == unix.O_WRONLY {
			outputs[info] = theirs
		}
	}
	return settle, nil
}

// relayOutput goes on after settle, for children that the program has left.
func relayOutput(file *os.File) (theirs *os.File, settle func(), err error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	caughtUp := make(chan struct{})
	go func() {
		catchUp := sync.OnceFunc(func() { close(caughtUp) })
		defer catchUp()
		defer file.Close()
		defer ours.Close() // after a failed write, the program's next one fails too
		// The wrapper keeps io.Copy from splicing, which could leave bytes in a pipe of its own.
		to := struct{ io.Writer }{file}
		if _, err := io.Copy(to, ours); errors.Is(err, os.ErrDeadlineExceeded) && ours.SetReadDeadline(time.Time{}) == nil {
			if _, err := io.CopyN(to, ours, unread(ours)); err == nil {
				catchUp()
				_, _ = io.Copy(to, ours)
			}
		}
	}()
	return theirs, func() {
		_ = ours.SetReadDeadline(time.Now()) // the copy may be over
		<-caughtUp
		theirs.Close()
	}, nil
}

// relayInput leaves the file's offset after what the program has read, as the file itself would.
func relayInput(file *os.File) (theirs *os.File, settle func(), err error) {
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	sent, settled := make(chan int64), make(chan struct{})
	go func() {
		defer file.Close()
		defer ours.Close()
		from := func(offset int64) io.Reader { return io.NewSectionReader(file, offset, math.MaxInt64-offset) }
		n, err := io.Copy(ours, from(start))
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			ours.Close()
		}
		sent <- n
		if <-settled; ours.SetWriteDeadline(time.Time{}) == nil {
			_, _ = io.Copy(ours, from(start+n)) // it ends when no child has the pipe
		}
	}()
	return theirs, func() {
		defer close(settled)
		defer theirs.Close()
		_ = ours.SetWriteDeadline(time.Now()) // the copy may be over
		if read := <-sent - unread(theirs); read > 0 {
			_, _ = file.Seek(start+read, io.SeekStart) // it has been seen to seek
		}
	}, nil
}

func unread(pipe *os.File) int64 {
	var count int
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { count, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) }) // a pipe always tells
	}
	return int64(count)
}
