package decider

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/services/ledger"
	"boxwood/services/policy"
)

// note records an event of the launcher's, or one about MCP from mcpd.
func (d *decider) note(from bus.Identity, note bus.Control) (bus.None, error) {
	own := strings.HasPrefix(note.Operation, "box_") || strings.HasPrefix(note.Operation, "policy_") || note.Operation == bus.SchemaInstalled
	if own || from != bus.Launcher && note.Operation == bus.EgressNative {
		return bus.None{}, fmt.Errorf("%s may not record %q", from, note.Operation)
	}
	d.control(bus.Control{Operation: note.Operation, Subject: note.Subject, Detail: note.Detail})
	return bus.None{}, nil
}

// install swaps the rules between two decisions, or leaves the old ones.
func (d *decider) install(_ bus.Identity, next bus.Policy) (bus.Loaded, error) {
	oldRules, oldPolicy := d.rules, d.setup.Policy
	rules, err := ledger.Load(&next, d.ledger.Tools)
	if err == nil {
		err = d.adopt(rules)
	}
	if err == nil {
		d.setup.Policy = next
		d.recordPolicy()
		if err = d.barrier(); err != nil {
			d.rules, d.setup.Policy = oldRules, oldPolicy
			d.reopen()
		}
	}
	if err != nil {
		d.control(bus.Control{Operation: bus.PolicyRefused, Detail: err.Error()})
		return bus.Loaded{}, err
	}
	for _, r := range d.waiting {
		r.approved = nil // it was given under the old rules
	}
	if d.journal.snapshotDue(atRest) {
		d.snapshot()
	}
	return bus.Loaded{Warnings: rules.Warnings()}, nil
}

// adopt puts rules in force, or changes nothing.
func (d *decider) adopt(rules *policy.Rules) error {
	if rules.Key() != d.rules.Key() || d.ledger.Switch(rules) != nil {
		// New questions about the past are answered from the retained history.
		if err := d.barrier(); err != nil {
			return err
		}
		state, err := d.restore(rules, d.since(rules))
		if err != nil {
			return err
		}
		state.Run, state.Open = d.ledger.Run, d.ledger.Open // their entries may have been pruned
		d.ledger = state
	}
	d.rules, d.journal.retainedUntil = rules, 0
	d.retain()
	return nil
}

func (d *decider) learnTools(_ bus.Identity, offered bus.Tools) (bus.ToolsReply, error) {
	var reply bus.ToolsReply
	if !slices.Contains(d.setup.Policy.Servers, offered.Server) {
		return reply, fmt.Errorf("box.toml declares no MCP server %q", offered.Server)
	}
	if tools, news := ledger.WithTools(d.ledger.Tools, &offered); news != nil {
		known := d.rules.Warnings()
		rules, err := ledger.Load(&d.setup.Policy, tools)
		if err == nil {
			err = d.adopt(rules)
		}
		if err != nil {
			d.control(bus.Control{Operation: bus.PolicyRefused, Subject: offered.Server, Detail: err.Error()})
			d.warn(fmt.Sprintf("the policy does not fit the tools of %s, so calls to them are refused:\n%v", offered.Server, err))
			return reply, err
		}
		d.control(bus.Control{Operation: bus.SchemaInstalled, Subject: offered.Server, Tools: news})
		for _, warning := range rules.Warnings() {
			if !slices.Contains(known, warning) {
				d.warn(warning)
			}
		}
	}
	for _, tool := range offered.Tools {
		if d.rules.CanNeverPermit(offered.Server, tool.Name) {
			reply.NeverPermitted = append(reply.NeverPermitted, tool.Name)
		}
	}
	return reply, nil
}

// warn tells the operator, once, of something that no request fails for.
func (d *decider) warn(text string) {
	if data, err := bus.Marshal(text); err == nil && !d.warned[text] {
		d.warned[text] = d.daemon.Send(bus.VerbWarn, data) == nil
	}
}

func (d *decider) halt(from bus.Identity, halt bus.Halt) (bus.None, error) {
	if from != bus.Launcher && !halt.Stopped {
		return bus.None{}, fmt.Errorf("%s may only stop the box", from)
	}
	was := d.setup.Halt
	if was.Stopped {
		return bus.None{}, nil
	}
	switch d.setup.Halt = halt; {
	case halt.Paused && !was.Paused:
		d.pausedAt = time.Now()
	case !halt.Paused && was.Paused:
		d.postpone(time.Since(d.pausedAt))
	}
	d.recordPause()
	return bus.None{}, nil
}

func (d *decider) recordPause() {
	switch halt := d.setup.Halt; {
	case halt.Stopped || halt.Paused == d.ledger.Paused:
	case halt.Paused:
		d.control(bus.Control{Operation: bus.BoxPaused, Subject: halt.By})
	default:
		d.control(bus.Control{Operation: bus.BoxResumed, Subject: halt.By})
	}
}

func (d *decider) finish(_ bus.Identity, finish bus.Finish) (bus.None, error) {
	d.setup.Halt.Stopped = true
	d.resume()
	d.abandon(all)
	detail := strings.TrimSuffix("status "+strconv.Itoa(finish.Status)+": "+finish.Reason, ": ")
	d.control(bus.Control{Operation: bus.BoxStopped, Subject: d.setup.Halt.By, Detail: detail})
	if d.journal.snapshotDue(atRest) {
		<-d.snapshot()
	}
	return bus.None{}, nil
}

func (d *decider) budgets(bus.Identity, bus.None) ([]bus.Budget, error) {
	budgets := []bus.Budget{}
	for _, b := range d.ledger.Engine.Budgets(d.clock.now()) {
		budgets = append(budgets, bus.Budget{Rule: b.Rule, Key: b.Key, Used: b.Used + b.InFlight, Limit: b.Limit, Window: int64(b.Window / time.Second)})
	}
	return budgets, nil
}
