// Package policy decides a box's acts by its rules and its history. It does no I/O and reads no clock:
// the same calls in the same order give the same verdicts.
package policy

import (
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

// Source is one file of rules.
type Source struct {
	Name       string // for messages
	Text       string
	ForbidOnly bool // a permit in it is refused, so it can only narrow
}

// Options is what box.toml and the MCP servers add to the rules.
type Options struct {
	Home      string // the operator's, absolute
	Workspace string // absolute; what "." stands for in a path literal
	// Folders maps NAME to the absolute path that ${NAME} stands for in a path literal, or to "" if
	// this box has no such folder.
	Folders map[string]string
	// Fields maps each declared field of an HTTP request to "string", "long" or "bool".
	Fields  map[string]string
	Servers []string // the declared MCP servers, each with a namespace of its own
	// AnyServer accepts rules on servers that are not declared, for a policy that is read without its box.
	AnyServer bool
	// Tools maps a server to what it offers. A server that is absent is pending.
	Tools map[string][]Tool
	// Untyped maps a pending server to tools whose arguments are to be taken as they come, with the rules
	// on them unchecked. It lets a policy be tried without its servers.
	Untyped map[string][]string
	// Observe permits what no rule permits or forbids, and marks the verdict.
	Observe bool
}

// Tool is an MCP tool with its JSON Schemas.
type Tool struct {
	Name   string
	Input  string
	Output string
}

// Rules is a loaded policy. It never changes, and any number of engines may share it.
type Rules struct {
	options  Options
	actions  *actions
	paths    monitor.Paths
	program  *monitor.Program
	rules    []*rule
	plans    map[types.EntityUID]*plan
	families []*family
	fleet    []*rule
	key      string
	warnings []string
}

//go:embed macros.dw
var macros string

// Shorthands returns the macros that every policy may call, such as rate_limit.
func Shorthands() *syntax.File { return syntax.NewFile("built-in macros", macros) }

// Load checks and compiles the sources. A refusal's text has the file, line, column and a caret.
func Load(sources []Source, options Options) (r *Rules, err error) {
	if fault := attempt(func() { r, err = compile(sources, options) }); fault != nil {
		return nil, fault
	}
	return r, err
}

func compile(sources []Source, options Options) (r *Rules, err error) {
	defer syntax.Catch(&err)
	loading := &Rules{options: options, paths: monitor.Paths{}}
	if loading.actions, err = newActions(options); err != nil {
		return nil, err
	}
	loading.program = monitor.NewProgram(monitor.Options{TicksPerSecond: int64(time.Second)}, loading.paths)
	for _, source := range sources {
		if err := loading.add(source); err != nil {
			return nil, err
		}
	}
	loading.checkTemporalPermits()
	if err := loading.findFamilies(); err != nil {
		return nil, err
	}
	loading.program.Finish()
	loading.plan()
	loading.key = loading.program.Key()
	return loading, nil
}

func (r *Rules) add(source Source) error {
	file := syntax.NewFile(source.Name, source.Text)
	parsed, err := dogwood.Parse(file, syntax.Macros{Shorthands: Shorthands()})
	if err != nil {
		return err
	}
	// Rules that are shared between boxes may name servers that this box lacks.
	schema, err := r.actions.schema(source.ForbidOnly || r.options.AnyServer)
	if err != nil {
		return err
	}
	// An id need be unique only in its file, or a box could shut out a fleet's rules by taking their ids.
	lines := map[string]int{}
	line, offset := 1, 0
	for _, written := range parsed {
		line, offset = line+strings.Count(file.Text[offset:written.At.Offset], "\n"), written.At.Offset
		rule := newRule(written, path.Base(source.Name)+":"+strconv.Itoa(line))
		if id, _ := rule.annotation("id"); id == rule.id && lines[id] > 0 {
			syntax.Fail(dogwood.Find(written, rule.id), "@id(%q) is already used on line %d", rule.id, lines[rule.id])
		}
		lines[rule.id] = line
		if source.ForbidOnly && !rule.forbids {
			syntax.Fail(written.At, "this file can only narrow a policy, so it cannot hold a permit")
		}
		if err := schema.Check(written); err != nil {
			return err
		}
		r.checkLiterals(rule, source.ForbidOnly)
		if rule.Rule, err = dogwood.Compile(written, r.program); err != nil {
			return err
		}
		r.analyse(rule)
		r.checkRule(rule)
		r.rules = append(r.rules, rule)
	}
	return nil
}

func (r *Rules) warn(at syntax.Pos, format string, args ...any) {
	if warning := warning(at, format, args...); len(r.warnings) == 0 || r.warnings[len(r.warnings)-1] != warning {
		r.warnings = append(r.warnings, warning)
	}
}

func warning(at syntax.Pos, format string, args ...any) string {
	return syntax.Errorf(at, "warning: "+format, args...).Error()
}

// Warnings returns what loaded but is probably a mistake, each with its place and a caret.
func (r *Rules) Warnings() []string { return r.warnings }

// Len is the number of rules.
func (r *Rules) Len() int { return len(r.rules) }

// Has reports whether some rule has an id.
func (r *Rules) Has(id string) bool {
	return slices.ContainsFunc(r.rules, func(rule *rule) bool { return rule.id == id })
}

// Key names the shape of the temporal state. A snapshot restores only under the same Key. Learning a
// server's tools never changes it.
func (r *Rules) Key() string { return r.key }

// Horizon is how far back the rules look, apart from those scoped to the run.
func (r *Rules) Horizon() time.Duration {
	ticks, _ := r.program.Horizon()
	return time.Duration(ticks)
}

// Oldest is the stamp of the oldest event that can change a verdict at now, in a run that began at runStart.
func (r *Rules) Oldest(now, runStart int64) int64 {
	ticks, run := r.program.Horizon()
	if run {
		now = min(now, runStart)
	}
	return max(now, 0) - ticks
}
