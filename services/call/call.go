// Package call runs a command in another process: the caller passes arguments
// and descriptors, relays signals, and gets the exit status. A caller that goes
// away ends its command.
package call

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"boxwood/services/link"
)

// The statuses that the box itself gives.
const (
	Failed   = 125
	Refused  = 126
	NotFound = 127
)

// ScriptDescriptor is the number under which the forwarder passes the file of
// `bash FILE`, when the agent's own grants let it be opened.
const ScriptDescriptor = 255

// A Request is a command to run.
type Request struct {
	Argv  Words `json:"argv"`
	Env   Words `json:"env"`
	Dir   Word  `json:"dir"`
	Umask int   `json:"umask"`
	// Numbers gives each descriptor its number. Without it they are 0, 1, 2 and onwards.
	Numbers []int `json:"numbers,omitzero"`
	// Names has a path for each descriptor that the file gate may have opened, and by which a tool could do more
	// than has been decided. The others have "".
	Names Words `json:"names,omitzero"`
	// Announce asks the shell for a Started frame once it has found Argv[0].
	Announce bool `json:"announce,omitzero"`

	// For the launcher's spawn service: the shell:spawn permit that it checks,
	// and the resolved program or the MCP server to start.
	Permit  string `json:"permit,omitzero"`
	Program Word   `json:"program,omitzero"`
	Server  string `json:"server,omitzero"`
}

// Traceparent is the trace that the command's acts belong to, or "".
func (r *Request) Traceparent() string {
	const longest = 255
	for _, variable := range r.Env {
		if value, found := strings.CutPrefix(variable, "TRACEPARENT="); found && len(value) <= longest {
			return value
		}
	}
	return ""
}

// Name returns the entry of Names for the descriptor at an index.
func (r *Request) Name(index int) string {
	if index < len(r.Names) {
		return r.Names[index]
	}
	return ""
}

// MaxNumber is the highest number of a descriptor.
const MaxNumber = 1023

// number gives Numbers their default, or checks that they suit the files.
func (r *Request) number(files int) error {
	if r.Numbers == nil {
		for n := range files {
			r.Numbers = append(r.Numbers, n)
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(r.Numbers)))
	if len(r.Numbers) != files || len(distinct) != files || files > 0 && (distinct[0] < 0 || distinct[files-1] > MaxNumber) {
		return fmt.Errorf("the request is malformed: each descriptor needs a number of its own, from 0 to %d", MaxNumber)
	}
	return nil
}

// An Exit ends a call.
type Exit struct {
	Status int `json:"status"` // 128+n after signal n
	// Signal is set when the command is known to have died of a signal.
	Signal int `json:"signal,omitzero"`
	// Error says why the command could not be run.
	Error string `json:"error,omitzero"`
}

// Started comes before the Exit, unless the program was not found. See Request.Announce.
type Started struct {
	Started bool `json:"started"`
}

// A Signal is what a caller sends after its Request.
type Signal struct {
	Signal syscall.Signal `json:"signal"`
}

// Run makes a call on conn, which it closes, and waits for the exit. When ctx
// ends, so does the command. Any error comes with the status Failed, unless the
// other side named another.
func Run(ctx context.Context, conn *link.Conn, request *Request, files []*os.File, signals <-chan os.Signal) (int, error) {
	if err := conn.Send(request, files...); err != nil {
		conn.Close()
		return Failed, fmt.Errorf("the box could not start the command: %w", err)
	}
	return Wait(ctx, conn, signals)
}

// Wait is the second half of Run, for a caller that sends the Request itself
// in order to close its copies of the descriptors.
func Wait(ctx context.Context, conn *link.Conn, signals <-chan os.Signal) (int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer conn.Close()
		for {
			select {
			case signal := <-signals:
				number, _ := signal.(syscall.Signal)
				_ = conn.Send(Signal{number}) // a broken link fails the Receive below
			case <-ctx.Done():
				return
			}
		}
	}()
	var exit Exit
	files, err := conn.Receive(&exit)
	link.CloseAll(files)
	switch {
	case err != nil && ctx.Err() != nil:
		return Failed, context.Cause(ctx)
	case err != nil:
		return Failed, fmt.Errorf("the box failed while running the command; try it again: %w", err)
	case exit.Error != "":
		return exit.Status, errors.New(exit.Error)
	}
	return exit.Status, nil
}

// A Call is a Request as the serving side sees it. Each file has its number.
type Call struct {
	Request
	// Files are closed when the handler returns, if it has not closed them.
	Files   []*os.File
	Signals <-chan syscall.Signal
}

// Serve answers the one call on conn, and closes it. The handler's context ends
// when the caller goes away before the handler has returned.
func Serve(conn *link.Conn, handle func(context.Context, *Call) Exit) {
	defer conn.Close()
	signals := make(chan syscall.Signal, 16)
	call := &Call{Signals: signals}
	files, err := conn.Receive(&call.Request)
	if err == nil {
		err = call.number(len(files))
	}
	if err != nil {
		link.CloseAll(files)
		_ = conn.Send(Exit{Status: Failed, Error: err.Error()}) // the caller may be gone
		return
	}
	call.Files = files
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		defer cancel()
		relaySignals(conn, signals)
	}()
	exit := handle(ctx, call)
	link.CloseAll(call.Files)
	_ = conn.Send(exit) // the caller may be gone
}

func relaySignals(conn *link.Conn, signals chan<- syscall.Signal) {
	for {
		var message Signal
		files, err := conn.Receive(&message)
		link.CloseAll(files)
		if err != nil {
			return
		}
		select {
		case signals <- message.Signal:
		default: // signals coalesce, as the kernel's do
		}
	}
}
