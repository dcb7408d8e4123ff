// Package vocabulary declares, once, what an agent can be asked about: the
// actions, their fields and outputs, and the verdicts on them.
package vocabulary

import (
	"net"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// The actions.
const (
	FsRead      = "fs:read"
	FsWrite     = "fs:write"
	FsDelete    = "fs:delete"
	FsMove      = "fs:move"
	FsOther     = "fs:other"
	NetConnect  = "net:connect"
	NetTunnel   = "net:tunnel"
	HTTPRequest = "http:request"
	ShellExec   = "shell:exec"
	ShellSpawn  = "shell:spawn"
	MCPCall     = "mcp:call"
	// MCPTool is a tool's own action, SERVER::Action::"TOOL", named by
	// Input.Server and Input.Tool. Its arguments are in Input.Fields.
	MCPTool = "mcp:tool"
)

// The operations of the file actions.
const (
	ReadContent    = "read_content"
	ReadMetadata   = "read_metadata"
	Enumerate      = "enumerate"
	ReadLink       = "read_link"
	ChangeDir      = "change_dir"
	Exec           = "exec"
	WriteContent   = "write_content"
	CreateDir      = "create_dir"
	SetPermissions = "set_permissions"
	Symlink        = "symlink"
	RemoveFile     = "remove_file"
	RemoveDir      = "remove_dir"
	Rename         = "rename"
)

// The results of the file actions.
const (
	Completed        = "completed"
	DescriptorIssued = "descriptor_issued"
	Indeterminate    = "indeterminate"
)

// Agent is the caller of what the agent and its interpreters do. The other
// callers are "tool.NAME" and "mcp.NAME".
const Agent = "agent"

// An Act is one thing that a process of the box is about to do.
type Act struct {
	Action string `json:"action"`
	Caller string `json:"caller"`
	Input  Input  `json:"input"`
	// Floor names the built-in limit that the mediator refuses the act under,
	// such as "enforcement:reach-floor". The act is recorded, and always denied.
	Floor string `json:"floor,omitzero"`
	// FloorWhy is the reason that the agent is given.
	FloorWhy string `json:"floor_why,omitzero"`
	// Scratch marks a file act in the run's scratch folder, which is permitted
	// unless it is forbidden.
	Scratch bool `json:"scratch,omitzero"`
	// Traceparent is the W3C trace context of the call that led to the act.
	Traceparent string `json:"traceparent,omitzero"`
}

// Input holds the fields of every action; each action uses its own. An empty
// optional field is absent.
type Input struct {
	Path      string `json:"path,omitzero"`
	Operation string `json:"operation,omitzero"`
	// GitTracking marks the file acts that change nothing in a git config but
	// branch tracking and the user's name and address.
	GitTracking bool `json:"git_tracking,omitzero"`

	Host        string `json:"host,omitzero"`
	Port        int64  `json:"port,omitzero"`
	IP          string `json:"ip,omitzero"` // ip4 and ip6 derive from it
	Method      string `json:"method,omitzero"`
	BodyBytes   int64  `json:"body_bytes,omitzero"`
	Intercepted bool   `json:"intercepted,omitzero"`

	Command         string   `json:"command,omitzero"`
	Program         string   `json:"program,omitzero"`
	ProgramPath     string   `json:"program_path,omitzero"`
	Args            []string `json:"args,omitempty"`     // after the program; arg1, arg2 and arg_count derive from it
	Expanded        []int    `json:"expanded,omitempty"` // indexes of the Args that came from an expansion
	Cwd             string   `json:"cwd,omitzero"`
	CredentialReads []string `json:"credential_reads,omitempty"`

	Server string `json:"server,omitzero"`
	Tool   string `json:"tool,omitzero"`
	Prompt string `json:"prompt,omitzero"`
	URI    string `json:"uri,omitzero"`

	// Fields is a JSON object: a tool's arguments, or the declared fields of an
	// HTTP request. The policy types it.
	Fields jsontext.Value `json:"fields,omitzero"`
}

// Output is what came of an act that happened.
type Output struct {
	Result string `json:"result,omitzero"` // file actions
	Status int64  `json:"status,omitzero"` // HTTP and shell actions
	Reply  string `json:"reply,omitzero"`  // a tool's action: result, tool_error, ...
	// Structured is a tool's structured content, as a JSON object.
	Structured jsontext.Value `json:"structured,omitzero"`
}

// An Ending says how a permitted act ended.
type Ending string

// The endings.
const (
	Response Ending = "response" // it happened, and has an Output
	Error    Ending = "error"    // it provably did not happen
	Unknown  Ending = "unknown"  // it spends a budget and satisfies no precondition
)

// Resource names what the act is about, as denials and records do.
func (a *Act) Resource() string {
	in := &a.Input
	switch a.Action {
	case NetConnect, NetTunnel:
		return net.JoinHostPort(in.Host, strconv.FormatInt(in.Port, 10))
	case HTTPRequest:
		return net.JoinHostPort(in.Host, strconv.FormatInt(in.Port, 10)) + in.Path
	case ShellExec, ShellSpawn:
		return in.Program
	case MCPCall, MCPTool:
		if in.Tool != "" {
			return in.Server + "/" + in.Tool
		}
		return in.Server
	}
	return in.Path
}
