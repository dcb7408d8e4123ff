package config

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// Filesystem is what a process's own system calls reach. Every entry exists, except that one in Deny
// may not, and one in Config.Create does not yet.
type Filesystem struct {
	Read      []Grant
	Write     []Grant
	ReadFile  []Grant
	WriteFile []Grant
	List      []Grant
	Metadata  []Grant // the agent only
	Exec      []Grant // the agent only
	Deny      []Grant
	Mediated  []Grant // every operation is a policy decision
}

// Grant is one entry of a filesystem list.
type Grant struct {
	Path    string // absolute, with every link followed
	Written string // absolute, as box.toml names it; differs from Path when a link was followed
	Dir     bool
}

// List is a filesystem list with its key in box.toml.
type List struct {
	Key    string
	Grants []Grant
}

// Lists returns every list, empty or not, in the order that the docs give them.
func (f Filesystem) Lists() []List {
	return []List{
		{"read", f.Read}, {"write", f.Write}, {"read_file", f.ReadFile}, {"write_file", f.WriteFile},
		{"list", f.List}, {"metadata", f.Metadata}, {"exec", f.Exec}, {"deny", f.Deny}, {"mediated", f.Mediated},
	}
}

func readFilesystem(t *table, role role) Filesystem {
	f := Filesystem{
		Read: readGrants(t, "read"), Write: readGrants(t, "write"),
		ReadFile: readGrants(t, "read_file"), WriteFile: readGrants(t, "write_file"),
		List: readGrants(t, "list"), Deny: readGrants(t, "deny"), Mediated: readGrants(t, "mediated"),
	}
	if role == roleAgent {
		f.Metadata, f.Exec = readGrants(t, "metadata"), readGrants(t, "exec")
	} else {
		t.forbid("is for the agent only: a tool or server may stat and run whatever it may read", "metadata", "exec")
	}
	return f
}

// readGrants reads one list, without its repeats. An entry inside another stays, because naming a
// credential store is what opens it; in mediated it goes, because each entry is a mount.
func readGrants(t *table, list string) []Grant {
	var grants []Grant
	written := map[string]string{}
	for _, entry := range t.strings(list) {
		grant, ok := readGrant(t, list, entry)
		if !ok {
			continue
		}
		t.grants = append(t.grants, grantSite{t, list, entry, grant})
		if first, repeated := written[grant.Path]; repeated {
			t.note("%s: %q repeats %q, and is resolved to one grant", t.child(list), entry, first)
			continue
		}
		written[grant.Path] = entry
		grants = append(grants, grant)
	}
	return slices.DeleteFunc(grants, func(grant Grant) bool {
		for dir := range ancestors(grant.Path) {
			if outer, covered := written[dir]; covered {
				if entry := written[grant.Path]; !strings.HasPrefix(entry, "${BOX_") && entry != "./"+ProjectDir {
					t.note("%s: %q is redundant: once resolved, it is already covered by %q", t.child(list), entry, outer)
				}
				return list == "mediated"
			}
		}
		return false
	})
}

func readGrant(t *table, list, entry string) (Grant, bool) {
	c := t.config
	refuse := func(problem string) (Grant, bool) {
		t.failEntry(list, entry, "%q %s", entry, problem)
		return Grant{}, false
	}
	if slices.Contains(strings.Split(entry, "/"), "..") {
		return refuse(`holds ".."; write the path that it means`)
	}
	if entry != "" && !isRelative(entry) && !strings.ContainsAny(entry[:1], "/~$<") {
		return refuse("is not an absolute path; start it with / or ~/, or with ./ for the workspace")
	}
	path := t.absolute(list, entry, c.Workspace)
	if path == "" {
		return Grant{}, false
	}
	grant := Grant{Path: t.links.resolve(path), Written: path}
	oneFile := list == "read_file" || list == "write_file"
	info, err := os.Stat(grant.Path)
	switch {
	case err == nil:
		grant.Dir = info.IsDir()
	case strings.ContainsAny(strings.ReplaceAll(entry, "${BOX_", ""), "*?[{"):
		return refuse("is a pattern; name a file or a folder exactly")
	case list == "deny":
		return grant, true
	case !errors.Is(err, fs.ErrNotExist):
		return refuse("cannot be examined (" + errors.Unwrap(err).Error() + "); correct the path or its permissions")
	case sandbox.Within(path, c.DataDir) && !oneFile:
		grant.Dir = true
		c.Create = append(c.Create, grant.Path)
	case t.skipMissing:
		return Grant{}, false
	case isRelative(entry) || strings.HasPrefix(entry, "${BOX_"):
		// What a build makes is in one clone and not in the next.
		t.note("%s: %q is not in this clone, so it is left out", t.child(list), entry)
		return Grant{}, false
	default:
		return refuse("does not exist; create it, or remove the entry")
	}
	switch {
	case oneFile && grant.Dir:
		return refuse("is a folder; move it to " + strings.TrimSuffix(list, "_file"))
	case !grant.Dir && (list == "list" || list == "metadata" || list == "mediated"):
		return refuse("is a file; name the folder that holds it")
	case !grant.Dir && list == "exec" && !isProgram(grant.Path):
		return refuse("is not an executable file; name a program, or a folder of them")
	}
	return grant, true
}
