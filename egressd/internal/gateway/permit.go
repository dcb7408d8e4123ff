package gateway

import (
	"context"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/services/vocabulary"
)

// permit is a permitted request, message or tunnel, with the net:connect that it goes under.
type permit struct {
	mediator Mediator
	passage  *passage
	act      vocabulary.Act
	verdicts []vocabulary.Verdict // the act's is the last
	address  atomic.Pointer[address]
}

// address is the hop that a permit uses, and how its net:connect is asked about again.
type address struct {
	hop    int
	repeat vocabulary.Repeat
}

func ongoing(verdict vocabulary.Verdict) vocabulary.Repeat {
	if verdict.AnsweredBy != "" {
		return vocabulary.OngoingApproved
	}
	return vocabulary.Ongoing
}

func (p *permit) hop() int { return p.address.Load().hop }

func (p *permit) verdict() vocabulary.Verdict { return p.verdicts[len(p.verdicts)-1] }

// askAt decides an act over one hop, in one round trip. The name and the address are asked about with each,
// so that a kept connection outlives neither a reload nor a change in the history.
func (g *Gateway) askAt(ctx context.Context, p *passage, hop int, again bool, act vocabulary.Act) (granted *permit, byAddress bool, err error) {
	acts := append(make([]vocabulary.Act, 0, 3), p.act(vocabulary.NetConnect))
	repeats := append(make([]vocabulary.Repeat, 0, 2), p.name)
	if p.hops[hop].Address.IsValid() {
		if acts = append(acts, p.connectAct(p.hops[hop])); again {
			repeats = append(repeats, vocabulary.Again)
		}
	} else if again {
		repeats[0] = vocabulary.Again
	}
	acts = append(acts, act)
	verdicts, denied := g.mediator.AskAgain(ctx, acts, repeats)
	if denied >= 0 {
		return nil, acts[denied].Input.IP != "", denial(&acts[denied], verdicts[denied])
	}
	granted = &permit{mediator: g.mediator, passage: p, act: act, verdicts: verdicts}
	granted.address.Store(&address{hop, ongoing(verdicts[len(verdicts)-2])})
	return granted, false, nil
}

// end reports the outcome, which is bus.NotDone, bus.Unsure or one that happened makes.
func (p *permit) end(outcome func(vocabulary.Verdict) bus.Outcome) error {
	outcomes := append(make([]bus.Outcome, 0, len(p.verdicts)), outcome(p.verdict()))
	for _, verdict := range p.verdicts[:len(p.verdicts)-1] {
		if verdict.Cause != vocabulary.Stands {
			outcomes = append(outcomes, bus.Happened(verdict, vocabulary.Output{}))
		}
	}
	if err := p.mediator.Report(outcomes...); err != nil {
		return unrecorded(err)
	}
	return nil
}

func happened(status int) func(vocabulary.Verdict) bus.Outcome {
	return func(verdict vocabulary.Verdict) bus.Outcome {
		return bus.Happened(verdict, vocabulary.Output{Status: int64(status)})
	}
}

// flow is a permit under which the box goes on sending. It is for one goroutine.
type flow struct {
	mediator Mediator
	acts     []vocabulary.Act // the permit's own is the last
	repeats  []vocabulary.Repeat
}

// flow is for a permit that has its connection.
func (p *permit) flow() *flow {
	f := &flow{mediator: p.mediator}
	add := func(act vocabulary.Act, repeat vocabulary.Repeat) {
		f.acts, f.repeats = append(f.acts, act), append(f.repeats, repeat)
	}
	add(p.passage.act(vocabulary.NetConnect), p.passage.name)
	if at := p.address.Load(); p.passage.hops[at.hop].Address.IsValid() {
		add(p.passage.connectAct(p.passage.hops[at.hop]), at.repeat)
	}
	add(p.act, ongoing(p.verdict()))
	return f
}

// check waits out a pause, and refuses if the permit no longer stands. more are acts of their own.
func (f *flow) check(ctx context.Context, more ...vocabulary.Act) error {
	acts := append(f.acts[:len(f.acts):len(f.acts)], more...)
	verdicts, denied := f.mediator.AskAgain(ctx, acts, f.repeats)
	if denied >= 0 {
		return denial(&acts[denied], verdicts[denied])
	}
	var outcomes []bus.Outcome
	for i, verdict := range verdicts {
		if verdict.Cause == vocabulary.Stands {
			continue
		}
		// No reply belongs to a part of a stream.
		if outcomes = append(outcomes, bus.Unsure(verdict)); i < len(f.repeats) && verdict.AnsweredBy != "" {
			f.repeats[i] = vocabulary.OngoingApproved
		}
	}
	if err := f.mediator.Report(outcomes...); err != nil {
		return unrecorded(err)
	}
	return nil
}
