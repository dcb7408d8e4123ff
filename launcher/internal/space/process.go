package space

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/call"
	"boxwood/services/link"
	"boxwood/services/sandbox"
	"boxwood/services/sandbox/jail"
)

// ABIVariable caps the Landlock ABI, to try a box as it runs on an older kernel.
const ABIVariable = "BOXWOOD_LANDLOCK_ABI"

// A Command is a program and its sandbox.
type Command struct {
	Profile   sandbox.Profile
	Path, Dir string
	Args, Env []string
	Files     map[int]*os.File
	Umask     *int
	// Folders exist inside, as Dir does, even if no grant covers them.
	Folders []string
	// Terminal is the number of the descriptor that becomes the controlling terminal.
	Terminal *int
	// Lasting says that the program should outlast a restart of the file gate.
	Lasting bool
	// Brisk is for a Go program that mostly waits for messages: see slackenTimers.
	Brisk bool
}

// A Process is a sandbox, and the program in it.
type Process struct {
	// Pid is set by Run.
	Pid int
	// Stopped receives a value when the program has been stopped by a signal.
	Stopped chan struct{}

	conn   *link.Conn
	leader *leader
	done   chan struct{}
	gone   chan struct{}
	status int
}

// Prefork has a sandbox's box-init start up before its command is known.
func (s *Space) Prefork() {
	if len(s.spare) > 0 {
		return
	}
	if p, err := s.begin(protocol.Request{Fork: true}); err == nil { // else Prepare will fail too, and say why
		select {
		case s.spare <- p:
		default:
			p.Kill()
		}
	}
}

// parentFor begins the process that will start a program.
func (s *Space) parentFor(profile *sandbox.Profile) (*Process, error) {
	if !needsInit(profile) {
		return s.begin(protocol.Request{Direct: true})
	}
	select {
	case p := <-s.spare:
		if p.silent() {
			return p, nil
		}
		p.Kill()
	default:
	}
	return s.begin(protocol.Request{Fork: true})
}

// silent is false of a spare that has died, since the keeper has reported that.
func (p *Process) silent() (silent bool) {
	raw, err := p.conn.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		silent = err == syscall.EAGAIN
	}) == nil && silent
}

func (s *Space) begin(request protocol.Request) (*Process, error) {
	conn, err := s.send(request)
	if err != nil {
		return nil, err
	}
	return &Process{conn: conn, Stopped: make(chan struct{}, 1), done: make(chan struct{}), gone: make(chan struct{})}, nil
}

// Prepare has a sandbox built. The caller may close the command's files afterwards.
func (s *Space) Prepare(c Command) (*Process, error) {
	if err := s.Opened(); err != nil {
		return nil, err
	}
	start := protocol.Start{
		Jail: jail.Spec{
			Profile: c.Profile, ScratchSource: filepath.Join(s.dir, protocol.ScratchName), TempDir: s.tempDir,
			Folders: append(slices.Clip(c.Folders), c.Dir), Remount: c.Lasting && len(c.Profile.Served) > 0,
		},
		Path: call.Word(c.Path), Dir: call.Word(c.Dir), Args: c.Args, Env: c.Env,
		Numbers: slices.Sorted(maps.Keys(c.Files)), Umask: c.Umask, Terminal: c.Terminal,
	}
	start.Jail.MaxLandlock, _ = strconv.Atoi(os.Getenv(ABIVariable)) // unset, there is no cap
	if c.Terminal != nil {
		start.Jail.Console = c.Files[*c.Terminal].Name()
	}
	if !c.Brisk {
		start.TimerSlack = s.usualSlack
	}
	if err := render(&start); err != nil {
		return nil, err
	}
	var files []*os.File
	for _, number := range start.Numbers {
		files = append(files, c.Files[number])
	}
	p, err := s.parentFor(&c.Profile)
	if err != nil {
		return nil, err
	}
	if err := p.conn.Send(start, append(files, s.shared...)...); err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}

// Run lets the prepared program run, and returns once it does.
func (p *Process) Run() error {
	_ = p.conn.Send(protocol.Order{}) // a sandbox that has failed has left its reason
	var reply protocol.Reply
	_, err := p.conn.Receive(&reply)
	switch {
	case err != nil:
		err = fmt.Errorf("box-init did not answer: %w", err)
	case reply.Error != "":
		err = errors.New(reply.Error)
	case reply.Status != nil:
		err = fmt.Errorf("box-init ended with status %d", *reply.Status)
	default:
		p.Pid = reply.Pid
		p.leader = findLeader(reply.Pid)
	}
	if err != nil {
		p.conn.Close()
		return err
	}
	go p.watch()
	return nil
}

// watch goes on past the program's exit, since its children may outlive it in the sandbox.
func (p *Process) watch() {
	defer close(p.gone)
	defer p.conn.Close()
	defer p.leader.release()
	exited := false
	for {
		var reply protocol.Reply
		_, err := p.conn.Receive(&reply)
		if !exited && (err != nil || reply.Status != nil) {
			exited, p.status = true, 128+int(syscall.SIGKILL)
			if err == nil {
				p.status = *reply.Status
			}
			close(p.done)
		}
		if err != nil {
			return
		}
		if reply.Stopped {
			select {
			case p.Stopped <- struct{}{}:
			default:
			}
		}
	}
}

// Signal signals the program's process group.
func (p *Process) Signal(signal syscall.Signal) { p.order(protocol.Order{Signal: signal, Group: true}) }

// SignalAlone signals the program, and not its children.
func (p *Process) SignalAlone(signal syscall.Signal) { p.order(protocol.Order{Signal: signal}) }

// Remount gives a Lasting program new mounts of its served trees.
func (p *Process) Remount(trees []sandbox.Served) { p.order(protocol.Order{Remount: trees}) }

func (p *Process) order(order protocol.Order) {
	_ = p.conn.Send(order) // the sandbox may have ended
}

// Kill ends everything in the sandbox.
func (p *Process) Kill() {
	if p.leader == nil {
		p.conn.Close()
		return
	}
	p.leader.kill(p.conn)
}

// Done is closed when the program has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Gone is closed when the program's children have ended too.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Wait returns the program's status: 128+n after signal n.
func (p *Process) Wait() int {
	<-p.done
	return p.status
}
