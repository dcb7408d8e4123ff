package files

import (
	"math"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/walk"
)

// Du is du.
func Du(p *gnu.Program) {
	options, names := p.Parse("0|null a|all apparent-size block-size|B: b|bytes c|total d|max-depth: H|D|dereference-args h|human-readable " +
		"inodes k L|dereference l|count-links m P|no-dereference S|separate-dirs si s|summarize t|threshold: exclude: x|one-file-system")
	for i, o := range options {
		if unit := map[string]string{"b": "1", "k": "1024", "m": "1048576", "inodes": "1"}[o.Name]; unit != "" {
			options[i] = gnu.Option{Name: "block-size", Value: unit, HasValue: true}
			options = append(options, o)
		}
	}
	u := &usage{Program: p, options: options, depth: math.MaxInt, seen: map[gnu.Identity]bool{}}
	if options.Has("s") && options.Has("a") {
		p.Usagef("cannot both summarize and show all entries")
	}
	if options.Has("d", "s") {
		u.depth = p.Count(options.Value("d", "0"), 0, "maximum depth")
	}
	u.threshold = p.Size(options.Value("t", "0"), "--threshold argument")
	excluded := regex.Glob(regex.Options{UTF8: p.UTF8}, options.Values("exclude")...)
	u.walker = &walk.Walker{
		Program: p, Links: walk.LinksOf(options, walk.FollowNone), Ahead: walk.Always, Enter: u.enter, Leave: u.leave,
		Keep: func(e *walk.Entry) bool { return !regex.MatchesSuffix(excluded, e.Path) },
		Fail: func(e *walk.Entry, err error) { p.Check(err, failureOf(e), e.Path) },
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	u.several = len(names) > 1
	for _, name := range names {
		if !regex.MatchesSuffix(excluded, name) {
			u.walker.Walk(name)
		}
	}
	if options.Has("c") {
		u.print(u.total, "total")
	}
}

type usage struct {
	*gnu.Program
	options   gnu.Options
	walker    *walk.Walker
	depth     int
	threshold int64
	several   bool
	seen      map[gnu.Identity]bool
	device    uint64
	sizes     []int64 // of the entries that the walk is in; negative for one left out
	total     int64
}

func (u *usage) enter(e *walk.Entry) bool {
	u.sizes = append(u.sizes, -1)
	info, err := u.walker.Info(e)
	if !u.Check(err, "cannot access %s", e.Path) {
		return false
	}
	inode := gnu.InodeOf(info)
	if e.Depth == 0 {
		u.device = inode.Device
	}
	if u.seen[inode.Identity] || inode.Device != u.device && u.options.Has("x") {
		return false
	}
	if (u.several || inode.Links > 1 || u.walker.Links == walk.FollowAll) && !u.options.Has("l") {
		u.seen[inode.Identity] = true
	}
	size := 512 * inode.Blocks
	if u.options.Has("inodes") {
		size = 1
	} else if u.options.Has("b", "apparent-size") {
		size = info.Size()
	}
	u.sizes[e.Depth], u.total = size, u.total+size
	return true
}

func (u *usage) leave(e *walk.Entry) {
	size := u.sizes[e.Depth]
	if u.sizes = u.sizes[:e.Depth]; size < 0 {
		return
	}
	if e.Depth > 0 && (!e.Type.IsDir() || !u.options.Has("S")) {
		u.sizes[e.Depth-1] += size
	}
	if e.Depth <= u.depth && size >= u.threshold && (e.Depth == 0 || e.Type.IsDir() || u.options.Has("a")) {
		u.print(size, e.Path)
	}
}

func (u *usage) print(size int64, name string) {
	u.Out.TextLine(scale(u.Program, u.options, size, "1024")+"\t"+name, u.options.Separator("0"))
}
