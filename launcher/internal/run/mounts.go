package run

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/launcher/internal/space"
	"boxwood/services/sandbox"
)

// mounts has one FUSE mount for each caller and tree, so that a tool's runs share caches, locks and mappings.
type mounts struct {
	mu   sync.Mutex
	made map[string]mount
	// deaths counts fsd's. A mount is served only by the fsd that it was made for.
	deaths atomic.Int64
	agent  atomic.Pointer[space.Process]
}

type mount struct {
	path   string
	deaths int64
}

// serve returns the trees with their mounts, which it makes when they are first needed.
func (r *run) serve(caller string, trees []sandbox.Served) ([]sandbox.Served, error) {
	if len(trees) == 0 {
		return nil, nil
	}
	m := &r.mounts
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.made == nil {
		m.made = map[string]mount{}
	}
	trees = slices.Clone(trees)
	slices.SortFunc(trees, func(a, b sandbox.Served) int { return strings.Compare(a.Path, b.Path) })
	for i, tree := range trees {
		name, deaths := fmt.Sprintf("%s-%.8x", caller, sha256.Sum256([]byte(tree.Path))), m.deaths.Load()
		if made, ok := m.made[name]; !ok || made.deaths != deaths {
			path, device, err := r.space.MountFuse(name)
			if err == nil {
				// With no copy here, the mount fails as soon as fsd dies.
				err = r.declared[bus.Fsd].Serve(caller, tree, device)
				device.Close()
			}
			if err != nil {
				return nil, fmt.Errorf("the file gate cannot serve %s: %w", tree.Path, err)
			}
			m.made[name] = mount{path, deaths}
		}
		trees[i].Mount = m.made[name].path
	}
	return trees, nil
}

// died gives up the mounts of a dead fsd, through which nothing can be reached. The agent gets new ones
// from the next fsd, and other processes when they next start.
func (r *run) died(name bus.Identity) {
	if name != bus.Fsd {
		return
	}
	r.mounts.deaths.Add(1)
	profile := &r.plans[r.cfg.Agent.Caller].Profile
	agent := r.mounts.agent.Load()
	if agent == nil || len(profile.Served) == 0 {
		return
	}
	go func() {
		trees, err := r.serve(r.cfg.Agent.Caller, profile.Served)
		if err != nil {
			return // that fsd has died too, and brings this round again
		}
		agent.Remount(trees)
		for _, tree := range trees {
			if !profile.CanRemount(tree.Path) {
				r.Warn("the agent's own process has lost %s, which fsd served; restart the box to give it back", tree.Path)
			}
		}
	}()
}
