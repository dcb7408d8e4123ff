package filegate

import (
	"cmp"
	"context"

	"boxwood/bus"
	"boxwood/services/vocabulary"
)

// Mediator is the gate's way to the policy and the history. *bus.Mediator is one.
type Mediator interface {
	AskBatch(ctx context.Context, acts []vocabulary.Act) []vocabulary.Verdict
	AskAll(ctx context.Context, acts []vocabulary.Act) (verdicts []vocabulary.Verdict, denied int)
	Report(outcomes ...bus.Outcome) error
}

type operation struct {
	action, name string
	does         effect
}

var (
	readContent    = &operation{vocabulary.FsRead, vocabulary.ReadContent, reads}
	readMetadata   = &operation{vocabulary.FsRead, vocabulary.ReadMetadata, reads}
	enumerate      = &operation{vocabulary.FsRead, vocabulary.Enumerate, reads}
	readLink       = &operation{vocabulary.FsRead, vocabulary.ReadLink, reads}
	changeDir      = &operation{vocabulary.FsRead, vocabulary.ChangeDir, reads}
	execute        = &operation{vocabulary.FsRead, vocabulary.Exec, reads}
	writeContent   = &operation{vocabulary.FsWrite, vocabulary.WriteContent, writes}
	setTimes       = &operation{vocabulary.FsWrite, vocabulary.WriteContent, alters}
	createDir      = &operation{vocabulary.FsWrite, vocabulary.CreateDir, alters}
	setPermissions = &operation{vocabulary.FsWrite, vocabulary.SetPermissions, alters}
	symlink        = &operation{vocabulary.FsWrite, vocabulary.Symlink, replaces}
	removeFile     = &operation{vocabulary.FsDelete, vocabulary.RemoveFile, alters}
	removeDir      = &operation{vocabulary.FsDelete, vocabulary.RemoveDir, alters}
	move           = &operation{vocabulary.FsMove, vocabulary.Rename, replaces}
)

// question is an operation on one resolved path.
type question struct {
	*operation
	path string
	// linked identifies a file that has other names too.
	linked identity
	// tracking marks the parts of a rename of git's config or index whose content has been judged harmless.
	tracking bool
}

func (op *operation) ofPath(path string) question { return question{operation: op, path: path} }

func (op *operation) of(p *place) question {
	q := op.ofPath(p.path)
	if p.exists() && p.stat.Nlink > 1 {
		q.linked = identityOf(&p.stat)
	}
	return q
}

type result string

const (
	completed result = vocabulary.Completed
	issued    result = vocabulary.DescriptorIssued
)

// actOf words a question for the policy. If a floor refuses it, why is that floor's reason.
func (g *Gate) actOf(q question) (act vocabulary.Act, why string) {
	act = vocabulary.Act{
		Action: q.action, Caller: g.caller, Traceparent: g.trace,
		Input: vocabulary.Input{Path: g.Spell(q.path), Operation: q.name, GitTracking: q.tracking},
	}
	if why = g.refusal(q); why != "" {
		act.Floor, act.FloorWhy = vocabulary.ReachFloor, why
	} else {
		act.Scratch = g.zoneOf(q.path) != reach
	}
	return act, why
}

// floorDenial holds whatever the policy said, which was asked only for the record.
func floorDenial(act *vocabulary.Act, why string) error {
	verdict := vocabulary.Verdict{Cause: vocabulary.Enforcement, Rules: []string{act.Floor}, Description: why}
	return &Denial{Text: vocabulary.Denial(act, verdict), Outside: why == whyOutside}
}

func denial(act *vocabulary.Act, verdict vocabulary.Verdict) error {
	return &Denial{Text: vocabulary.Denial(act, verdict)}
}

func outcome(verdict vocabulary.Verdict, r result, err error) bus.Outcome {
	if err != nil {
		return bus.NotDone(verdict)
	}
	return bus.Happened(verdict, vocabulary.Output{Result: string(r)})
}

// do acts if every question is permitted, and reports. An error from act means that nothing was done.
func (g *Gate) do(r result, act func() error, questions ...question) error {
	var failure error
	err := g.doWhole(r, questions, func(failures []error) {
		failure = act()
		for i := range failures {
			failures[i] = failure
		}
	})
	if err != nil {
		return err
	}
	return failure
}

// doWhole is do for an act whose parts can fail one by one: act sets an error for each part not done.
func (g *Gate) doWhole(r result, questions []question, act func(failures []error)) error {
	acts := make([]vocabulary.Act, len(questions))
	for i, q := range questions {
		var why string
		if acts[i], why = g.actOf(q); why != "" {
			g.mediator.AskBatch(g.ctx, acts[i:i+1])
			return floorDenial(&acts[i], why)
		}
	}
	verdicts, denied := g.mediator.AskAll(g.ctx, acts)
	if denied >= 0 {
		return denial(&acts[denied], verdicts[denied])
	}
	failures, outcomes := make([]error, len(acts)), make([]bus.Outcome, len(acts))
	var unfit error
	for i := 0; i < len(questions) && unfit == nil; i++ {
		unfit = g.checkCase(questions[i].path)
	}
	if fail(failures, unfit); unfit == nil {
		act(failures)
	}
	for i, verdict := range verdicts {
		outcomes[i] = outcome(verdict, r, failures[i])
	}
	return cmp.Or(g.mediator.Report(outcomes...), unfit)
}

// doEach decides unrelated questions together, acts on each that is permitted, and reports.
func (g *Gate) doEach(r result, act func(i int) error, questions []question) []error {
	acts, errs := make([]vocabulary.Act, len(questions)), make([]error, len(questions))
	for i, q := range questions {
		var why string
		if acts[i], why = g.actOf(q); why != "" {
			errs[i] = floorDenial(&acts[i], why)
		}
	}
	for next := 0; next < len(acts); {
		first, verdicts := next, g.mediator.AskBatch(g.ctx, acts[next:])
		outcomes := make([]bus.Outcome, 0, len(verdicts))
		for _, verdict := range verdicts {
			switch {
			case errs[next] != nil:
			case verdict.Permit:
				if errs[next] = g.checkCase(questions[next].path); errs[next] == nil {
					errs[next] = act(next)
				}
				outcomes = append(outcomes, outcome(verdict, r, errs[next]))
			default:
				errs[next] = denial(&acts[next], verdict)
			}
			next++
		}
		if err := g.mediator.Report(outcomes...); err != nil {
			fail(errs[first:next], err)
		}
		if last := verdicts[len(verdicts)-1]; last.Cause == vocabulary.InternalFault && g.ctx.Err() != nil {
			fail(errs[next:], g.ctx.Err())
			break
		}
	}
	return errs
}

// fail gives an error to every part that has none.
func fail(errs []error, err error) {
	for i := range errs {
		if errs[i] == nil {
			errs[i] = err
		}
	}
}

// undecided permits what no floor refuses, and records nothing.
type undecided struct{}

func (undecided) AskBatch(_ context.Context, acts []vocabulary.Act) []vocabulary.Verdict {
	verdicts := make([]vocabulary.Verdict, len(acts))
	for i := range verdicts {
		verdicts[i].Permit = true
	}
	return verdicts
}

func (u undecided) AskAll(ctx context.Context, acts []vocabulary.Act) ([]vocabulary.Verdict, int) {
	return u.AskBatch(ctx, acts), -1
}

func (undecided) Report(...bus.Outcome) error { return nil }
