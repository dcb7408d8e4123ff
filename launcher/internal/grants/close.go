package grants

import (
	"os"
	"path/filepath"
	"slices"

	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// A closure is a path that stays closed inside a grant.
type closure struct {
	sandbox.Mask
	denied bool // by the deny list, and not by a floor
}

// close keeps each closure with a mask where that is sound, and otherwise by serving the grant around it.
func (p *Planner) close(plan *Plan) error {
	profile := &plan.Profile
	closures := p.closures(plan)
	for _, c := range closures {
		if !p.Mounts {
			profile.Masks = append(profile.Masks, c.Mask)
			continue
		}
		grant, access := plan.around(c.Path)
		if grant == "" || c.Readable && !access.Has(sandbox.Write) {
			continue
		}
		info, err := os.Lstat(c.Path)
		isLink := err == nil && info.Mode().Type() == os.ModeSymlink
		switch folder := filepath.Dir(c.Path); {
		case err == nil && info.IsDir():
			profile.Masks = append(profile.Masks, c.Mask)
		case !access.Has(sandbox.Write) && (isLink || !access.Has(sandbox.Read)):
			// Only a name shows. What a link leads to is a closure of its own.
		case (folder != grant || c.Readable) && p.isConfigFolder(folder) && !c.denied:
			profile.Masks = append(profile.Masks, sandbox.Mask{Path: folder, Readable: c.Readable})
		case isSystem(grant) && !plan.grants(grant):
			if err == nil {
				return p.Config.Refuse(plan.Process.Caller, quote(c.Path)+" is in a system folder, which every process may read; move it out")
			}
		default:
			if gate := p.Gate(); gate != nil {
				return p.refuseUnserved(plan, grant, c, err != nil, gate)
			}
			plan.serve(grant)
		}
	}
	plan.tellGate(closures)
	return nil
}

// closures lists the deny entries and the floors, and notes the floors that entries lift.
func (p *Planner) closures(plan *Plan) []closure {
	var all []closure
	for _, denied := range plan.Process.Filesystem.Deny {
		all = append(all, closure{sandbox.Mask{Path: denied.Path}, true})
		// Replacing a link would give the denied name another meaning.
		for _, link := range LinksOn(denied.Written) {
			if link.Path == denied.Written {
				all = append(all, closure{sandbox.Mask{Path: link.Path, Readable: true}, true})
			}
		}
	}
	for _, floor := range p.Floors() {
		floor.Readable = floor.Readable || p.Config.Shows(plan.Process, floor.Path)
		mask, opened := sandbox.Mask{Path: floor.Path, Readable: floor.Readable}, sandbox.Stat
		for _, grant := range plan.Profile.Grants {
			if sandbox.Within(grant.Path, floor.Path) && (!floor.Readable || grant.Access.Has(sandbox.Write)) {
				mask.Lifts = append(mask.Lifts, grant)
				opened |= grant.Access
			}
		}
		for _, tree := range plan.Profile.Served {
			if sandbox.Within(tree.Path, floor.Path) {
				opened |= tree.Access
			}
		}
		// A box's own data folder is nothing to warn of.
		own := floor.Path == filepath.Dir(p.Config.DataDir) &&
			!slices.ContainsFunc(mask.Lifts, func(g sandbox.Grant) bool { return !sandbox.Within(g.Path, p.Config.DataDir) })
		if !own && (opened != sandbox.Stat || len(mask.Lifts) > 0) {
			plan.Lifted = append(plan.Lifted, Lifted{floor, opened})
		}
		all = append(all, closure{Mask: mask})
	}
	// A system folder is readable, which must not be how a project in it is.
	for _, own := range []string{p.Config.Workspace, p.Config.Home} {
		if p.Mounts && isSystem(own) && plan.Profile.AccessAt(own) == sandbox.Stat {
			inside := slices.DeleteFunc(slices.Clone(plan.Profile.Grants), func(g sandbox.Grant) bool { return !sandbox.Within(g.Path, own) })
			all = append(all, closure{Mask: sandbox.Mask{Path: own, Lifts: inside}})
		}
	}
	return all
}

var systemFolders = slices.Concat(sandbox.LinuxPrograms, sandbox.LinuxLibraries)

func isSystem(path string) bool {
	return slices.ContainsFunc(systemFolders, func(folder string) bool { return sandbox.Within(path, folder) })
}

func (plan *Plan) grants(path string) bool {
	return slices.ContainsFunc(plan.Profile.Grants, func(g sandbox.Grant) bool { return g.Path == path })
}

// around returns the nearest direct grant above a path, unless a mediated tree is nearer, and the access there.
func (plan *Plan) around(path string) (grant string, access sandbox.Access) {
	above := filepath.Dir(path)
	for _, folder := range systemFolders {
		if sandbox.Within(above, folder) {
			grant, access = folder, sandbox.Exec
		}
	}
	for _, g := range plan.Profile.Grants {
		if sandbox.Within(above, g.Path) && len(g.Path) > len(grant) {
			grant = g.Path
		}
	}
	for _, tree := range plan.Profile.Served {
		if tree.Mediated && sandbox.Within(above, tree.Path) && len(tree.Path) > len(grant) {
			return "", 0
		}
	}
	direct := sandbox.Profile{Grants: plan.Profile.Grants}
	return grant, access | direct.AccessAt(above)
}

// isConfigFolder says whether masking a folder hides the config files and nothing else of the operator's.
func (p *Planner) isConfigFolder(folder string) bool {
	c := p.Config
	if folder != filepath.Dir(c.File) && folder != filepath.Dir(c.Policy) {
		return false
	}
	entries, err := os.ReadDir(folder)
	return filepath.Base(folder) == config.ProjectDir || err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		path := filepath.Join(folder, entry.Name())
		return path != c.File && path != c.Policy
	})
}

func (plan *Plan) serve(path string) {
	profile := &plan.Profile
	if !slices.ContainsFunc(profile.Served, func(tree sandbox.Served) bool { return tree.Path == path }) {
		direct := sandbox.Profile{Grants: profile.Grants}
		profile.Served = append(profile.Served, sandbox.Served{Path: path, Access: direct.AccessAt(path)})
	}
}

// tellGate gives each served tree its closures, and leaves in it only the grants that add something.
func (plan *Plan) tellGate(closures []closure) {
	profile := &plan.Profile
	for i := range profile.Served {
		tree := &profile.Served[i]
		for _, c := range closures {
			// In a mediated tree the gate knows the floors itself.
			if sandbox.Within(c.Path, tree.Path) && (c.denied || !tree.Mediated) {
				tree.Masks = append(tree.Masks, c.Mask)
			}
		}
		if tree.Mediated {
			continue
		}
		var kept []sandbox.Grant
		for _, grant := range profile.Grants {
			if sandbox.Within(grant.Path, tree.Path) && !covers(plan.Process.Filesystem.Mediated, grant.Path) {
				if tree.Access.Has(grant.Access) {
					continue
				}
				if !slices.ContainsFunc(tree.Masks, func(m sandbox.Mask) bool { return !m.Readable && sandbox.Within(grant.Path, m.Path) }) {
					grant.Access |= tree.Access
				}
			}
			kept = append(kept, grant)
		}
		profile.Grants = kept
	}
}

func (p *Planner) refuseUnserved(plan *Plan, grant string, c closure, absent bool, gate error) error {
	what, wayOut := "the protected file "+quote(c.Path), "grant the folders beside it instead"
	switch {
	case c.Path == p.Config.File || c.Path == p.Config.Policy:
		what, wayOut = "the config file "+quote(c.Path), "move box.toml and the policy into a folder of their own, such as .box/"
	case c.denied && absent:
		what, wayOut = "the denied path "+quote(c.Path)+", which does not exist", "create it as a folder, or grant the folders beside it instead"
	case c.denied:
		what, wayOut = "the denied file "+quote(c.Path), "deny a folder that holds it, or grant the folders beside it instead"
	case absent:
		what = "the protected path " + quote(c.Path) + ", which could be made at any time"
	}
	key := plan.Process.Caller + ".filesystem"
	for _, list := range slices.Backward(plan.Process.Filesystem.Lists()) {
		if slices.ContainsFunc(list.Grants, func(g config.Grant) bool { return g.Path == grant }) {
			key = plan.Process.Caller + ".filesystem." + list.Key
		}
	}
	return p.Config.Refuse(key, quote(grant)+" holds "+what+". Only the file gate can keep that closed, and "+gate.Error()+"; "+wayOut)
}
