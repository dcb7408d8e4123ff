package files

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

const lsOptions = "1 a|all A|almost-all b|escape block-size: B|ignore-backups c C color? d|directory f F|classify file-type " +
	"full-time g group-directories-first G|no-group h|human-readable si H|dereference-command-line hide: i|inode I|ignore: " +
	"k|kibibytes l L|dereference m n|numeric-uid-gid N|literal o p q|hide-control-chars Q|quote-name r|reverse R|recursive " +
	"s|size S sort: time: time-style: t u U v w|width: x X"

// A listed is a file in a listing. Its info is nil if that is not needed or could not be had.
type listed struct {
	name, path string
	mode       fs.FileMode
	info       fs.FileInfo
}

func (f listed) pathOf() string { return f.path }

type lister struct {
	*gnu.Program
	options         gnu.Options
	layout          string // l, 1, C, x or m
	order, clock    string
	zone            *time.Location
	ignored         *regex.Regexp
	colors, painted bool
	terminal        bool
	titled, printed bool
	active          []fs.FileInfo // the directories being listed, under -RL
}

// Ls is ls.
func Ls(p *gnu.Program) {
	p.Trouble = 2
	options, names := p.Parse(lsOptions)
	l := newLister(p, options)
	l.titled = len(names) > 1 || options.Has("R")
	if len(names) == 0 {
		names = []string{"."}
	}
	var files, dirs []listed
	for i, result := range p.StatEach(names, options.Has("H", "L")) {
		name := names[i]
		if !p.Check(result.Err, "cannot access %s", name) {
			continue
		}
		switch info := l.shown(name, result.Value); {
		case info.IsDir() && !options.Has("d"):
			dirs = append(dirs, listed{name, name, info.Mode(), info})
		default:
			files = append(files, listed{name, name, info.Mode(), info})
		}
	}
	if l.printed = len(files) > 0; l.printed {
		l.print(l.sorted(files), dirs)
	}
	l.listEach(l.sorted(dirs), 2)
}

func newLister(p *gnu.Program, options gnu.Options) *lister {
	l := &lister{Program: p, options: options, zone: calendar.Zone(p), colors: p.Colors(options) && p.Getenv("TERM")+p.Getenv("LS_COLORS") != "", terminal: p.Stdout.IsTerminal()}
	switch l.layout = options.Last("l", "g", "n", "o", "full-time", "C", "x", "m"); l.layout {
	case "C", "x", "m":
		l.layout = options.Last("C", "x", "m", "1")
	case "":
		if l.layout = "1"; l.terminal && !options.Has("1") {
			l.layout = "C"
		}
	default:
		l.layout = "l"
	}
	if l.clock = options.Last("c", "u", "time"); l.clock == "time" {
		word := p.Choose("--time", options.Value("time", ""), "atime", "access", "use", "ctime", "status", "mtime", "modification")
		l.clock = map[byte]string{'a': "u", 'u': "u", 'c': "c", 's': "c"}[word[0]]
	}
	if l.order = options.Last("S", "t", "U", "f", "v", "X", "sort"); l.order == "sort" {
		word := p.Choose("--sort", options.Value("sort", ""), "none", "time", "size", "extension", "version", "name")
		l.order = map[string]string{"none": "U", "time": "t", "size": "S", "extension": "X", "version": "v"}[word]
	} else if l.order == "" && l.clock != "" && l.layout != "l" {
		l.order = "t"
	}
	ignored := options.Values("I")
	if options.Has("B") {
		ignored = append(ignored, "*~")
	}
	if !options.Has("a", "A", "f") {
		ignored = append(append(ignored, options.Values("hide")...), ".*")
	}
	l.ignored = regex.Glob(regex.Options{UTF8: p.UTF8}, ignored...)
	return l
}

// shown gives the directory that an operand leads to, where ls lists that in place of the link.
func (l *lister) shown(name string, info fs.FileInfo) fs.FileInfo {
	if info.Mode().Type() == fs.ModeSymlink && l.layout != "l" && !l.options.Has("d", "F") {
		if target, err := l.Stat(name, true); err == nil && target.IsDir() {
			return target
		}
	}
	return info
}

func (l *lister) fail(status int, what, name string, err error) {
	l.Warnf("%s %s: %v", what, l.Quote(name), err)
	l.Status = max(l.Status, status)
}

// listsTogether is small, since each level of a recursion holds that many listings.
const listsTogether = 32

func (l *lister) listEach(dirs []listed, status int) {
	for run := range slices.Chunk(dirs, listsTogether) {
		for i, listing := range l.Files.ListEach(gnu.Map(run, listed.pathOf)) {
			l.list(run[i], listing.Value, listing.Err, status)
		}
	}
}

func (l *lister) list(dir listed, entries []filegate.Entry, err error, status int) {
	l.CheckAlive()
	if dir.info != nil && slices.ContainsFunc(l.active, func(above fs.FileInfo) bool { return filegate.SameFile(above, dir.info) }) {
		err = errors.New("not listing already-listed directory")
	}
	if err != nil {
		l.fail(status, "cannot open directory", dir.path, err)
		return
	}
	if l.printed {
		l.Out.Byte('\n')
	}
	if l.printed = true; l.titled {
		l.Out.Printf("%s:\n", l.spell(dir.path))
	}
	if last := l.options.Last("a", "A", "f"); last == "a" || last == "f" {
		entries = append(entries, filegate.Entry{Name: ".", Type: fs.ModeDir}, filegate.Entry{Name: "..", Type: fs.ModeDir})
	}
	var files []listed
	for _, e := range entries {
		if !l.ignored.MatchString(e.Name) {
			files = append(files, listed{name: e.Name, path: filegate.Join(dir.path, e.Name), mode: e.Type})
		}
	}
	l.describe(files)
	if l.layout == "l" || l.options.Has("s") {
		var blocks int64
		for _, f := range files {
			if f.info != nil {
				blocks += gnu.InodeOf(f.info).Blocks
			}
		}
		l.Out.Printf("total %s\n", scale(l.Program, l.options, 512*blocks, "1024"))
	}
	l.print(l.sorted(files), nil)
	if l.options.Has("L") {
		l.active = append(l.active, dir.info)
		defer func() { l.active = l.active[:len(l.active)-1] }()
	}
	if l.options.Has("R") {
		l.listEach(slices.DeleteFunc(files, func(f listed) bool { return !f.mode.IsDir() || f.name == "." || f.name == ".." }), 1)
	}
}

// describe fills in the files' details, in one request, if the listing needs any.
func (l *lister) describe(files []listed) {
	if l.layout != "l" && l.order != "t" && l.order != "S" && !l.colors && !l.options.Has("s", "i", "F", "L") {
		return
	}
	for i, result := range l.StatEach(gnu.Map(files, listed.pathOf), l.options.Has("L")) {
		switch f := &files[i]; {
		case result.Err == nil:
			f.info, f.mode = result.Value, result.Value.Mode()
		case f.name == ".." && gnu.IsDenial(result.Err): // the workspace's parent, in every ls -la
		case l.layout == "l" || !l.options.Has("L"):
			l.fail(1, "cannot access", strings.TrimPrefix(f.path, "./"), result.Err)
		}
	}
}

func (l *lister) timeOf(f listed) time.Time {
	switch {
	case f.info == nil:
		return time.Time{}
	case l.clock == "c":
		return gnu.InodeOf(f.info).Changed
	case l.clock == "u":
		return gnu.InodeOf(f.info).Accessed
	}
	return f.info.ModTime()
}

func (l *lister) sorted(files []listed) []listed {
	size := func(f listed) int64 {
		if f.info == nil {
			return 0
		}
		return f.info.Size()
	}
	if l.order == "U" || l.order == "f" {
		return files
	}
	slices.SortFunc(files, func(a, b listed) (order int) {
		switch l.order {
		case "t":
			order = l.timeOf(b).Compare(l.timeOf(a))
		case "S":
			order = cmp.Compare(size(b), size(a))
		case "X":
			order = strings.Compare(path.Ext(a.name), path.Ext(b.name))
		case "v":
			order = gnu.CompareVersions(a.name, b.name)
		}
		return cmp.Or(order, strings.Compare(a.name, b.name))
	})
	if l.options.Has("r") {
		slices.Reverse(files)
	}
	if l.options.Has("group-directories-first") {
		var dirs, others []listed
		for _, f := range files {
			if f.mode.IsDir() || f.mode.Type() == fs.ModeSymlink && l.IsDir(f.path) {
				dirs = append(dirs, f)
			} else {
				others = append(others, f)
			}
		}
		copy(files, append(dirs, others...))
	}
	return files
}
