package filegate

import "errors"

// Result is one answer of a batch, whose items are decided independently in one request.
type Result[T any] struct {
	Value T
	Err   error
}

// batch is one operation on many names.
type batch[T any] struct {
	verb   string
	op     *operation
	last   ending
	result result
	act    func(p *place, name string) (T, error)
	// discard, if set, releases a value that the caller must not get after all.
	discard func(T)
	// alone, if set, replaces one for a name that changed under the batch.
	alone func(name string) (T, error)
}

func (b batch[T]) one(g *Gate, name string) (T, error) {
	if b.alone != nil {
		return b.alone(name)
	}
	var value T
	err := settle(b.verb, name, func() error {
		p := g.resolve(name, b.last)
		return g.do(b.result, func() (err error) {
			value, err = b.act(p, name)
			return err
		}, b.op.of(p))
	})
	if err != nil {
		return *new(T), err
	}
	return value, nil
}

func (b batch[T]) run(g *Gate, names []string) []Result[T] {
	places, questions := make([]*place, len(names)), make([]question, len(names))
	for i, name := range names {
		places[i] = g.resolve(name, b.last)
		questions[i] = b.op.of(places[i])
	}
	results, acted := make([]Result[T], len(names)), make([]bool, len(names))
	errs := g.doEach(b.result, func(i int) (err error) {
		results[i].Value, err = b.act(places[i], names[i])
		acted[i] = err == nil
		return err
	}, questions)
	for i, err := range errs {
		if err != nil && acted[i] && b.discard != nil {
			b.discard(results[i].Value)
		}
		if errors.Is(err, errChanged) {
			results[i].Value, results[i].Err = b.one(g, names[i])
		} else if err != nil {
			results[i] = Result[T]{Err: pathError(b.verb, names[i], err)}
		}
	}
	return results
}
