package bus

import (
	"time"
)

// PolicydSetup is policyd's Setup. policyd is Ready once the rules have loaded,
// the history has opened, and the start of the run is recorded.
type PolicydSetup struct {
	Run    Run    `json:"run"`
	Policy Policy `json:"policy"`
	Halt   Halt   `json:"halt"`
	Boot   string `json:"boot"` // names this boot of the machine
	// ApprovalTimeout is how long a request waits for a person.
	ApprovalTimeout time.Duration `json:"approval_timeout"`
}

// A Policy is the rules, and all that loading them depends on. It is also the
// request of VerbRules, whose reply is Loaded.
type Policy struct {
	Sources   []Source `json:"sources"`
	Home      string   `json:"home"`
	Workspace string   `json:"workspace"`
	// Folders are what ${NAME} stands for in a path.
	Folders map[string]string `json:"folders,omitempty"`
	Servers []string          `json:"servers,omitempty"` // the MCP servers' names
	// Fields are the declared fields of HTTP requests, and their types.
	Fields  map[string]string `json:"fields,omitempty"`
	Observe bool              `json:"observe,omitzero"`
	Fleet   bool              `json:"fleet,omitzero"`
}

// A Source is a file's name and text.
type Source struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// ForbidOnly marks rules that may narrow the policy and never widen it.
	ForbidOnly bool `json:"forbid_only,omitzero"`
}

// Loaded answers a policy that was installed.
type Loaded struct {
	Warnings []string `json:"warnings,omitempty"`
}
