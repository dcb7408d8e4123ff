package bus

import (
	"time"

	"boxwood/services/link"
)

// FsdSetup is fsd's setup. Each Mount brings its own settings.
type FsdSetup struct{}

// A Mount is the request of ServiceMounts, and comes with a mounted FUSE descriptor. The reply is an
// error's text, or empty once the tree is served. With no descriptor, the request asks fsd to catch up
// with the changes that were made around the caller's mounts.
type Mount struct {
	Caller string
	// Files has the tree as its one Reach.
	Files FileSettings
	// Mediated says that the policy decides each operation. Otherwise only the floors apply.
	Mediated bool
	// NoRead and NoList take away what a direct grant does not give.
	NoRead, NoList bool
}

// DenialsRequest is the request of ServiceDenials. The reply is a list of texts.
type DenialsRequest struct {
	Caller string
	Since  time.Time
}

// FileDenials gives the text of the last few refusals that a caller's native programs have met, since
// all that they saw was EACCES. It gives none if fsd does not answer.
func (d *Daemon) FileDenials(caller string, since time.Time) []string {
	conn, err := d.Dial(ServiceDenials)
	if err != nil {
		return nil
	}
	defer conn.Close()
	var texts []string
	if conn.SetDeadline(time.Now().Add(5*time.Second)) == nil && conn.Send(DenialsRequest{caller, since}) == nil {
		files, _ := conn.Receive(&texts)
		link.CloseAll(files)
	}
	return texts
}
