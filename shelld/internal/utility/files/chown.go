package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os/user"
	"strconv"
	"strings"
	"syscall"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/walk"
)

const ownerOptions = "f|silent|quiet h|no-dereference R|recursive"

// Chown is chown.
func Chown(p *gnu.Program) {
	options, operands := p.Parse(ownerOptions)
	p.Need(operands, 2, -1)
	owner, group, both := strings.Cut(operands[0], ":")
	uid := accountID(p, owner, "user", operands[0], func(name string) string { return lookUpUser(name).Uid })
	if both && group == "" && owner != "" { // the user's own group
		if group = lookUpUser(owner).Gid; group == "" {
			p.Fatalf("invalid spec: %s", p.Cite(operands[0]))
		}
	}
	changer{p, options}.own(operands[1:], uid, accountID(p, group, "group", operands[0], groupID), "changing ownership of %s")
}

// Chgrp is chgrp.
func Chgrp(p *gnu.Program) {
	options, operands := p.Parse(ownerOptions)
	p.Need(operands, 2, -1)
	changer{p, options}.own(operands[1:], -1, accountID(p, operands[0], "group", operands[0], groupID), "changing group of %s")
}

func lookUpUser(name string) user.User {
	if found, err := user.Lookup(name); err == nil {
		return *found
	}
	return user.User{}
}

func groupID(name string) string {
	if found, err := user.LookupGroup(name); err == nil {
		return found.Gid
	}
	return ""
}

// accountID reads a name or a number, and gives -1 for none.
func accountID(p *gnu.Program, name, kind, typed string, lookUp func(name string) string) int {
	if name == "" {
		return -1
	}
	id, err := strconv.ParseUint(cmp.Or(lookUp(name), name), 10, 32)
	if err != nil {
		p.Fatalf("invalid %s: %s", kind, p.Cite(typed))
	}
	return int(id)
}

func (c changer) own(names []string, uid, gid int, what string) {
	links, chown := walk.FollowRoots, c.Files.Chown
	if c.options.Has("h", "R") {
		links, chown = walk.FollowNone, c.Files.Lchown
	}
	c.walk(names, links, func(e *walk.Entry, _ fs.FileInfo) {
		err := chown(e.Path, uid, gid)
		if errors.Is(err, syscall.EINVAL) { // an ordinary user's box has no other account
			err = syscall.EPERM
		}
		c.check(err, what, e.Path)
	})
}
