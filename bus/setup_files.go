package bus

import "io/fs"

// FileSettings say where a file gate may go. Every path is absolute and clean.
type FileSettings struct {
	// Home is the operator's, with its links followed. Policies spell it `~`.
	Home string
	// Reach lists the trees in which the policy decides. No permit reaches anything else.
	Reach []string
	// Scratch is the run's temporary folder, where an act is permitted unless a rule forbids it.
	// A tree of Reach that lies inside it is not part of it.
	Scratch string
	Floors  []Floor
	// BoxMarker is a file, relative to a box's directory, by which any box's state is recognised.
	BoxMarker string
	Umask     fs.FileMode
}

// Floor is a file or tree that no permit reaches.
type Floor struct {
	Path string
	// Readable says that only changes are refused.
	Readable bool
	// Why completes the denial that the agent reads.
	Why string
	// Lifts are the parts of the floor that box.toml names.
	Lifts []Lift
	// Dev and Ino, if set, identify a file, so that a hard link to it is refused too.
	Dev, Ino uint64
}

// Lift leaves a part of a floor to the policy, for reading or for changing.
type Lift struct {
	Path  string
	Write bool
}
