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

	hops    []upstream.Hop    // nil until the name has its permit
	name    vocabulary.Repeat // how that permit is asked about again
	current atomic.Int32      // the hop to try first
	used    atomic.Bool       // something has gone over that hop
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

// open asks about the name, and only then resolves it. It connects to nothing: a server hears of the box
// only with a permitted request.
func (g *Gateway) open(ctx context.Context, p *passage, scheme string) error {
	if why := upstream.NameFloor(p.target.Host); why != "" {
		return g.refuse(ctx, p.act(vocabulary.NetConnect), addressFloor, why)
	}
	verdict, err := g.admit(ctx, p.act(vocabulary.NetConnect))
	if err != nil {
		return err
	}
	hops, err := g.network.Resolve(ctx, scheme, p.target)
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", p.target, err)
	}
	p.hops, p.name = hops, ongoing(verdict)
	first, err := g.firstHop(ctx, p, 0, func(int) (bool, error) { return false, nil })
	p.current.Store(int32(first))
	return err
}

func (g *Gateway) admit(ctx context.Context, act vocabulary.Act) (vocabulary.Verdict, error) {
	verdicts, denied := g.mediator.AskAgain(ctx, []vocabulary.Act{act}, nil)
	if denied >= 0 {
		return verdicts[0], denial(&act, verdicts[0])
	}
	if err := g.mediator.Report(bus.Happened(verdicts[0], vocabulary.Output{})); err != nil {
		return verdicts[0], unrecorded(err)
	}
	return verdicts[0], nil
}

// firstHop calls ask for each hop at or after from that is above the floors, for as long as it says that only
// the address was refused. If all are refused, the error is the first refusal.
func (g *Gateway) firstHop(ctx context.Context, p *passage, from int, ask func(hop int) (byAddress bool, err error)) (int, error) {
	var first error
	for index := from; index < len(p.hops); index++ {
		hop := p.hops[index]
		if why := upstream.AddressFloor(hop.Host, hop.Address); why != "" {
			first = cmp.Or(first, g.refuse(ctx, p.connectAct(hop), addressFloor, why))
		} else if byAddress, err := ask(index); byAddress {
			first = cmp.Or(first, err)
		} else {
			return index, err
		}
	}
	return 0, cmp.Or(first, errors.New(p.target.Host+" has no address"))
}

// askOver decides an act together with the address that it would go to.
func (g *Gateway) askOver(ctx context.Context, p *passage, act vocabulary.Act) (granted *permit, err error) {
	current, used := int(p.current.Load()), p.used.Load()
	_, err = g.firstHop(ctx, p, current, func(hop int) (byAddress bool, err error) {
		granted, byAddress, err = g.askAt(ctx, p, hop, used && hop == current, act)
		return byAddress, err
	})
	return granted, err
}

// overHops calls try with the permit's hop, and with each further permitted one while none answers.
func (g *Gateway) overHops(ctx context.Context, granted *permit, try func(upstream.Hop) error) error {
	p := granted.passage
	first := try(p.hops[granted.hop()])
	for err := first; ; err = try(p.hops[granted.hop()]) {
		if err == nil {
			p.current.Store(int32(granted.hop()))
			p.used.Store(true)
		}
		if _, unreachable := errors.AsType[upstream.UnreachableError](err); !unreachable {
			return err
		}
		_, err = g.firstHop(ctx, p, granted.hop()+1, func(hop int) (bool, error) {
			verdict, err := g.admit(ctx, p.connectAct(p.hops[hop]))
			if err == nil {
				granted.address.Store(&address{hop, ongoing(verdict)})
			}
			return err != nil, err
		})
		if err != nil {
			return first
		}
	}
}
