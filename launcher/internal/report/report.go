// Package report sums up a box's history, in one pass and bounded memory, as a page for an approver.
package report

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/audit"
	"boxwood/launcher/internal/trail"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

// The most of each that a page shows.
const (
	maxEvents   = 500
	maxRows     = 1000
	maxPolicies = 10
)

// A Report is what the page shows.
type Report struct {
	Name     string
	Findings []audit.Result

	First, Last                            *bus.Entry
	Permitted, Refused, Observed, Answered int
	Runs                                   int
	Timeline                               Timeline
	// Events are the latest refusals, answers and events of the box itself, out of AllEvents.
	Events    []Event
	AllEvents int

	Rules, Hosts, Changed, Read, Programs, Tools trail.Tally
	// Grants are the direct grants of any of the runs.
	Grants []string
	// Policies are the latest policies and configs, each as it was first installed.
	Policies []*bus.Entry
}

// An Event is a row of the timeline, and how many times in a row it came.
type Event struct {
	trail.Row
	Times int
}

// Build reads a range of the history. If it meets damage, it returns what came before with the error.
func Build(dir history.Dir, name string, span history.Range) (*Report, error) {
	r := &Report{Name: name}
	for entry, err := range (trail.Filter{Range: span}).Entries(context.Background(), dir) {
		if err != nil {
			return r, err
		}
		if r.First == nil {
			r.First = entry
			r.recall(dir, entry.Seq)
		}
		r.Last = entry
		if entry.Control != nil {
			r.addControl(entry)
			r.addEvent(entry)
		} else if entry.Act != nil && entry.Verdict != nil {
			r.addDecision(entry)
		}
	}
	return r, nil
}

// recall finds the grants and the policy under which a range begins, if the history still has them.
func (r *Report) recall(dir history.Dir, first uint64) {
	start, _ := trail.LastStart(dir, first) // the findings report any damage
	if start == nil || start.Seq == first {
		return
	}
	before := history.Range{From: start.Seq, Through: first - 1, Containing: [][]byte{[]byte(`"control":{`)}}
	for entry, err := range dir.Entries(context.Background(), before) {
		if err == nil && entry.Control != nil {
			r.addControl(entry)
		}
	}
	r.Policies = r.Policies[max(0, len(r.Policies)-1):]
}

func (r *Report) addControl(entry *bus.Entry) {
	control := entry.Control
	if control.Operation == bus.BoxStarted && control.Run != nil {
		r.Runs++
		for _, grant := range control.Run.Grants {
			if !slices.Contains(r.Grants, grant) {
				r.Grants = append(r.Grants, grant)
			}
		}
	}
	if control.Operation != bus.PolicyInstalled || control.Policy == nil || control.Run == nil {
		return
	}
	if n := len(r.Policies); n > 0 {
		last := r.Policies[n-1].Control
		if last.Run.Config == control.Run.Config && slices.Equal(last.Policy.Sources, control.Policy.Sources) {
			return
		}
	}
	r.Policies = append(r.Policies[max(0, len(r.Policies)+1-maxPolicies):], entry)
}

func (r *Report) addDecision(entry *bus.Entry) {
	act, verdict := entry.Act, entry.Verdict
	r.Timeline.add(entry.Date(), verdict.Permit)
	if verdict.Permit {
		r.Permitted++
	} else {
		r.Refused++
		r.Rules.AddByRule(entry)
	}
	if verdict.Observed {
		r.Observed++
	}
	if verdict.AnsweredBy != "" {
		r.Answered++
	}
	if !verdict.Permit || verdict.AnsweredBy != "" {
		r.addEvent(entry)
	}
	switch in := &act.Input; act.Action {
	case vocabulary.NetConnect, vocabulary.NetTunnel, vocabulary.HTTPRequest:
		// A permit to connect carries nothing by itself, and comes several times for one request.
		if host := net.JoinHostPort(in.Host, strconv.FormatInt(in.Port, 10)); act.Action == vocabulary.NetConnect && verdict.Permit {
			r.Hosts.List(host)
		} else {
			r.Hosts.Add(host, entry)
		}
	case vocabulary.FsRead:
		if in.Operation == vocabulary.ReadContent || !verdict.Permit {
			r.Read.Add(in.Path, entry)
		}
	case vocabulary.FsWrite, vocabulary.FsDelete, vocabulary.FsMove:
		r.Changed.Add(in.Path, entry)
	case vocabulary.ShellExec, vocabulary.ShellSpawn:
		r.Programs.Add(in.Program, entry)
	case vocabulary.MCPCall, vocabulary.MCPTool:
		// A tool call is decided twice, and the second decision settles it.
		if act.Action == vocabulary.MCPCall && verdict.Permit && in.Tool != "" {
			r.Tools.List(act.Resource())
		} else {
			r.Tools.Add(act.Resource(), entry)
		}
	}
}

func (r *Report) addEvent(entry *bus.Entry) {
	r.AllEvents++
	row := trail.Describe(entry)
	if n := len(r.Events); n > 0 {
		if last := &r.Events[n-1]; last.Word == row.Word && last.Action == row.Action && last.Subject == row.Subject && last.Note == row.Note {
			last.Times++
			return
		}
	}
	r.Events = append(r.Events[max(0, len(r.Events)+1-maxEvents):], Event{row, 1})
}

// maxBuckets is even, so that buckets merge in pairs.
const maxBuckets = 160

// A Timeline counts decisions in equal spans of time, which widen as the history goes on.
type Timeline struct {
	Start   time.Time
	Width   time.Duration
	Buckets []Bucket
}

// A Bucket is the decisions in one span.
type Bucket struct{ Permitted, Refused int }

func (t *Timeline) add(at time.Time, permitted bool) {
	if t.Width == 0 {
		t.Start, t.Width = at, time.Millisecond
	}
	// A clock that was set back counts at the start.
	since := max(0, at.Sub(t.Start))
	for since/t.Width >= maxBuckets {
		merged := make([]Bucket, (len(t.Buckets)+1)/2)
		for i, bucket := range t.Buckets {
			merged[i/2].Permitted += bucket.Permitted
			merged[i/2].Refused += bucket.Refused
		}
		t.Buckets, t.Width = merged, 2*t.Width
	}
	i := int(since / t.Width)
	t.Buckets = append(t.Buckets, make([]Bucket, max(0, i+1-len(t.Buckets)))...)
	if permitted {
		t.Buckets[i].Permitted++
	} else {
		t.Buckets[i].Refused++
	}
}
