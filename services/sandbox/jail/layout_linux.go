package jail

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

type kind uint8

// Nodes at one path are made in this order, so a later kind covers an earlier one.
const (
	linkNode   kind = iota
	grantNode       // the host's file or tree, under its own name
	textNode        // a file that exists only inside
	freshNode       // a new file system
	servedNode      // a mount of the file gate
	maskNode
	liftNode
	coverNode   // the host's file or tree, under another name
	scratchNode // /tmp
	folderNode  // made only if nothing is there
)

// A node is one thing in a sandbox's root.
type node struct {
	kind     kind
	at       string
	source   string // the host's path, a link's target, a file's text, or a file system's type
	options  []string
	access   sandbox.Access
	optional bool
	readable bool // of a mask
}

// layout lists a root's nodes, each after those above it.
func layout(spec *Spec) []node {
	nodes := systemNodes(spec)
	for _, link := range spec.Links {
		nodes = append(nodes, node{kind: linkNode, at: link.Path, source: link.Target})
	}
	for _, text := range spec.Texts {
		nodes = append(nodes, node{kind: textNode, at: text.Path, source: text.Content})
	}
	for _, grant := range spec.Unmasked() {
		n := node{kind: grantNode, at: grant.Path, source: grant.Path, access: grant.Access, optional: grant.Optional}
		if grant.At != "" {
			n.kind, n.at = coverNode, merged(nodes, grant.At)
		}
		nodes = append(nodes, n)
	}
	for _, tree := range spec.Served {
		nodes = append(nodes, node{kind: servedNode, at: tree.Path, source: tree.Mount, access: tree.Access})
	}
	for _, mask := range spec.Masks {
		nodes = append(nodes, node{kind: maskNode, at: mask.Path, source: mask.Path, optional: mask.Optional, readable: mask.Readable})
		for _, lift := range mask.Lifts {
			nodes = append(nodes, node{kind: liftNode, at: lift.Path, source: lift.Path, access: lift.Access, optional: lift.Optional})
		}
	}
	for _, folder := range spec.Folders {
		nodes = append(nodes, node{kind: folderNode, at: folder})
	}
	slices.SortStableFunc(nodes, func(a, b node) int {
		if a.at != b.at {
			return strings.Compare(a.at, b.at)
		}
		return int(a.kind) - int(b.kind)
	})
	return slices.CompactFunc(nodes, func(a, b node) bool { return a.kind == coverNode && b.kind == coverNode && a.at == b.at })
}

// merged spells a path in /bin as one in /usr/bin, where the first is a link to the second.
func merged(nodes []node, path string) string {
	for _, n := range nodes {
		if n.kind == linkNode && n.at == filepath.Dir(path) && filepath.Dir(n.at) == "/" {
			return filepath.Join("/", n.source, filepath.Base(path))
		}
	}
	return path
}

func systemNodes(spec *Spec) []node {
	const readWrite = sandbox.Read | sandbox.Write
	var nodes []node
	offer := func(access sandbox.Access, paths ...string) {
		for _, path := range paths {
			// A merged /usr stays merged, and /etc/localtime keeps the zone's name.
			if target, err := os.Readlink(path); err == nil && strings.HasPrefix(strings.TrimLeft(target, "./"), "usr/") {
				nodes = append(nodes, node{kind: linkNode, at: path, source: target})
			} else if !os.IsNotExist(err) {
				nodes = append(nodes, node{kind: grantNode, at: path, source: path, access: access, optional: true})
			}
		}
	}
	fresh := func(at, fileSystem string, access sandbox.Access, options ...string) {
		nodes = append(nodes, node{kind: freshNode, at: at, source: fileSystem, access: access, options: options})
	}
	link := func(at, target string) { nodes = append(nodes, node{kind: linkNode, at: at, source: target}) }

	offer(readWrite, sandbox.Devices...)
	if spec.Libraries || spec.System {
		offer(sandbox.Exec, sandbox.LinuxLibraries...)
	}
	if spec.System {
		offer(sandbox.Exec, sandbox.LinuxPrograms...)
		offer(sandbox.Read, sandbox.LinuxSettings...)
		offer(readWrite, "/dev/tty")
		fresh("/dev/pts", "devpts", readWrite, "ptmxmode=0666", "mode=0620")
		link("/dev/ptmx", "pts/ptmx")
		if spec.Network == sandbox.HostNetwork {
			offer(sandbox.Read, sandbox.LinuxResolver...)
		}
	}
	if spec.Console != "" {
		nodes = append(nodes, node{kind: coverNode, at: "/dev/console", source: spec.Console, access: readWrite})
	}
	if spec.Fork {
		fresh("/dev/shm", "tmpfs", readWrite, "mode=1777")
	}
	if spec.Proc {
		if spec.System {
			fresh("/proc", "proc", sandbox.Read)
		} else {
			fresh("/proc", "proc", sandbox.Read, "subset=pid")
		}
		link("/dev/fd", "/proc/self/fd")
		link("/dev/stdin", "/proc/self/fd/0")
		link("/dev/stdout", "/proc/self/fd/1")
		link("/dev/stderr", "/proc/self/fd/2")
	}
	if spec.Scratch != sandbox.NoScratch {
		scratch := node{kind: scratchNode, at: sandbox.LinuxScratch, access: readWrite}
		if spec.RunScratch {
			scratch.access |= sandbox.Exec
		}
		nodes = append(nodes, scratch)
	}
	return nodes
}
