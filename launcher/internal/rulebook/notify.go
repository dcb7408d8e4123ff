package rulebook

import (
	"bytes"
	"context"
	"os/exec"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/printable"
	"boxwood/services/config"
)

const (
	notifyLimit  = 30 * time.Second
	summaryLimit = 2048 // bytes; the whole request is on stdin
)

type notifier struct {
	config *config.Config
	warn   func(format string, args ...any)
}

// notify runs the operator's command with the held request as JSON on stdin. The
// agent's text never becomes an argument.
func (n notifier) notify(_ bus.Identity, held bus.Held) (bus.None, error) {
	argv := n.config.Approval.Notify
	if len(argv) == 0 {
		n.warn("request %s waits for a person; run `box pending` in another terminal", held.ID)
		return bus.None{}, nil
	}
	request, err := bus.Marshal(held)
	if err != nil {
		return bus.None{}, err
	}
	summary := held.Act.Action + " " + held.Act.Resource()
	ctx, cancel := context.WithTimeout(context.Background(), notifyLimit)
	defer cancel()
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Stdin, command.Dir, command.WaitDelay = bytes.NewReader(append(request, '\n')), "/", time.Second
	command.Env = append(n.config.OutsideEnv(),
		"BOX_NAME="+n.config.Name, "BOX_CONFIG="+n.config.File, "BOX_REQUEST_ID="+held.ID,
		"BOX_REQUEST_WHY="+printable.Line(held.Why), "BOX_REQUEST_SUMMARY="+printable.Line(summary[:min(len(summary), summaryLimit)]))
	if err := command.Run(); err != nil {
		n.warn("approval.notify failed (%v); request %s waits, see `box pending`", err, held.ID)
	}
	return bus.None{}, nil
}
