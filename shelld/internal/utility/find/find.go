// Package find holds find and xargs.
package find

import (
	"errors"
	"io/fs"
	"math"
	"strings"
	"time"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/walk"
)

// A test is a part of the expression.
type test func(*walk.Entry) bool

type finder struct {
	*gnu.Program
	walker *walk.Walker
	args   []string // what is left to parse
	syntax regex.Syntax
	now    time.Time

	minDepth, maxDepth int
	depthFirst         bool
	oneDevice          bool
	acts               bool     // the expression has an action, so it implies no -print
	prunes             bool     // it has a -prune
	unpredictable      bool     // it changes files, runs commands as it goes, or quits
	atEnd              []func() // pending commands, and files to close

	root      string
	pruned    bool
	rehearsal *rehearsal // nil outside one
}

// A rehearsal evaluates the expression without its effects, to learn what to ask the gate early.
type rehearsal struct {
	pruned    bool
	inDoubt   bool // it has met a test that asks the gate
	describes bool // it has met something that reads the file's details
}

// Find is find.
func Find(p *gnu.Program) {
	f := &finder{Program: p, args: p.Args[1:], maxDepth: math.MaxInt, now: time.Now(), syntax: regex.Emacs}
	f.walker = &walk.Walker{Program: p, Fail: f.fail}
	var links gnu.Options
	for f.at("-P", "-H", "-L") {
		links = append(links, gnu.Option{Name: f.next()[1:]})
	}
	f.walker.Links = walk.LinksOf(links, walk.FollowNone)
	f.take("--")
	var roots []string
	for len(f.args) > 0 && !f.at("(", "!", ")", ",") && (f.args[0] == "-" || !strings.HasPrefix(f.args[0], "-")) {
		roots = append(roots, f.next())
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	defer func() {
		for _, finish := range f.atEnd {
			p.Attempt(finish)
		}
	}()
	f.prepare(f.parse())
	for _, f.root = range roots {
		f.walker.Walk(f.root)
	}
}

func (f *finder) prepare(expression test) {
	evaluate := func(e *walk.Entry) {
		if f.pruned = false; e.Depth >= f.minDepth {
			expression(e)
		}
	}
	f.walker.Enter = func(e *walk.Entry) bool {
		if f.pruned = false; !f.depthFirst {
			evaluate(e)
		}
		return !f.pruned && e.Depth < f.maxDepth && (!f.oneDevice || f.onRootDevice(e))
	}
	if f.depthFirst {
		f.walker.Leave = evaluate
	}
	if f.unpredictable || f.oneDevice {
		return
	}
	rehearse := func(e *walk.Entry) rehearsal {
		var r rehearsal
		pruned := f.pruned // of the entry whose own evaluation may be under way
		f.rehearsal = &r
		evaluate(e)
		r.pruned, f.pruned, f.rehearsal = f.pruned, pruned, nil
		return r
	}
	f.walker.Needs = func(e *walk.Entry) bool { return rehearse(e).describes }
	f.walker.Ahead = func(e *walk.Entry) bool {
		if e.Depth >= f.maxDepth || !f.prunes || f.depthFirst {
			return e.Depth < f.maxDepth
		}
		r := rehearse(e)
		return !r.pruned && !r.inDoubt
	}
}

func (f *finder) onRootDevice(e *walk.Entry) bool {
	if e.Parent == nil || !e.Type.IsDir() {
		return true
	}
	info, parent := f.info(e), f.info(e.Parent)
	return info != nil && parent != nil && gnu.InodeOf(info).Device == gnu.InodeOf(parent).Device
}

func (f *finder) fail(e *walk.Entry, err error) {
	if errors.Is(err, walk.ErrLoop) {
		f.Failf("File system loop detected; %s is part of the same file system loop as %s.", f.Cite(e.Path), f.Cite(f.walker.Ancestor(e).Path))
	} else {
		f.Failf("%s: %v", f.Cite(e.Path), err)
	}
}

// info describes an entry, or reports why it cannot and returns nil.
func (f *finder) info(e *walk.Entry) fs.FileInfo {
	info, err := f.walker.Info(e)
	if err != nil {
		f.fail(e, err)
		return nil
	}
	return info
}

// asking wraps a test that asks the gate. What comes after it is unknown to a rehearsal.
func (f *finder) asking(t test) test {
	return func(e *walk.Entry) bool {
		if f.rehearsal != nil {
			f.rehearsal.inDoubt, f.rehearsal.describes = true, true
			return false
		}
		return t(e)
	}
}

// described makes a test of a file's details.
func (f *finder) described(holds func(fs.FileInfo) bool) test {
	return f.asking(func(e *walk.Entry) bool {
		info := f.info(e)
		return info != nil && holds(info)
	})
}

// action makes a test, always true, of an effect.
func (f *finder) action(act func(*walk.Entry)) test {
	f.acts = true
	return func(e *walk.Entry) bool {
		if f.rehearsal == nil {
			act(e)
		}
		return true
	}
}

// report is action for an effect that may read the file's details.
func (f *finder) report(act func(*walk.Entry)) test {
	action := f.action(act)
	return func(e *walk.Entry) bool {
		if f.rehearsal != nil {
			f.rehearsal.describes = true
		}
		return action(e)
	}
}
