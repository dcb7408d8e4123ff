// Package seatbelt renders a sandbox.Profile as a macOS profile that denies by default. It makes no
// system call, so it is tested on every platform.
package seatbelt

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// Run names the parts of a run that a profile refers to.
type Run struct {
	Scratch  string // the shared scratch folder
	Terminal string // the process's own, if it has one
	// Folders can be entered, although no grant covers them.
	Folders []string
}

// A profile's rules are read in order, and the last that matches decides.
type profile struct {
	strings.Builder
	ancestors map[string]bool
}

// Render returns the text for sandbox-exec. For OwnScratch, the launcher grants a folder.
func Render(p *sandbox.Profile, run Run) (string, error) {
	if len(p.Served) > 0 {
		return "", errors.New("macOS has no file gate to serve " + p.Served[0].Path)
	}
	out := &profile{ancestors: map[string]bool{}}
	out.WriteString(base)
	for _, grant := range slices.Concat(systemGrants(p, run), p.Unmasked()) {
		out.grant(grant, p)
	}
	for _, folder := range run.Folders {
		out.reveal(folder)
	}
	for _, link := range p.Links {
		out.reveal(link.Path)
	}
	for _, folder := range slices.Sorted(maps.Keys(out.ancestors)) {
		out.rule("allow file-read-metadata", "literal", folder)
	}
	if p.Fork {
		out.WriteString(forking)
	}
	if p.System {
		out.WriteString(system)
	}
	if run.Terminal != "" {
		out.rule("allow file-read* file-write-data file-ioctl", "literal", run.Terminal)
	}
	out.network(p)
	for _, mask := range slices.SortedFunc(slices.Values(p.Masks), func(a, b sandbox.Mask) int { return strings.Compare(a.Path, b.Path) }) {
		out.mask(mask, p)
	}
	if p.FixedMetadata {
		out.WriteString(fixedMetadata)
	}
	out.WriteString(noTyping)
	if strings.ContainsRune(out.String(), 0) {
		return "", errors.New("a path holds a NUL byte")
	}
	return out.String(), nil
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

func quote(text string) string { return `"` + quoter.Replace(text) + `"` }

func (out *profile) rule(action, filter, path string) {
	fmt.Fprintf(out, "(%s (%s %s))\n", action, filter, quote(path))
}

func (out *profile) socketRules(verb, path string) {
	fmt.Fprintf(out, "(%s network-outbound (remote unix-socket (subpath %s)))\n", verb, quote(path))
}

// reveal lets a path be looked up, which takes a stat of each folder above it.
func (out *profile) reveal(name string) {
	for ; name != "/" && name != "."; name = path.Dir(name) {
		out.ancestors[name] = true
	}
}

func (out *profile) grant(grant sandbox.Grant, p *sandbox.Profile) {
	name, access := private(grant.Path), grant.Access
	out.reveal(path.Dir(name))
	out.rule("allow file-read-metadata", "subpath", name)
	switch {
	case access.Has(sandbox.Read):
		out.rule("allow file-read* file-map-executable", "subpath", name)
	case access.Has(sandbox.List):
		fmt.Fprintf(out, "(allow file-read-data (require-all (subpath %s) (vnode-type DIRECTORY)))\n", quote(name))
	}
	if access.Has(sandbox.Exec) {
		out.rule("allow process-exec", "subpath", name)
	}
	if access.Has(sandbox.Write) {
		out.rule("allow file-write* file-link", "subpath", name)
	}
	if p.Network == sandbox.NoNetwork {
		return
	}
	if access.Has(sandbox.Write) {
		fmt.Fprintf(out, "(allow network-bind network-inbound (local unix-socket (subpath %s)))\n", quote(name))
	}
	if access.Has(sandbox.Write) || access.Has(sandbox.Connect) {
		out.socketRules("allow", name)
	}
}

// private spells a path as Seatbelt sees it, past the links at the top of the disk.
func private(name string) string {
	for _, link := range []string{"/etc", "/tmp", "/var"} {
		if sandbox.Within(name, link) {
			return "/private" + name
		}
	}
	return name
}

func (out *profile) mask(mask sandbox.Mask, p *sandbox.Profile) {
	name := private(mask.Path)
	// A rule for one operation outranks a rule for its family, so each that was allowed is named.
	out.rule("deny file-write* file-link", "subpath", name)
	if !mask.Readable {
		out.rule("deny file-read* file-read-data file-read-metadata file-map-executable process-exec", "subpath", name)
		out.socketRules("deny", name)
	}
	// Moving a folder above it would give the path another name, and making one would give it content.
	for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
		if p.AccessAt(dir).Has(sandbox.Write) {
			out.rule("deny file-write-unlink file-write-create", "literal", dir)
		}
	}
	for _, lift := range mask.Lifts {
		out.grant(lift, p)
		if lift.Access.Has(sandbox.Read) {
			out.rule("allow file-read-data", "subpath", private(lift.Path))
		}
	}
}

func (out *profile) network(p *sandbox.Profile) {
	if p.Network == sandbox.NoNetwork {
		return
	}
	out.WriteString("(allow system-socket (socket-domain AF_UNIX))\n")
	host := "localhost"
	if p.Network == sandbox.HostNetwork {
		host = "*"
		out.WriteString(resolver)
		if len(p.Ports) == 0 {
			out.WriteString("(allow network-outbound (remote ip))\n")
		}
	}
	if p.Fork && p.Network == sandbox.HostNetwork {
		out.WriteString("(allow network-bind network-inbound (local ip))\n")
	}
	// To Seatbelt, localhost includes the address that listens on every interface.
	for _, port := range p.Listens {
		fmt.Fprintf(out, "(allow network-bind network-inbound (local tcp \"localhost:%d\"))\n", port)
	}
	for _, port := range p.Ports {
		fmt.Fprintf(out, "(allow network-outbound (remote tcp \"%s:%d\"))\n", host, port)
	}
}
