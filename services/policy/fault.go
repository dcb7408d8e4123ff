package policy

import "fmt"

// attempt turns a panic into an error, so that a bug which one request meets costs that request alone.
func attempt(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in the policy engine, which is worth reporting: %v", cause)
		}
	}()
	work()
	return nil
}

// must does work that the history cannot do without. After its failure, every request is denied.
func (e *Engine) must(work func()) {
	if err := attempt(work); err != nil {
		e.state.Discard()
		e.damage = fmt.Errorf("%w; the rules have missed an event, so change the one that reads it and run `box reload`", err)
	}
}

// err says why no answer can be trusted.
func (e *Engine) err() error {
	if e.damage != nil {
		return e.damage
	}
	return e.state.Err()
}
