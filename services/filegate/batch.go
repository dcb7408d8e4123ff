package filegate

import "errors"

// Result is one answer of a batch, whose items are decided independently in one request.
type Result[T any] struct {
	Value T
	Err   error
}

// ErrAlone is a batch's answer for a name that it has not acted on, and that needs a call of its own.
var ErrAlone = errors.New("the name cannot be part of a batch")

// batch is one operation on many names.
type batch[T any] struct {
	verb   string
	op     *operation
	last   ending
	result result
	// act is given the index of its name.
	act func(p *place, i int) (T, error)
	// discard, if set, releases a value that the caller must not get after all.
	discard func(T)
	// takes, if set, says which places are asked about. The others, and any that change, get ErrAlone.
	takes func(*place) bool
}

func (b batch[T]) one(g *Gate, name string, i int) (T, error) {
	var value T
	acted := false
	err := settle(b.verb, name, func() error {
		p := g.resolve(name, b.last)
		return g.do(b.result, func() (err error) {
			value, err = b.act(p, i)
			acted = err == nil
			return err
		}, b.op.of(p))
	})
	if err == nil {
		return value, nil
	}
	if acted && b.discard != nil {
		b.discard(value)
	}
	return *new(T), err
}

func (b batch[T]) run(g *Gate, names []string) []Result[T] {
	results := make([]Result[T], len(names))
	for next := 0; next < len(names); {
		next = b.request(g, names, next, results)
	}
	return results
}

// request deals with the names from an index on, and says where it stopped: after a link that it may have
// removed, since the names that follow may lead through that.
func (b batch[T]) request(g *Gate, names []string, next int, results []Result[T]) int {
	type item struct {
		*place
		index int
		acted bool
	}
	items, questions := make([]item, 0, len(names)-next), make([]question, 0, len(names)-next)
	folder := heldFolder{gate: g}
	for stop := false; next < len(names) && !stop; next++ {
		p := g.resolveBy(folder.look, names[next], b.last)
		if b.takes != nil && !b.takes(p) {
			results[next].Err = ErrAlone
			continue
		}
		items, questions = append(items, item{place: p, index: next}), append(questions, b.op.of(p))
		stop = b.op == removeFile && p.isLink()
	}
	folder.close()
	errs := g.doEach(b.result, func(i int) (err error) {
		it := &items[i]
		results[it.index].Value, err = b.act(it.place, it.index)
		it.acted = err == nil
		return err
	}, questions)
	for i, err := range errs {
		it, result := items[i], &results[items[i].index]
		if err != nil && it.acted && b.discard != nil {
			b.discard(result.Value)
		}
		switch {
		case err == nil:
		case !errors.Is(err, errChanged):
			*result = Result[T]{Err: pathError(b.verb, it.name, err)}
		case b.takes != nil:
			*result = Result[T]{Err: ErrAlone}
		default:
			result.Value, result.Err = b.one(g, it.name, it.index)
		}
	}
	return next
}

// failures is run for an operation that gives nothing.
func (b batch[T]) failures(g *Gate, names []string) []error {
	errs := make([]error, len(names))
	for i, result := range b.run(g, names) {
		errs[i] = result.Err
	}
	return errs
}
