// Package trail selects entries of a box's history and words them for a person. What it returns for a
// terminal holds no control character of the agent's.
package trail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

// maxSubject is how many bytes of a path or command a row shows.
const maxSubject = 1024

// A Row is an entry in a few words. Its fields are raw: Line, or a template, escapes them.
type Row struct {
	Time string
	// Word is permit, deny, observe (a permit that only observe mode gave), ended or box.
	Word    string
	Action  string
	Subject string
	Note    string
}

// Describe words an entry.
func Describe(entry *bus.Entry) Row {
	row := Row{Time: entry.Date().Format("2006-01-02 15:04:05.000"), Word: string(entry.Kind)}
	switch {
	case entry.Act != nil && entry.Verdict != nil:
		row.Word, row.Action, row.Subject = history.Word(entry.Verdict), entry.Act.Action, Subject(entry.Act)
		if entry.Verdict.Observed {
			row.Word = "observe"
		}
		row.Note = note(entry.Act, entry.Verdict)
	case entry.Kind == bus.KindOutcome:
		row.Word, row.Subject, row.Note = "ended", entry.ID, ending(entry)
		if entry.Act != nil {
			row.Action, row.Subject = entry.Act.Action, Subject(entry.Act)
		}
	case entry.Control != nil:
		row.Word, row.Action = "box", entry.Control.Operation
		row.Subject, row.Note = describeControl(entry.Control)
	}
	return row
}

func ending(outcome *bus.Entry) string {
	switch output := outcome.Output; {
	case outcome.Ending == vocabulary.Error:
		return "not done"
	case outcome.Ending == vocabulary.Unknown:
		return "not known whether it was done"
	case output.Status != 0 || outcome.Act != nil && outcome.Act.Input.Program != "":
		return "status " + strconv.FormatInt(output.Status, 10)
	default:
		return cmp.Or(output.Result, output.Reply, "done")
	}
}

func describeControl(control *bus.Control) (subject, note string) {
	switch {
	case control.Operation == bus.BoxStarted && control.Run != nil:
		return "run " + control.Run.ID, strings.Join(append([]string{"by " + control.Run.Operator}, Labels(control.Run)...), ", ")
	case control.Policy != nil:
		var names []string
		for _, source := range control.Policy.Sources {
			names = append(names, source.Name)
		}
		if control.Policy.Observe {
			note = "with --observe"
		}
		return strings.Join(names, ", "), note
	case control.Subject == "":
		return Shorten(control.Detail), ""
	}
	return Shorten(control.Subject), Shorten(control.Detail)
}

// Labels returns a run's labels as KEY=VALUE, in order.
func Labels(run *bus.Run) []string {
	var labels []string
	for _, key := range slices.Sorted(maps.Keys(run.Labels)) {
		labels = append(labels, key+"="+run.Labels[key])
	}
	return labels
}

// Subject says what an act is about, more fully than a denial does.
func Subject(act *vocabulary.Act) string {
	in, subject := &act.Input, act.Resource()
	switch {
	case in.Command != "":
		subject = in.Command
	case act.Action == vocabulary.HTTPRequest:
		subject = in.Method + " " + subject
	case in.IP != "":
		subject += " at " + in.IP
	case act.Action == vocabulary.MCPCall:
		subject = strings.TrimSpace(subject + " " + in.Method + " " + in.Prompt + in.URI)
	}
	return Shorten(subject)
}

// TimeLeft is how long a held request will still wait.
func TimeLeft(held *bus.Held) time.Duration {
	return max(time.Until(time.Unix(0, held.Expires)), 0).Round(time.Second)
}

// Mode is how a running box decides: running, paused or observing.
func Mode(status bus.Status) string {
	switch {
	case status.Paused:
		return "paused"
	case status.Observe:
		return "observing"
	}
	return "running"
}

// Shorten cuts a long text, and says so.
func Shorten(text string) string {
	if len(text) <= maxSubject {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(text[:maxSubject], ""), len(text))
}

func note(act *vocabulary.Act, verdict *vocabulary.Verdict) string {
	parts := make([]string, 0, 4)
	if act.Input.Operation != "" {
		parts = append(parts, act.Input.Operation)
	}
	if len(act.Input.Fields) > len("{}") {
		parts = append(parts, Shorten(string(act.Input.Fields)))
	}
	if act.Caller != vocabulary.Agent {
		parts = append(parts, "by "+act.Caller)
	}
	if verdict.AnsweredBy != "" {
		parts = append(parts, "answered by "+verdict.AnsweredBy)
	}
	switch rule := history.Rule(verdict); {
	case verdict.Permit && !verdict.Observed && len(verdict.Rules) == 0:
		parts = append(parts, "no rule forbids it")
	case verdict.Permit || verdict.Description == "":
		parts = append(parts, "rule "+rule)
	default:
		parts = append(parts, "rule "+rule+": "+Shorten(verdict.Description))
	}
	return strings.Join(parts, ", ")
}
