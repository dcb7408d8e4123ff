package cli

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/operator"
	"boxwood/launcher/internal/watch"
	"boxwood/services/history"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:     "watch",
		Short:   "Show decisions, budgets and waiting requests live, and answer those",
		GroupID: groupSee,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
				return errors.New("watch needs a terminal; without one, use `box log --follow` and `box pending`")
			}
			c, err := locateBox()
			if err != nil {
				return err
			}
			line := &redialler{boxDir: c.BoxDir}
			return watch.Run(watch.Box{Name: c.Name, History: history.In(c.BoxDir), Operator: operator.Name(), Call: line.call})
		},
	})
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
