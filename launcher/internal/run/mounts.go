package run

import (
	"fmt"
	"slices"
	"sync"

	"boxwood/bus"
	"boxwood/services/sandbox"
)

// mounts has one FUSE mount for each caller and tree, so that a tool's runs share caches, locks and mappings.
type mounts struct {
	mu    sync.Mutex
	paths map[[2]string]string
	count int
}

// serve returns the trees with their mounts, which it makes when they are first needed.
func (r *run) serve(caller string, trees []sandbox.Served) ([]sandbox.Served, error) {
	if len(trees) == 0 {
		return nil, nil
	}
	m := &r.mounts
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.paths == nil {
		m.paths = map[[2]string]string{}
	}
	trees = slices.Clone(trees)
	for i, tree := range trees {
		key := [2]string{caller, tree.Path}
		if m.paths[key] == "" {
			m.count++
			path, device, err := r.space.MountFuse(fmt.Sprint("gate", m.count))
			if err == nil {
				// With no copy here, the mount fails as soon as fsd dies.
				err = r.declared[bus.Fsd].Serve(caller, tree, device)
				device.Close()
			}
			if err != nil {
				return nil, fmt.Errorf("the file gate cannot serve %s: %w", tree.Path, err)
			}
			m.paths[key] = path
		}
		trees[i].Mount = m.paths[key]
	}
	return trees, nil
}

// died forgets the mounts of a dead fsd. A sandbox that has one keeps it, and can reach nothing through it.
func (r *run) died(name bus.Identity) {
	if name != bus.Fsd {
		return
	}
	if len(r.plans[r.cfg.Agent.Caller].Profile.Served) > 0 {
		r.Warn("the agent's own process has lost the trees that fsd served; its shell and tools have not, and restarting the box gives them back")
	}
	// A mount that is being made waits for the next fsd, which does not start until this returns.
	go func() {
		r.mounts.mu.Lock()
		defer r.mounts.mu.Unlock()
		clear(r.mounts.paths)
	}()
}
