package bus

import "time"

// Status is the reply of VerbStatus.
type Status struct {
	Name      string         `json:"name"`
	Run       string         `json:"run"`
	Config    string         `json:"config"`
	BoxDir    string         `json:"box_dir"`
	Workspace string         `json:"workspace"`
	Command   []string       `json:"command"`
	Pid       int            `json:"pid"` // the launcher's
	Started   time.Time      `json:"started"`
	Observe   bool           `json:"observe,omitzero"`
	Paused    bool           `json:"paused,omitzero"`
	Daemons   []DaemonStatus `json:"daemons"`
}

// The states of a daemon.
const (
	DaemonIdle       = "idle" // it starts when it is first used
	DaemonStarting   = "starting"
	DaemonRunning    = "running"
	DaemonRestarting = "restarting"
)

// DaemonStatus is one daemon's part of Status, and the reply of VerbRestart.
type DaemonStatus struct {
	Name     string `json:"name"`
	State    string `json:"state"`
	Pid      int    `json:"pid"` // on the host; 0 while it has no process
	Restarts int    `json:"restarts"`
	Program  string `json:"program"`
}

// Stop is the request of VerbStop. No permit is given after its reply.
type Stop struct {
	By string `json:"by"`
}

// Restart is the request of VerbRestart. The reply comes when the new process is ready.
type Restart struct {
	Daemon string `json:"daemon"`
}
