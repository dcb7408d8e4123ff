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
	rules, err := ledger.Load(&next, d.tools)
	if err == nil {
		err = d.adopt(rules)
	}
	if err != nil {
		d.control(bus.Control{Operation: bus.PolicyRefused, Detail: err.Error()})
		return bus.Loaded{}, err
	}
	d.setup.Policy = next
	d.recordPolicy()
	for _, r := range d.waiting {
		r.mode &^= policy.Approved // it was given under the old rules
	}
	if d.journal.snapshotDue(atRest) {
		d.snapshot()
	}
	return bus.Loaded{Warnings: rules.Warnings()}, nil
}

func (d *decider) adopt(rules *policy.Rules) error {
	old := d.rules
	d.rules = rules
	if rules.Key() == old.Key() && rules.Horizon() == old.Horizon() && d.ledger.Switch(rules) == nil {
		return nil
	}
	// New questions about the past are answered from the retained history.
	err := d.barrier()
	if err == nil {
		err = d.open()
	}
	if err != nil {
		d.rules = old
	}
	return err
}

func (d *decider) learnTools(_ bus.Identity, offered bus.Tools) (bus.ToolsReply, error) {
	var reply bus.ToolsReply
	if !slices.Contains(d.setup.Policy.Servers, offered.Server) {
		return reply, fmt.Errorf("box.toml declares no MCP server %q", offered.Server)
	}
	if tools, news := ledger.WithTools(d.tools, &offered); news != nil {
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
		d.tools = tools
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
	halt.Stopped = halt.Stopped || was.Stopped
	d.setup.Halt = halt
	switch {
	case halt.Stopped:
	case halt.Paused && !was.Paused:
		d.control(bus.Control{Operation: bus.BoxPaused, Subject: halt.By})
	case !halt.Paused && was.Paused:
		d.control(bus.Control{Operation: bus.BoxResumed, Subject: halt.By})
	}
	return bus.None{}, nil
}

func (d *decider) finish(_ bus.Identity, finish bus.Finish) (bus.None, error) {
	d.setup.Halt.Stopped = true
	d.resume()
	d.abandon("")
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
