// Package sandbox says, as data, what a process may reach, and confines a process to it. Whatever a
// Profile does not name is refused; the zero Profile allows a program to run and use its open descriptors.
package sandbox

import "strings"

// Profile is the reach of one process. Every path is absolute and clean.
type Profile struct {
	// Grants add up: a path has the access of every grant at or above it.
	Grants []Grant `json:",omitempty"`
	// Masks take access away, whatever the grants say.
	Masks []Mask `json:",omitempty"`
	// Served are the trees that the file gate serves, on Linux. Grants inside them pass it by.
	Served []Served `json:",omitempty"`
	// Links are symbolic links to repeat inside, on Linux, so that a grant also has the name it was given by.
	Links []Link `json:",omitempty"`
	// Texts are files that exist only inside, on Linux.
	Texts []Text `json:",omitempty"`

	// Libraries lets a dynamically linked program load: the system's library folders and time zones.
	Libraries bool `json:",omitempty"`
	// System adds the system's programs and the public parts of /etc, and terminals.
	System bool `json:",omitempty"`
	// Proc is a read-only /proc that shows this sandbox alone.
	Proc bool `json:",omitempty"`
	// Fork lets the process have children, and shared memory. It may execute only itself and what a grant
	// or System allows.
	Fork bool `json:",omitempty"`
	// FixedMetadata refuses changes of mode, owner, times and attributes, also through a descriptor.
	FixedMetadata bool `json:",omitempty"`
	// OwnSockets keeps the process from other sandboxes' abstract sockets. Linux does that for every sandbox
	// from Landlock ABI 6; before it, this one can make no Unix socket but connected pairs.
	OwnSockets bool `json:",omitempty"`
	// AnyOwner lets root treat other users' files as its own, within the grants.
	AnyOwner bool `json:",omitempty"`

	Scratch Scratch `json:",omitempty"`
	// RunScratch lets the process execute files in its scratch folder.
	RunScratch bool    `json:",omitempty"`
	Network    Network `json:",omitempty"`
	// Ports, if any, are the only TCP ports that HostNetwork may connect to (on Linux, from Landlock ABI 4).
	// On macOS, where the box has no loopback of its own, they are also all that Loopback reaches.
	Ports []int `json:",omitempty"`
	// Listens are, on macOS, the only TCP ports that Loopback may listen on.
	Listens []int `json:",omitempty"`
}

// Access is a set of things that a grant allows.
type Access uint8

// Any grant, even one of no other access, lets the process stat what it covers.
const (
	Stat    Access = 0
	List    Access = 1 << 0      // the names in folders
	Read    Access = 1<<1 | List // content
	Write   Access = 1 << 2      // create, change, move and delete; not read
	Exec    Access = 1<<3 | Read
	Connect Access = 1 << 4 // to Unix sockets
)

// Has says whether a includes all of b.
func (a Access) Has(b Access) bool { return a&b == b }

// Grant opens a file or a tree.
type Grant struct {
	Path   string
	Access Access `json:",omitempty"`
	// At, on Linux, is where Path appears instead of under its own name. It covers whatever is there,
	// be it a symbolic link.
	At string `json:",omitempty"`
	// Optional says that Path may be absent, and that its links are followed. Otherwise Path exists and
	// holds no link, and one that has been put there since refuses the start.
	Optional bool `json:",omitempty"`
}

// Mask closes a path inside a grant. On Linux it is a folder, whose ancestors can then not be renamed.
type Mask struct {
	Path string
	// Readable says that only changes are refused.
	Readable bool `json:",omitempty"`
	// Lifts are the parts that stay open, with their own access alone.
	Lifts []Grant `json:",omitempty"`
	// Optional says that nothing is masked when Path is absent or is not a folder.
	Optional bool `json:",omitempty"`
}

// Served is a tree that the process reaches through the file gate.
type Served struct {
	Path   string
	Access Access
	// Mediated says that the policy decides each operation. Otherwise the gate only keeps the masks.
	Mediated bool `json:",omitempty"`
	// Masks are the paths in the tree that the gate refuses. They may be files, or absent.
	Masks []Mask `json:",omitempty"`
	// Mount is where the launcher has mounted it.
	Mount string `json:",omitempty"`
}

// Link is a symbolic link.
type Link struct{ Path, Target string }

// Text is a read-only file and its content.
type Text struct{ Path, Content string }

// Scratch says which temporary folder a process has.
type Scratch uint8

// The scratch folders.
const (
	NoScratch Scratch = iota
	SharedScratch
	OwnScratch
)

// Network says which sockets a process may make. It can always use those that it was given.
type Network uint8

// The networks.
const (
	NoNetwork Network = iota
	// Loopback is the box's own, where the gateway listens, and Unix sockets.
	Loopback
	// HostNetwork is the machine's. Unix sockets come with it only for a profile that has Fork.
	HostNetwork
)

// Trees returns a grant of one access for each path.
func Trees(access Access, paths ...string) []Grant {
	grants := make([]Grant, len(paths))
	for i, path := range paths {
		grants[i] = Grant{Path: path, Access: access}
	}
	return grants
}

// IfPresent is Trees for the system's own paths, which may be absent or be links.
func IfPresent(access Access, paths ...string) []Grant {
	grants := Trees(access, paths...)
	for i := range grants {
		grants[i].Optional = true
	}
	return grants
}

// Within says whether path is tree or lies in it.
func Within(path, tree string) bool {
	rest, ok := strings.CutPrefix(path, tree)
	return ok && (rest == "" || rest[0] == '/' || tree == "/")
}
