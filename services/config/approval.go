package config

import (
	"time"
)

// Approval is the [approval] table.
type Approval struct {
	Notify  []string // a command, with an absolute program, that is run when a request is held
	Timeout time.Duration
}

func readApproval(t *table) Approval {
	return Approval{Notify: t.outsideCommand("notify", "/"), Timeout: t.duration("timeout", 5*time.Minute)}
}
