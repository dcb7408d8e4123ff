package records

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"boxwood/bus"
)

// control adds an event of the box itself. The texts of its files stay on the machine: a config may hold
// values that a collector's readers are not meant to see.
func (a *attributes) control(control *bus.Control, local bool) {
	outcome, detailKey := "ok", "strands.box.control.detail"
	if control.Operation == bus.PolicyRefused {
		outcome, detailKey = "refused", "strands.box.control.reason"
	}
	a.text("strands.box.control.operation", control.Operation)
	a.text("strands.box.control.outcome", outcome)
	a.text("strands.box.control.subject", control.Subject)
	a.text(detailKey, control.Detail)
	if run := control.Run; run != nil {
		a.text("strands.box.version", run.Version)
		a.text("strands.box.operator", run.Operator)
		for _, key := range slices.Sorted(maps.Keys(run.Labels)) {
			a.whole("strands.box.label."+key, run.Labels[key])
		}
		a.list("strands.box.grants", run.Grants)
		a.source("strands.box.config", run.Config, local)
	}
	if policy := control.Policy; policy != nil {
		a.flag("strands.box.control.observe", policy.Observe)
		for i, source := range policy.Sources {
			prefix := "strands.box.rules"
			if i > 0 {
				prefix = fmt.Sprintf("%s.%d", prefix, i)
			}
			a.source(prefix, source, local)
		}
	}
}

func (a *attributes) source(prefix string, source bus.Source, local bool) {
	a.text(prefix+".file", source.Name)
	a.text(prefix+".sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(source.Text))))
	if local {
		a.whole(prefix+".text", source.Text)
	}
}
