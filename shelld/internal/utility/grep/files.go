package grep

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/walk"
)

// The gate decides on up to batchesAhead batches while an earlier one is searched.
const batchesAhead = 2

// A target is a file to search, and the name to print for it.
type target struct {
	path, label string
	named       bool // its lines are printed with its name
	found       bool // by a walk, and not given as an operand
}

// A batch is files that the gate is opening in one request.
type batch struct {
	targets []target
	opened  chan []filegate.Result[*os.File]
	results []filegate.Result[*os.File]
}

// A queue is the files that wait to be searched.
type queue struct {
	*grep
	waiting []target
	batches []*batch
	counted int         // the descriptors that it has reserved
	output  fs.FileInfo // standard output, if it is a regular file that lines are printed to
	skipDir bool
}

func (g *grep) searchAll(names []string) {
	directories := g.Choose("--directories", g.options.Value("d", "read"), "read", "recurse", "skip")
	recursive := g.options.Has("r", "R") || directories == "recurse"
	skipsDevices := g.Choose("--devices", g.options.Value("D", "read"), "read", "skip") == "skip"
	q := g.newQueue()
	q.skipDir = directories == "skip"
	defer q.abandon()
	naming := g.options.Last("H", "h")
	named := naming == "H" || naming == "" && len(names) > 1
	wanted, prefix := newFilter(g), ""
	if len(names) == 0 && recursive {
		names, prefix = []string{"."}, "./"
	}
	walker := walk.Walker{
		Program: g.Program, Links: walk.FollowRoots, Ahead: walk.Always,
		Keep: func(e *walk.Entry) bool {
			return e.Type.IsDir() && !wanted.excludedDirs.MatchString(e.Name) || e.Type.IsRegular() && wanted.file(e.Name)
		},
		Enter: func(e *walk.Entry) bool {
			switch {
			case e.Type.IsDir():
				return e.Depth > 0 || prefix != "" || recursive && !regex.MatchesSuffix(wanted.excludedDirs, e.Path)
			case e.Depth > 0:
				q.add(target{e.Path, strings.TrimPrefix(e.Path, prefix), naming != "h", true})
			case wanted.file(e.Path) && (e.Type.IsRegular() || !skipsDevices):
				q.add(target{e.Path, e.Path, named, false})
			}
			return false
		},
		Fail: q.walkFailure(prefix),
	}
	if g.options.Has("R") {
		walker.Links = walk.FollowAll
	}
	for _, name := range gnu.OrStdin(names) {
		switch {
		case q.searchStream(name, g.options.Value("label", "(standard input)"), named):
		case recursive || skipsDevices:
			walker.Walk(name)
		case wanted.file(name):
			q.add(target{name, name, named, false})
		}
	}
	q.drain()
}

func (g *grep) newQueue() *queue {
	q := &queue{grep: g}
	if info, err := g.Stdout.Stat(); err == nil && info.Mode().IsRegular() && g.summary == "" {
		q.output = info
	}
	return q
}

// searchStream searches a name if it is one of the shell's own descriptors, and reports whether it is.
func (q *queue) searchStream(name, stdinLabel string, named bool) bool {
	if _, isDevice := q.Device(name); !isDevice && name != "-" {
		return false
	}
	q.drain()
	in, err := q.OpenInput(name)
	if name == "-" {
		name = stdinLabel
	}
	q.search(target{label: name, named: named}, in, err)
	return true
}

func (q *queue) walkFailure(prefix string) func(*walk.Entry, error) {
	return func(e *walk.Entry, err error) {
		if q.drain(); errors.Is(err, walk.ErrLoop) {
			q.Warnf("%s: warning: recursive directory loop", strings.TrimPrefix(e.Path, prefix))
		} else {
			q.fail(strings.TrimPrefix(e.Path, prefix), err)
		}
	}
}

// fail reports a file that cannot be read. -s hides the system's reasons, but not the policy's.
func (g *grep) fail(name string, err error) {
	if g.Status = 2; !g.options.Has("s") || gnu.IsDenial(err) {
		g.Warnf("%s: %v", name, err)
	}
}

func (q *queue) add(t target) {
	q.waiting = append(q.waiting, t)
	if q.counted++; !gnu.Reserve(1) {
		q.drain()
	} else if len(q.waiting) == gnu.BatchSize {
		q.submit()
		q.searchBatches(batchesAhead)
	}
}

func (q *queue) release(n int) {
	gnu.Release(n)
	q.counted -= n
}

func (q *queue) submit() {
	b := &batch{targets: q.waiting, opened: make(chan []filegate.Result[*os.File], 1)}
	q.waiting, q.batches = nil, append(q.batches, b)
	paths := gnu.Map(b.targets, func(t target) string { return t.path })
	go func() {
		b.opened <- q.Files.OpenEach(paths)
		close(b.opened)
	}()
}

func (q *queue) drain() {
	if len(q.waiting) > 0 {
		q.submit()
	}
	q.searchBatches(0)
}

func (q *queue) searchBatches(leave int) {
	for ; len(q.batches) > leave; q.batches = q.batches[1:] {
		b := q.batches[0]
		b.results = <-b.opened
		for _, t := range b.targets {
			result := b.results[0]
			b.results = b.results[1:]
			in, err := q.Adopt(t.path, result, q.OpenInput)
			q.search(t, in, err)
		}
		q.release(len(b.targets))
	}
}

// abandon closes the files that were opened for a search that ended early.
func (q *queue) abandon() {
	q.release(q.counted)
	for _, b := range q.batches {
		go func() { gnu.CloseEach(append(b.results, <-b.opened...)) }()
	}
}

func (q *queue) search(t target, in *gnu.Input, err error) {
	if err == nil {
		defer in.Close()
		if q.output != nil && in.Stream != nil {
			if info, err := in.Stream.Stat(); err == nil && filegate.SameFile(info, q.output) {
				if !q.ripgrep {
					q.fail(t.label, errors.New("input file is also the output"))
				}
				return
			}
		}
		if !q.skipDir || !errors.Is(in.Err, syscall.EISDIR) {
			q.scan(t, in)
		}
	}
	if err != nil {
		q.fail(t.label, err)
	}
}

// A filter is the --include and --exclude options. The last that matches a name counts.
type filter struct {
	rules        []rule
	excludedDirs *regex.Regexp
}

type rule struct {
	pattern  *regex.Regexp
	includes bool
}

func newFilter(g *grep) *filter {
	how := regex.Options{UTF8: g.UTF8}
	var dirs []string
	f := &filter{}
	for _, o := range g.options {
		switch o.Name {
		case "include", "exclude":
			f.rules = append(f.rules, rule{regex.Glob(how, o.Value), o.Name == "include"})
		case "exclude-from":
			f.rules = append(f.rules, rule{regex.Glob(how, linesOf(g.Program, o.Value)...), false})
		case "exclude-dir":
			dirs = append(dirs, cmp.Or(strings.TrimRight(o.Value, "/"), o.Value))
		}
	}
	f.excludedDirs = regex.Glob(how, dirs...)
	return f
}

func (f *filter) file(name string) bool {
	for _, r := range slices.Backward(f.rules) {
		if regex.MatchesSuffix(r.pattern, name) {
			return r.includes
		}
	}
	return len(f.rules) == 0 || !f.rules[0].includes
}
