// Package bus declares everything that Boxwood's processes say to each other,
// who may say it, and the client that they say it with.
package bus

import (
	"slices"
	"strings"

	"boxwood/services/vocabulary"
)

// An Identity is who a connection speaks for. The launcher binds it to the socket.
type Identity string

// The identities.
const (
	Launcher Identity = "launcher"
	Policyd  Identity = "policyd"
	Historyd Identity = "historyd"
	Shelld   Identity = "shelld"
	Pyd      Identity = "pyd"
	Egressd  Identity = "egressd"
	Mcpd     Identity = "mcpd"
	Fsd      Identity = "fsd"
	Fleetd   Identity = "fleetd"
	Operator Identity = "operator" // the box command
	Tap      Identity = "tap"      // reads everything, and says nothing
)

// A Verb is a kind of message. Its subject is box.VERB.SENDER.
type Verb string

// The verbs.
const (
	VerbAsk     Verb = "ask"
	VerbOutcome Verb = "outcome"
	VerbNote    Verb = "note"
	VerbTools   Verb = "tools"
	VerbRedeem  Verb = "redeem"
	VerbGone    Verb = "gone"
	VerbFinish  Verb = "finish"
	VerbRules   Verb = "rules"
	VerbHalt    Verb = "halt"
	VerbHeld    Verb = "held"
	VerbWarn    Verb = "warn"
	VerbPending Verb = "pending"
	VerbAnswer  Verb = "answer"
	VerbBudgets Verb = "budgets"
	VerbStatus  Verb = "status"
	VerbReload  Verb = "reload"
	VerbPause   Verb = "pause"
	VerbStop    Verb = "stop"
	VerbRestart Verb = "restart"
	VerbOverlay Verb = "overlay"
	VerbDigest  Verb = "digest"
	VerbSpend   Verb = "spend"
)

// A Route says who may send a verb, and who hears it.
type Route struct{ From, To []Identity }

type who = []Identity

var mediators = who{Shelld, Pyd, Egressd, Mcpd, Fsd}

// Routes is the permission table. Whatever is not here is refused.
var Routes = map[Verb]Route{
	VerbAsk:     {From: mediators, To: who{Policyd}},
	VerbOutcome: {From: mediators, To: who{Policyd}},
	VerbNote:    {From: who{Launcher, Mcpd}, To: who{Policyd}},
	VerbTools:   {From: who{Mcpd}, To: who{Policyd}},
	VerbRedeem:  {From: who{Launcher}, To: who{Policyd}},
	VerbGone:    {From: who{Launcher}, To: who{Policyd}},
	VerbFinish:  {From: who{Launcher}, To: who{Policyd}},
	VerbRules:   {From: who{Launcher}, To: who{Policyd}},
	VerbHalt:    {From: who{Launcher, Fleetd}, To: who{Policyd}},
	VerbHeld:    {From: who{Policyd}, To: who{Launcher}},
	VerbWarn:    {From: who{Policyd}, To: who{Launcher}},
	VerbPending: {From: who{Operator, Fleetd}, To: who{Policyd}},
	VerbAnswer:  {From: who{Operator, Fleetd}, To: who{Policyd}},
	VerbBudgets: {From: who{Operator}, To: who{Policyd}},
	VerbStatus:  {From: who{Operator}, To: who{Launcher}},
	VerbReload:  {From: who{Operator}, To: who{Launcher}},
	VerbPause:   {From: who{Operator}, To: who{Launcher}},
	VerbStop:    {From: who{Operator, Fleetd}, To: who{Launcher}},
	VerbRestart: {From: who{Operator}, To: who{Launcher}},
	VerbOverlay: {From: who{Fleetd}, To: who{Launcher}},
	VerbDigest:  {From: who{Fleetd}, To: who{Launcher}},
	VerbSpend:   {From: who{Policyd}, To: who{Fleetd}},
}

// answerers says whose inboxes an identity may write to. historyd delivers
// policyd's verdicts, once they are on the disk.
var answerers = map[Identity]who{
	Launcher: {Operator, Fleetd},
	Policyd:  append(who{Launcher, Operator, Fleetd}, mediators...),
	Historyd: append(who{Policyd, Launcher, Operator, Fleetd}, mediators...),
	Fleetd:   {Policyd},
}

var fileActions = []string{vocabulary.FsRead, vocabulary.FsWrite, vocabulary.FsDelete, vocabulary.FsMove}

// actions says what each mediator may ask about.
var actions = map[Identity][]string{
	Shelld:  append([]string{vocabulary.ShellExec, vocabulary.ShellSpawn}, fileActions...),
	Pyd:     fileActions,
	Fsd:     fileActions,
	Egressd: {vocabulary.NetConnect, vocabulary.NetTunnel, vocabulary.HTTPRequest},
	Mcpd:    {vocabulary.MCPCall, vocabulary.MCPTool, vocabulary.ShellSpawn},
}

// A Service is reached over a direct socket, which the launcher passes on.
type Service string

// The services.
const (
	ServiceSpawn   Service = "spawn"   // start a tool or an MCP server
	ServiceCPython Service = "cpython" // start the confined interpreter
	ServiceSecrets Service = "secrets" // read or store a secret that rotates
	ServicePins    Service = "pins"    // the MCP tools as they were first seen
	ServiceMounts  Service = "mounts"  // the FUSE mounts to serve
	ServiceJournal Service = "journal"
	ServiceShell   Service = "shell"
	ServicePython  Service = "python"
	ServiceAlias   Service = "alias"   // start a stdio MCP server
	ServiceFrames  Service = "frames"  // decide a remote MCP server's frames
	ServiceDenials Service = "denials" // what a tool was refused
)

// Services says who may dial each service, and who serves it.
var Services = map[Service]Route{
	ServiceSpawn:   {From: who{Shelld, Mcpd}, To: who{Launcher}},
	ServiceCPython: {From: who{Pyd}, To: who{Launcher}},
	ServiceSecrets: {From: who{Egressd}, To: who{Launcher}},
	ServicePins:    {From: who{Mcpd}, To: who{Launcher}},
	ServiceMounts:  {From: who{Launcher}, To: who{Fsd}},
	ServiceJournal: {From: who{Policyd, Fleetd}, To: who{Historyd}},
	ServiceShell:   {From: who{Pyd}, To: who{Shelld}},
	ServicePython:  {From: who{Shelld}, To: who{Pyd}},
	ServiceAlias:   {From: who{Shelld}, To: who{Mcpd}},
	ServiceFrames:  {From: who{Egressd}, To: who{Mcpd}},
	ServiceDenials: {From: who{Shelld}, To: who{Fsd}},
}

// MayRaise reports whether a mediator may ask about an action.
func (id Identity) MayRaise(action string) bool { return slices.Contains(actions[id], action) }

// Subject is where the identity sends a verb.
func (id Identity) Subject(verb Verb) string { return "box." + string(verb) + "." + string(id) }

// Inbox begins every subject on which the identity is answered.
func (id Identity) Inbox() string { return "inbox." + string(id) + "." }

// Hears lists the verbs that are sent to the identity.
func (id Identity) Hears() []Verb {
	var verbs []Verb
	for verb, route := range Routes {
		if slices.Contains(route.To, id) {
			verbs = append(verbs, verb)
		}
	}
	return verbs
}

// Permissions derives the subjects that the identity may use from the table.
func (id Identity) Permissions() (publish, subscribe []string) {
	if id == Tap {
		return nil, []string{">"}
	}
	subscribe = []string{id.Inbox() + ">"}
	for _, verb := range id.Hears() {
		subscribe = append(subscribe, Identity("*").Subject(verb))
	}
	for verb, route := range Routes {
		if slices.Contains(route.From, id) {
			publish = append(publish, id.Subject(verb))
		}
	}
	for _, asker := range answerers[id] {
		publish = append(publish, asker.Inbox()+">")
	}
	return publish, subscribe
}

func parseSubject(subject string) (Verb, Identity) {
	verb, sender, _ := strings.Cut(strings.TrimPrefix(subject, "box."), ".")
	return Verb(verb), Identity(sender)
}
