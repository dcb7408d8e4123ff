package records

import (
	"slices"
	"strings"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

const (
	maxArguments = 64
	maxFlag      = 34
	redacted     = "<redacted>"
)

// actionOf gives an act's bare action and the namespace that it belongs to.
func actionOf(act *vocabulary.Act) (action, category string) {
	if act.Action == vocabulary.MCPTool {
		return act.Input.Tool, act.Input.Server
	}
	category, _, _ = strings.Cut(act.Action, ":")
	return act.Action, category
}

func (a *attributes) decision(entry *bus.Entry) {
	act, verdict := entry.Act, entry.Verdict
	action, category := actionOf(act)
	a.text("strands.box.policy.action", action)
	a.text("strands.box.policy.resource", act.Resource())
	a.text("strands.box.policy.verdict", history.Word(verdict))
	a.text("strands.box.policy.cause", string(verdict.Cause))
	a.text("strands.box.policy.rule", history.Rule(verdict))
	if !verdict.Permit {
		a.text("strands.box.policy.reason", vocabulary.Denial(act, *verdict))
	}
	a.text("strands.box.policy.description", verdict.Description)
	a.text("strands.box.policy.category", category)
	a.text("strands.box.policy.principal", "agent:self")
	a.list("strands.box.policy.determining.ids", verdict.Rules)
	a.text("strands.box.policy.operation", act.Input.Operation)
	a.text("strands.box.policy.caller", act.Caller)
	a.flag("strands.box.policy.observed", verdict.Observed)
	a.text("strands.box.policy.answered_by", verdict.AnsweredBy)
	if verdict.Cause == vocabulary.InternalFault {
		a.text("error.type", "strands.box.policy.evaluation_error")
	}
	a.subject(act)
	a.text("strands.box.request.id", entry.ID)
}

// subject says what an act was about, under OpenTelemetry's standard keys.
func (a *attributes) subject(act *vocabulary.Act) {
	in := &act.Input
	switch {
	case strings.HasPrefix(act.Action, "fs:"):
		a.text("file.path", in.Path)
	case in.Host != "":
		a.text("server.address", in.Host)
		a.number("server.port", in.Port)
		a.text("network.peer.address", in.IP)
		a.text("http.request.method", in.Method)
	case in.Program != "":
		a.text("process.command", in.Program)
		a.list("process.command_args", arguments(in))
		a.text("process.executable.path", in.ProgramPath)
		a.text("process.working_directory", in.Cwd)
	default:
		a.text("mcp.method.name", in.Method)
	}
}

// arguments returns the program and its arguments. What an expansion produced may be the content of a
// file or a variable, so of that only a flag's name is kept.
func arguments(in *vocabulary.Input) []string {
	words := append([]string{in.Program}, in.Args[:min(len(in.Args), maxArguments-1)]...)
	for i, word := range words[1:] {
		if !slices.Contains(in.Expanded, i) {
			continue
		}
		switch name, _, valued := strings.Cut(word, "="); {
		case !isFlag(name):
			words[i+1] = redacted
		case valued:
			words[i+1] = name + "=" + redacted
		}
	}
	return words
}

func isFlag(word string) bool {
	if name, long := strings.CutPrefix(word, "--"); long {
		return len(word) <= maxFlag && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == ""
	}
	return len(word) == 2 && word[0] == '-'
}

// outcome adds how an act ended. The act is nil if its decision was exported before a restart.
func (a *attributes) outcome(entry *bus.Entry, act *vocabulary.Act) {
	a.text("strands.box.outcome.ending", string(entry.Ending))
	a.text("strands.box.outcome.result", entry.Output.Result)
	a.text("strands.box.outcome.reply", entry.Output.Reply)
	hasStatus := entry.Output.Status != 0
	if act != nil {
		action, category := actionOf(act)
		a.text("strands.box.outcome.action", action)
		a.text("strands.box.outcome.resource", act.Resource())
		hasStatus = hasStatus || category == "shell" && entry.Ending == vocabulary.Response
	}
	if hasStatus {
		a.number("strands.box.outcome.status", entry.Output.Status)
	}
	a.text("strands.box.request.id", entry.ID)
}
