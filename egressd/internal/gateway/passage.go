package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/canonical"
	"boxwood/services/vocabulary"
)

// passage is one caller's way to one server, for as long as the caller's connection lasts.
type passage struct {
	caller string
	target canonical.Target

	hops    []upstream.Hop // nil until the name has its permit
	current atomic.Int32   // the hop to try first, which has had its permit
	used    atomic.Bool    // a request has gone under that permit
}

func (p *passage) act(action string) vocabulary.Act {
	return vocabulary.Act{Action: action, Caller: p.caller, Input: vocabulary.Input{Host: p.target.Host, Port: int64(p.target.Port)}}
}

func (p *passage) connectAct(hop upstream.Hop) vocabulary.Act {
	act := p.act(vocabulary.NetConnect)
	if hop.Address.IsValid() {
		act.Input.IP = hop.Address.String()
	}
	return act
}

// open asks about the name, only then resolves it, and asks about its addresses until one is permitted.
// It connects to nothing: a server hears of the box only with a permitted request.
func (g *Gateway) open(ctx context.Context, p *passage, scheme string) error {
	if why := upstream.NameFloor(p.target.Host); why != "" {
		return g.refuse(ctx, p.act(vocabulary.NetConnect), addressFloor, why)
	}
	if err := g.admit(ctx, p.act(vocabulary.NetConnect)); err != nil {
		return err
	}
	hops, err := g.network.Resolve(ctx, scheme, p.target)
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", p.target, err)
	}
	first, err := g.admitHop(ctx, p, hops, 0)
	if err == nil {
		p.hops = hops
		p.current.Store(int32(first))
	}
	return err
}

func (g *Gateway) admit(ctx context.Context, act vocabulary.Act) error {
	permits, err := g.ask(ctx, act)
	if err != nil {
		return err
	}
	if err := g.mediator.Report(bus.Happened(permits[0], vocabulary.Output{})); err != nil {
		return unrecorded(err)
	}
	return nil
}

// admitHop returns the first permitted hop at or after from, or else the first refusal.
func (g *Gateway) admitHop(ctx context.Context, p *passage, hops []upstream.Hop, from int) (index int, refused error) {
	for index = from; index < len(hops); index++ {
		var err error
		if hop := hops[index]; !hop.Address.IsValid() {
			return index, nil // the name was all that there is to judge
		} else if why := upstream.AddressFloor(hop.Host, hop.Address); why != "" {
			err = g.refuse(ctx, p.connectAct(hop), addressFloor, why)
		} else if err = g.admit(ctx, p.connectAct(hop)); err == nil {
			return index, nil
		}
		refused = cmp.Or(refused, err)
	}
	return 0, cmp.Or(refused, errors.New(p.target.Host+" has no address"))
}

// overHops calls try with the hop at index, and with each further permitted one while none answers.
func (g *Gateway) overHops(ctx context.Context, p *passage, index int, try func(upstream.Hop) error) error {
	first := try(p.hops[index])
	for err := first; ; err = try(p.hops[index]) {
		if err == nil {
			p.current.Store(int32(index))
		}
		if _, unreachable := errors.AsType[upstream.UnreachableError](err); !unreachable {
			return err
		}
		if index, err = g.admitHop(ctx, p, p.hops, index+1); err != nil {
			return first
		}
	}
}
