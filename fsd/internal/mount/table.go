// Package mount is the file system that native programs see: the host's tree, with every operation made
// through the file gate.
//
// It has one node for each path, so a file with two names is decided under the name that was used. The
// kernel caches names, attributes and content, but every open and every listing comes here, and checks that
// the path still holds the file that the kernel knows. When it does not, ESTALE has the kernel look again.
package mount

import (
	"errors"
	"os"
	"sync"

	"boxwood/bus"
	"boxwood/services/filegate"
	"boxwood/services/link"
)

// Table holds a run's mounts.
type Table struct {
	Mediator filegate.Mediator
	// Denied hears the text of each refusal.
	Denied func(caller, text string)

	mu     sync.Mutex
	mounts map[string][]*fileSystem
}

// Answer serves one request of bus.ServiceMounts.
func (t *Table) Answer(conn *link.Conn) {
	defer conn.Close()
	var request bus.Mount
	files, err := conn.Receive(&request)
	defer link.CloseAll(files)
	switch {
	case err != nil:
	case len(files) == 0:
		t.CatchUp(request.Caller)
	default:
		err = t.Serve(&request, files[0])
	}
	reply := ""
	if err != nil {
		reply = err.Error()
	}
	_ = conn.Send(reply) // without a reply, the launcher starts nothing
}

// Serve begins to serve a tree on a mounted FUSE descriptor, which stays the caller's.
func (t *Table) Serve(request *bus.Mount, device *os.File) error {
	if len(request.Files.Reach) != 1 {
		return errors.New("a mount serves one tree")
	}
	fs, err := serve(request, t.Mediator, func(text string) { t.Denied(request.Caller, text) }, device)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.mounts == nil {
		t.mounts = map[string][]*fileSystem{}
	}
	t.mounts[request.Caller] = append(t.mounts[request.Caller], fs)
	return nil
}

// CatchUp returns once the kernel has dropped what it had cached of earlier changes.
func (t *Table) CatchUp(caller string) {
	t.mu.Lock()
	mounts := t.mounts[caller]
	t.mu.Unlock()
	for _, fs := range mounts {
		fs.catchUp()
	}
}
