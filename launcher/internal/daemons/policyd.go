package daemons

import (
	"boxwood/bus"
	"boxwood/launcher/internal/rulebook"
)

func init() { Register(string(bus.Policyd), policyd) }

// policyd's sandbox is empty: it has the bus, and nothing else.
func policyd(b *Box) (*Daemon, error) {
	book, err := rulebook.New(b.Config, rulebook.Run{
		ID: b.RunID, Policy: string(b.Policy), Observe: b.Observe, Labels: b.Labels, Grants: b.Grants,
	})
	if err != nil {
		return nil, err
	}
	return &Daemon{
		Eager:    true,
		Env:      []string{"GOMAXPROCS=1"}, // one goroutine decides, and waking a second thread for each message costs more than it gives
		Setup:    func() (any, error) { return book.Setup(), nil },
		Describe: func(status *bus.Status) { status.Paused = book.Setup().Halt.Paused },
		Attach: func(conn *bus.Conn) error {
			return book.Serve(conn, func(format string, args ...any) { b.Warn(format, args...) })
		},
	}, nil
}
