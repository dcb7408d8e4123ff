package run

import (
	"os"
	"slices"

	"boxwood/launcher/internal/discovery"
	"boxwood/services/config"
)

// standIn adapts an accepted config to a run in which something else takes the agent's place.
func (r *run) standIn() error {
	if !r.Shell && !r.Discover {
		return nil
	}
	// Neither talks to the model, so neither should need its key.
	r.cfg.Egress = slices.DeleteFunc(r.cfg.Egress, func(route config.Egress) bool {
		return route.Secret.Scheme == config.FromEnv && os.Getenv(route.Secret.Name) == ""
	})
	if r.Shell {
		return nil
	}
	r.box.Policy = append(r.box.Policy, discovery.Permits...)
	return discovery.Adapt(r.cfg, r.box.Binaries)
}
