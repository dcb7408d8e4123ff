package system

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
)

// A lockable is a stream that has a file of the kernel's behind it.
type lockable interface{ Flock(how int) error }

// Flock is util-linux's flock. It polls, since a wait in the kernel would not end with the call.
func Flock(p *gnu.Program) {
	p.Trouble = 64
	options, args := p.Parse("+ s|shared x|e|exclusive u|unlock n|nb|nonblock|nonblocking w|wait|timeout: E|conflict-exit-code: o|close")
	if len(args) == 0 {
		p.Usagef("not enough arguments")
	}
	name, child := args[0], args[1:]
	if len(child) > 0 && (child[0] == "-c" || child[0] == "--command") {
		if len(child) != 2 {
			p.Fatalf("%s requires exactly one command argument", child[0])
		}
		child = []string{"sh", "-c", child[1]}
	}
	file := openLock(p, name, len(child) == 0)
	defer func() { _ = file.Close() }()

	how := cmp.Or(map[string]int{"s": syscall.LOCK_SH, "u": syscall.LOCK_UN}[options.Last("s", "x", "u")], syscall.LOCK_EX)
	patience, start := p.Duration(options.Value("w", "1e9")), time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		err := error(syscall.EBADF)
		if file, ok := file.(lockable); ok {
			err = file.Flock(how | syscall.LOCK_NB)
		}
		switch {
		case err == nil && len(child) == 0:
			return
		case err == nil:
			p.Exit(p.Execute(command.Child{Args: child}))
		case !errors.Is(err, syscall.EWOULDBLOCK):
			p.Trouble = 65
			p.Fatalf("%s: %v", name, err)
		case options.Has("n") || time.Since(start) >= patience:
			p.Exit(p.Count(options.Value("E", "1"), 0, "exit code"))
		}
		p.Sleep(pause)
	}
}

func openLock(p *gnu.Program, name string, isDescriptor bool) command.Stream {
	if isDescriptor {
		if _, rest := gnu.CutDigits(name); rest != "" || name == "" {
			p.Fatalf("bad file descriptor: '%s'", name)
		}
		file, err := p.Open("/dev/fd/"+name, os.O_RDONLY, 0)
		if err != nil {
			p.Trouble = 65
			p.Fatalf("%s: %v", name, syscall.EBADF)
		}
		return file
	}
	// A file that exists is only read.
	file, err := p.Open(name, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = p.Open(name, os.O_WRONLY|os.O_CREATE, 0o666)
	}
	if err != nil {
		p.Trouble = 66
		p.Fatalf("cannot open lock file %s: %v", name, err)
	}
	return file
}
