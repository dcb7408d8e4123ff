package supervise

import (
	"bufio"
	"cmp"
	"context"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/space"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

// readyWithin is long because historyd may have a long history to read back.
const readyWithin = 2 * time.Minute

// A process is one life of a daemon.
type process struct {
	*space.Process
	link *link.Conn
	// finished is closed when the daemon has said so.
	finished chan struct{}
	// ready and asked, which says that the operator ended it, are under the daemon's lock.
	ready, asked bool
}

// Send sends on the daemon's link, and gives up on one that has stopped reading.
func (p *process) Send(message any, files ...*os.File) error {
	return errors.Join(p.link.SetWriteDeadline(time.Now().Add(bus.Patience)), p.link.Send(message, files...))
}

// end asks the process to finish up, and kills it if it is still there after grace.
func (p *process) end(grace time.Duration) {
	_ = p.link.CloseWrite() // it may be gone already
	time.AfterFunc(grace, p.Kill)
}

// live runs the daemon once, and says how that ended.
func (d *daemon) live() (process, error) {
	d.update(func() { d.starts++ })
	p, err := d.start()
	if err != nil {
		err = fmt.Errorf("%s cannot start: %w", d.name, err)
		d.update(func() { d.settled, d.failure = d.starts, err })
		return process{}, err
	}
	defer p.link.Close()
	d.update(func() { d.current = p })
	select {
	case <-d.ending: // end has missed this process
		p.Kill()
	default:
	}
	reason := d.hear(p)
	timer := time.AfterFunc(restartGrace, p.Kill) // its link is of no more use
	status := p.Wait()
	timer.Stop()
	err = cmp.Or(reason, fmt.Errorf("%s ended with status %d", d.name, status))
	var life process
	d.update(func() {
		if life, d.current = *p, nil; !p.ready {
			d.settled, d.failure = d.starts, err
		}
	})
	select {
	case <-d.ending:
		if reason != nil && life.ready {
			d.Warn("%v", reason)
		}
	default:
		d.Died(d.name)
		if slices.Contains(bus.Routes[bus.VerbAsk].From, d.name) {
			// Without an answer policyd is down too, and the next one finds these permits open.
			_ = d.Conn.Call(context.Background(), bus.VerbGone, bus.Gone{Mediator: d.name}, nil)
		}
	}
	return life, err
}

func (d *daemon) start() (_ *process, err error) {
	p := &process{finished: make(chan struct{})}
	command := space.Command{Dir: "/", Args: d.command.Args, Env: d.Env, Profile: d.Profile, Files: map[int]*os.File{}, Brisk: true}
	if command.Path, err = filepath.EvalSymlinks(d.command.Args[0]); err != nil {
		return nil, fmt.Errorf("%w; install it beside box-launch", err)
	}
	if d.LateProfile != nil {
		command.Profile = d.LateProfile()
	}
	d.Complete(&command.Profile)
	command.Profile.Grants = append(slices.Clip(command.Profile.Grants), sandbox.Grant{Path: command.Path, Access: sandbox.Exec})
	command.Profile.Libraries = command.Profile.Libraries || needsLoader(command.Path)

	var errs [4]error
	var output *os.File
	command.Files[0], errs[0] = os.Open(os.DevNull)
	output, command.Files[1], errs[1] = os.Pipe()
	command.Files[2] = command.Files[1]
	command.Files[bus.BusDescriptor], errs[2] = d.Broker.Socket(d.name)
	p.link, command.Files[bus.LinkDescriptor], errs[3] = link.Pair()
	go d.relay(output)
	if err = errors.Join(errs[:]...); err == nil {
		p.Process, err = d.Space.Prepare(command)
	}
	link.CloseAll(slices.Collect(maps.Values(command.Files)))
	if err == nil {
		if err = d.run(p); err != nil {
			p.Kill()
		}
	}
	if err != nil && p.link != nil {
		p.link.Close()
	}
	return p, err
}

// run builds the daemon's setup while its sandbox is built and its program loads.
func (d *daemon) run(p *process) error {
	running := make(chan error, 1)
	go func() { running <- p.Run() }()
	welcome, files, err := d.welcome()
	if err = cmp.Or(<-running, err); err != nil {
		return err
	}
	_ = p.Send(welcome, files...) // a daemon that has died is reported by its status
	return nil
}

func (d *daemon) welcome() (welcome bus.Welcome, files []*os.File, err error) {
	welcome.Identity = d.name
	for _, named := range []map[string]*os.File{d.Files, d.Listeners} {
		for name, file := range named {
			welcome.Files, files = append(welcome.Files, name), append(files, file)
		}
	}
	setup, err := d.Setup()
	if err == nil {
		welcome.Setup, err = json.Marshal(setup)
	}
	return welcome, files, err
}

// needsLoader says whether a program is dynamically linked, as a swapped one may be.
func needsLoader(program string) bool {
	file, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	return slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
}

// hear serves the daemon's link until it ends, and returns the reason that the daemon gave, if any.
func (d *daemon) hear(p *process) (reason error) {
	late := time.AfterFunc(readyWithin, p.Kill)
	defer late.Stop()
	go func() {
		// The far end of the link may be open elsewhere, on its way to another daemon.
		p.Wait()
		_ = p.link.CloseRead()
	}()
	for {
		var notice bus.Notice
		files, err := p.link.Receive(&notice)
		if errors.Is(err, link.ErrLostFiles) {
			d.Warn("a call of %s failed: %v", d.name, err)
			continue
		} else if err != nil {
			return reason
		}
		if notice.Dial != "" && len(files) == 1 {
			go d.Pass(d.name, notice.Dial, files[0]) //nolint:errcheck // the dialler finds its socket closed
			continue
		}
		link.CloseAll(files)
		for _, warning := range notice.Warnings {
			d.Warn("%s", warning)
		}
		if notice.Finished {
			close(p.finished)
			return reason
		} else if notice.Error != "" {
			reason = errors.New(notice.Error)
		} else if notice.Ready {
			late.Stop()
			d.update(func() { p.ready, d.settled, d.failure = true, d.starts, nil })
		}
	}
}

// relay shows what a daemon prints. No daemon is given the operator's terminal.
func (d *daemon) relay(output *os.File) {
	defer output.Close()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		d.Warn("%s: %s", d.name, lines.Text())
	}
	_, _ = io.Copy(io.Discard, output) // after an endless line
}
