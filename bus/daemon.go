package bus

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"boxwood/services/link"
)

// The descriptors that a daemon starts with.
const (
	BusDescriptor  = 3
	LinkDescriptor = 4
)

// A Welcome is the launcher's first message on a daemon's link. It never
// crosses the bus, so it may hold secrets.
type Welcome struct {
	Identity Identity        `json:"identity"`
	Setup    json.RawMessage `json:"setup"`
	Files    []string        `json:"files"` // a name for each descriptor that comes with it
}

// An Incoming is each later message from the launcher, with one descriptor: a
// socket on which another daemon has dialled a service.
type Incoming struct {
	Service Service  `json:"service"`
	From    Identity `json:"from"`
}

// A Notice is a message from a daemon to the launcher.
type Notice struct {
	// Dial asks that the one descriptor be passed to a service. The launcher
	// refuses by closing it.
	Dial Service `json:"dial,omitzero"`
	// Ready says that the daemon serves; Warnings are for the operator.
	Ready    bool     `json:"ready,omitzero"`
	Warnings []string `json:"warnings,omitzero"`
	// Finished says that the daemon has only its exit left, which the end of a run need not wait for.
	Finished bool `json:"finished,omitzero"`
	// Error says why the daemon cannot serve.
	Error string `json:"error,omitzero"`
}

// A Daemon is a process's place in the box.
type Daemon struct {
	*Conn
	// Files are the descriptors from the launcher, by name.
	Files map[string]*os.File

	link     *link.Conn
	done     chan struct{}
	mediator *Mediator
	mu       sync.Mutex
	services map[Service]chan Dialled
}

// Dialled is a direct socket from another daemon.
type Dialled struct {
	*link.Conn
	From Identity
}

// Main is a daemon's whole main function. It joins the box, decodes the setup
// and calls run, which calls Ready once it serves and returns after Done. An
// error from run goes to the launcher, which shows it to the operator.
func Main[Setup any](run func(*Daemon, *Setup) error) {
	var setup Setup
	d, err := Join(&setup)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\nbox-launch starts this program; run `box-launch box.toml`.\n", os.Args[0], err)
		os.Exit(1)
	}
	go d.endWithBus()
	if err := run(d, &setup); err != nil {
		d.fail(err)
	}
	d.Close()
}

func (d *Daemon) fail(err error) {
	_ = d.link.Send(Notice{Error: err.Error()}) // if the launcher is gone, there is nobody to tell
	os.Exit(1)
}

// endWithBus ends a daemon that the bus has dropped, as it does one that stops
// reading for long. The launcher starts another, with a new connection.
func (d *Daemon) endWithBus() {
	<-d.Closed()
	select {
	case <-d.done:
	case <-time.After(time.Second):
		d.fail(fmt.Errorf("%s lost its connection to the bus", d.Identity))
	}
}

// Join takes up the descriptors that the launcher gave this process.
func Join(setup any) (*Daemon, error) {
	launcher, err := link.FromFile(os.NewFile(LinkDescriptor, "link"))
	if err != nil {
		return nil, err
	}
	socket, err := link.FromFile(os.NewFile(BusDescriptor, "bus"))
	if err != nil {
		return nil, err
	}
	var welcome Welcome
	files, err := launcher.Receive(&welcome)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(welcome.Setup, setup); err != nil {
		return nil, err
	}
	d := &Daemon{Files: map[string]*os.File{}, link: launcher, done: make(chan struct{}), services: map[Service]chan Dialled{}}
	for i, file := range files {
		d.Files[welcome.Files[i]] = file
	}
	if d.Conn, err = Connect(socket, welcome.Identity); err != nil {
		return nil, err
	}
	d.mediator = NewMediator(d.Conn)
	go d.hearLauncher()
	return d, nil
}

// Ready tells the launcher that the daemon serves.
func (d *Daemon) Ready(warnings ...string) error {
	return d.link.Send(Notice{Ready: true, Warnings: warnings})
}

// Done is closed when the launcher ends the link: the daemon is to finish up and exit.
func (d *Daemon) Done() <-chan struct{} { return d.done }

// Mediator returns the daemon's way to ask and report.
func (d *Daemon) Mediator() *Mediator { return d.mediator }

// Close sends the outcomes that still wait, and leaves the bus.
func (d *Daemon) Close() {
	d.mediator.Flush()
	d.Conn.Close()
	_ = d.link.Send(Notice{Finished: true}) // the exit says so too
}

// Dial opens a direct socket to a service, whose daemon is started if need be.
func (d *Daemon) Dial(service Service) (*link.Conn, error) {
	near, far, err := link.Pair()
	if err != nil {
		return nil, err
	}
	defer far.Close()
	if err := d.link.Send(Notice{Dial: service}, far); err != nil {
		near.Close()
		return nil, err
	}
	return near, nil
}

// Accept delivers the sockets on which others dial one of the daemon's services.
func (d *Daemon) Accept(service Service) <-chan Dialled { return d.queue(service) }

func (d *Daemon) queue(service Service) chan Dialled {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.services[service] == nil {
		d.services[service] = make(chan Dialled, 64)
	}
	return d.services[service]
}

func (d *Daemon) hearLauncher() {
	defer close(d.done)
	for {
		var incoming Incoming
		files, err := d.link.Receive(&incoming)
		if errors.Is(err, link.ErrLostFiles) {
			fmt.Fprintln(os.Stderr, "a call failed:", err)
		} else if err != nil {
			return
		}
		for _, file := range files {
			if conn, err := link.FromFile(file); err != nil {
				fmt.Fprintln(os.Stderr, "a call failed:", err)
			} else {
				d.queue(incoming.Service) <- Dialled{conn, incoming.From}
			}
		}
	}
}
