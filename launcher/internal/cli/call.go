package cli

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
)

// boxCall makes a request of the running box.
type boxCall func(verb bus.Verb, request, reply any) error

// onBox runs a subcommand with a connection to the running box.
func onBox(run func(call boxCall, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		cfg, err := locateBox()
		if err != nil {
			return err
		}
		line := &redialler{boxDir: cfg.BoxDir}
		conn, err := line.connect()
		if err != nil {
			return err
		}
		defer conn.Close()
		return run(line.call, args)
	}
}

// redialler calls whichever run of a box is the current one.
type redialler struct {
	boxDir string
	mu     sync.Mutex
	conn   *bus.Conn
}

func (r *redialler) call(verb bus.Verb, request, result any) error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	return conn.Call(context.Background(), verb, request, result)
}

func (r *redialler) connect() (*bus.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn != nil {
		select {
		case <-r.conn.Closed():
		default:
			return r.conn, nil
		}
	}
	conn, err := control.Connect(r.boxDir)
	if err == nil {
		r.conn = conn
	}
	return conn, err
}
