package decide

import (
	"context"
	"errors"
	"slices"
	"time"

	"boxwood/bus"
	"boxwood/mcpd/internal/catalog"
	"boxwood/services/link"
)

// batchBytes keeps a message of definitions well within the limits of the bus and of a link.
const batchBytes = 512 << 10

// Admit sets Withheld and Hidden on each tool. The policy learns the schemas only of tools that are not
// withheld, so a server cannot retype an argument under a rule.
func (p *Policy) Admit(ctx context.Context, server string, tools []catalog.Tool) error {
	for len(tools) > 0 {
		count := 0
		for size := 0; count < len(tools) && size < batchBytes; count++ {
			size += len(tools[count].Definition)
		}
		if err := p.admit(ctx, server, tools[:count]); err != nil {
			return err
		}
		tools = tools[count:]
	}
	return nil
}

func (p *Policy) admit(ctx context.Context, server string, tools []catalog.Tool) error {
	changed, err := p.changed(server, tools)
	if err != nil {
		return err
	}
	for i := range tools {
		tools[i].Withheld = changed[tools[i].Name]
	}
	never, err := p.install(ctx, server, slices.DeleteFunc(slices.Clone(tools), func(t catalog.Tool) bool { return t.Withheld }))
	for i := range tools {
		tools[i].Hidden = never[tools[i].Name]
	}
	return err
}

// changed asks the launcher which tools differ from how they were first seen.
func (p *Policy) changed(server string, tools []catalog.Tool) (map[string]bool, error) {
	seen := bus.Pins{Server: server, Definitions: map[string]string{}}
	for _, tool := range tools {
		seen.Definitions[tool.Name] = string(tool.Definition)
	}
	conn, err := p.daemon.Dial(bus.ServicePins)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := errors.Join(conn.SetDeadline(time.Now().Add(bus.Patience)), conn.Send(seen)); err != nil {
		return nil, err
	}
	var reply bus.PinsReply
	files, err := conn.Receive(&reply)
	link.CloseAll(files)
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return set(reply.Changed), err
}

// install gives policyd the tools' schemas, and returns the tools that it can never permit.
func (p *Policy) install(ctx context.Context, server string, tools []catalog.Tool) (map[string]bool, error) {
	offered := bus.Tools{Server: server}
	for _, tool := range tools {
		offered.Tools = append(offered.Tools, bus.Tool{Name: tool.Name, Input: string(tool.InputSchema), Output: string(tool.OutputSchema)})
	}
	var reply bus.ToolsReply
	err := p.daemon.Call(ctx, bus.VerbTools, offered, &reply)
	return set(reply.NeverPermitted), err
}

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
