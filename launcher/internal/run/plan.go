package run

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/grants"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/space"
	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/config"
	"boxwood/services/filegate"
	"boxwood/services/sandbox"
)

const mountsKeepGrants = runtime.GOOS == "linux"

// plan works out every process's sandbox, so that a config that cannot be kept is refused before anything runs.
func (r *run) plan() (err error) {
	c, b := r.cfg, r.box
	planner := grants.Planner{Config: c, Floors: sync.OnceValue(r.floors), Mounts: mountsKeepGrants, Gate: sync.OnceValue(grants.FileGate)}
	r.plans = map[string]*grants.Plan{}
	var plans []*grants.Plan
	for _, process := range c.Processes() {
		plan, err := planner.Plan(process)
		if err != nil {
			return err
		}
		r.plans[process.Caller], plans = plan, append(plans, plan)
	}
	b.Grants, r.anyOwner = grants.Describe(plans), os.Geteuid() == 0 && slices.ContainsFunc(plans, namesOthersTree)
	b.Tables.Agent = r.plans[c.Agent.Caller].Table(c)
	for _, tool := range c.Tools {
		b.Tables.Tools = append(b.Tables.Tools, r.plans[tool.Caller].Table(c))
	}
	for _, entry := range slices.Concat(c.Agent.Filesystem.Exec, c.Agent.Filesystem.Mediated) {
		b.Tables.Exec = append(b.Tables.Exec, entry.Path)
	}
	if r.dir, b.Scratch, err = space.Place(c.BoxDir); err != nil {
		return err
	}
	open := protocol.Open{Dir: r.dir, TempDir: b.Scratch}
	if mountsKeepGrants {
		if c.Workspace == sandbox.LinuxScratch {
			return c.Refuse("agent.workspace", "is the host's /tmp, and the box has its own; name a folder inside it")
		}
		r.fitScratch(&open)
	}
	b.TempDir = open.TempDir
	b.Tables.Scratch, b.Tables.HostTmp, b.Tables.RunScratch = b.Scratch, open.Reserved, r.plans[c.Agent.Caller].Profile.RunScratch
	r.space.Open(open)
	return nil
}

// namesOthersTree is true where root works on a project that a container was given, for example.
func namesOthersTree(plan *grants.Plan) bool {
	others := func(path string) bool {
		var stat syscall.Stat_t
		return syscall.Stat(path, &stat) == nil && int(stat.Uid) != os.Geteuid()
	}
	return others(plan.Process.Workspace) || slices.ContainsFunc(plan.Process.Filesystem.Lists(), func(list config.List) bool {
		return list.Key != "deny" && slices.ContainsFunc(list.Grants, func(grant config.Grant) bool { return others(grant.Path) })
	})
}

// floors adds the state of the operator's other boxes, wherever their configs have put it.
func (r *run) floors() []filegate.Floor {
	floors := r.box.Floors()
	for _, dir := range control.Known(r.cfg.StateRoot) {
		if dir != r.cfg.BoxDir && !sandbox.Within(dir, r.cfg.StateRoot) {
			floors = append(floors, filegate.Floor{Path: dir})
		}
	}
	return floors
}

// fitScratch makes room in the box's /tmp for what lies in the host's.
func (r *run) fitScratch(open *protocol.Open) {
	paths := []string{r.cfg.Home, r.cfg.DataDir}
	for _, plan := range r.plans {
		paths = append(paths, plan.Process.Workspace, plan.Process.Env["HOME"])
		if home, err := filepath.EvalSymlinks(plan.Process.Env["HOME"]); err == nil {
			paths = append(paths, home)
		}
		for _, grant := range plan.Profile.Grants {
			paths = append(paths, grant.Path)
		}
		for _, tree := range plan.Profile.Served {
			paths = append(paths, tree.Path)
		}
		for _, link := range plan.Profile.Links {
			paths = append(paths, link.Path)
		}
		if plan.Profile.ShadowsScratch() {
			open.TempDir = filepath.Join(sandbox.LinuxScratch, "box-"+r.box.RunID[:4])
		}
	}
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(filepath.Clean(path), sandbox.LinuxScratch+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			open.Reserved = append(open.Reserved, filepath.Join(sandbox.LinuxScratch, name))
		}
	}
	slices.Sort(open.Reserved)
	open.Reserved = slices.Compact(open.Reserved)
}

// banner tells the operator what the policy will not see.
func (r *run) banner() string {
	lines := []string{"box: " + r.cfg.Name + ": no policy decision over these paths:"}
	for _, grant := range r.box.Grants {
		lines = append(lines, "  "+grant)
	}
	notes := slices.Clone(r.cfg.Notes)
	for _, process := range r.cfg.Processes() {
		notes = append(notes, r.plans[process.Caller].Warnings(r.cfg)...)
		if mountsKeepGrants && r.plans[process.Caller].Profile.ShadowsScratch() {
			notes = append(notes, fmt.Sprintf("%s has TMPDIR (%s) but not the rest of /tmp, because a grant without read lies under the host's /tmp",
				process.Caller, r.box.TempDir))
		}
	}
	for _, port := range r.cfg.Inbound {
		notes = append(notes, fmt.Sprintf("port %d of this machine's loopback leads to port %d in the box", port.Host, port.Box))
	}
	if r.cfg.Policy == "" {
		notes = append(notes, "box.toml names no policy, so every request is denied")
	}
	if r.Observe {
		notes = append(notes, "observing: what no rule permits is permitted, and marked; forbids and floors still hold")
	}
	for _, note := range notes {
		lines = append(lines, "box: "+note)
	}
	for i, line := range lines {
		lines[i] = printable.Line(line)
	}
	return strings.Join(lines, "\n")
}
