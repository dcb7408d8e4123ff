package sandbox

import (
	"path"
	"slices"
)

// LinuxLibraries are what Profile.Libraries opens on Linux. The loader among them must be executable.
var LinuxLibraries = []string{
	"/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/nix/store",
	"/usr/share/zoneinfo", "/etc/localtime", "/etc/ld.so.cache",
}

// LinuxPrograms are the folders that Profile.System adds. /usr is not taken whole, because projects
// are kept in /usr/src.
var LinuxPrograms = []string{
	"/usr/bin", "/usr/sbin", "/usr/libexec", "/usr/share", "/usr/include", "/usr/local", "/bin", "/sbin",
}

// LinuxSettings are the public settings that Profile.System lets a process read.
var LinuxSettings = []string{
	"/etc/alternatives", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/pki/tls/certs",
	"/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust", "/etc/ca-certificates", "/etc/crypto-policies",
	"/etc/os-release", "/etc/terminfo", "/etc/mime.types", "/etc/protocols", "/etc/services", "/etc/fonts",
	"/sys/devices/system/cpu",
}

// LinuxResolver is what a System profile on the host's network needs to look up names.
var LinuxResolver = []string{"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"}

// Devices hold nothing, so every sandbox has them.
var Devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// LinuxScratch is where a Linux sandbox has its scratch folder.
const LinuxScratch = "/tmp"

// ShadowsScratch says whether the profile keeps content from the process somewhere below the host's /tmp.
// Landlock passes a folder's rights on to all that is mounted in it, so on Linux such a process may use
// only a subfolder of the scratch folder. An optional grant is of the system's own, and withholds nothing.
func (p *Profile) ShadowsScratch() bool {
	withheld := func(path string, access Access) bool {
		return Within(path, LinuxScratch) && access != Connect && !p.AccessAt(path).Has(Read)
	}
	for _, grant := range p.Grants {
		if grant.At == "" && !grant.Optional && withheld(grant.Path, grant.Access) {
			return true
		}
	}
	for _, tree := range p.Served {
		if withheld(tree.Path, tree.Access) {
			return true
		}
	}
	return false
}

// CanRemount says whether a served tree can be mounted afresh in a running sandbox. That takes a Landlock
// rule on the folder above it, which must then hold nothing that the process may see and not read.
func (p *Profile) CanRemount(tree string) bool {
	above := path.Dir(tree)
	withheld := func(name string) bool {
		if Within(above, name) {
			name = above
		}
		return Within(name, above) && !p.AccessAt(name).Has(Read)
	}
	return !slices.ContainsFunc(p.Grants, func(g Grant) bool { return g.At == "" && g.Access != Connect && withheld(g.Path) }) &&
		!slices.ContainsFunc(p.Served, func(s Served) bool { return withheld(s.Path) })
}

// AccessAt adds up the grants and served trees at and above path. It takes no account of masks.
func (p *Profile) AccessAt(path string) (access Access) {
	for _, grant := range p.Grants {
		if grant.At == "" && Within(path, grant.Path) {
			access |= grant.Access
		}
	}
	for _, tree := range p.Served {
		if Within(path, tree.Path) {
			access |= tree.Access
		}
	}
	return access
}

// Unmasked returns the grants as the masks leave them: without those that a mask hides, and without
// Write under one that is Readable.
func (p *Profile) Unmasked() []Grant {
	var grants []Grant
next:
	for _, grant := range p.Grants {
		for _, mask := range p.Masks {
			if grant.At != "" || !Within(grant.Path, mask.Path) {
				continue
			}
			if !mask.Readable {
				continue next
			}
			grant.Access &^= Write
		}
		grants = append(grants, grant)
	}
	return grants
}

// GainedByReopening returns what Landlock would allow on a file that is reached through another sandbox's
// mounts, beyond what the process has on it through its own. underScratch says that those mounts have
// the file beneath the scratch folder.
func (p *Profile) GainedByReopening(name string, underScratch bool) Access {
	var rules, own Access
	if underScratch && p.Scratch == SharedScratch {
		rules = Read | Write
	}
	if slices.ContainsFunc(slices.Concat(LinuxPrograms, LinuxLibraries), func(tree string) bool { return Within(name, tree) }) {
		rules |= Read
	}
	grants := p.Grants
	for _, mask := range p.Masks {
		grants = slices.Concat(grants, mask.Lifts)
	}
	for _, grant := range grants {
		if !Within(name, grant.Path) {
			continue
		}
		rules |= grant.Access
		if !slices.ContainsFunc(p.Served, func(tree Served) bool { return Within(name, tree.Path) && Within(tree.Path, grant.Path) }) &&
			!slices.ContainsFunc(p.Masks, func(mask Mask) bool { return Within(name, mask.Path) }) {
			own |= grant.Access
		}
	}
	if own.Has(Read) {
		rules &^= Read
	}
	return rules &^ (own & Write)
}
