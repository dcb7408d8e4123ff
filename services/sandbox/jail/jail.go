// Package jail confines one thread of a Linux process to a sandbox.Profile, with a root of its own,
// Landlock and seccomp. What that thread then executes or forks stays confined. If the kernel refuses
// any layer, Enter fails and the thread must run nothing.
package jail

import "boxwood/services/sandbox"

// MinLandlock is the oldest Landlock ABI that will do: the first that governs truncation.
const MinLandlock = 3

// Spec is a profile, and the parts of the run that it refers to.
type Spec struct {
	sandbox.Profile
	// ScratchSource is the shared scratch folder, and TempDir the run's TMPDIR.
	ScratchSource, TempDir string
	// Folders exist inside, if only as empty ones.
	Folders []string `json:",omitempty"`
	// Console is the terminal to show as /dev/console, so that it has a name.
	Console string `json:",omitempty"`
	// Remount prepares for the served trees to be mounted afresh while the program runs.
	Remount bool `json:",omitempty"`
	// MaxLandlock, if set, uses no feature of a later ABI.
	MaxLandlock int `json:",omitempty"`
}
