package files

import (
	"io/fs"
	"math"
	"slices"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

type drawing struct {
	*gnu.Program
	options           gnu.Options
	depth             int
	excluded, matched *regex.Regexp
	branches          [4]string // to an entry, to the last one, and below each
	dirs, files       int
}

// Tree is tree.
func Tree(p *gnu.Program) {
	options, roots := p.Parse("a d f F h i I: L: n P: r s charset: dirsfirst noreport")
	patterns := func(name string) *regex.Regexp {
		return regex.Glob(regex.Options{UTF8: p.UTF8}, strings.Split(strings.Join(options.Values(name), "|"), "|")...)
	}
	d := &drawing{Program: p, options: options, depth: math.MaxInt, excluded: patterns("I"), matched: patterns("P")}
	if options.Has("L") {
		d.depth = p.Count(options.Value("L", ""), 1, "level")
	}
	switch charset := strings.ToLower(options.Value("charset", "")); {
	case options.Has("i"):
	case strings.HasPrefix(charset, "utf") || charset == "" && p.UTF8:
		d.branches = [4]string{"├── ", "└── ", "│\u00a0\u00a0 ", "    "}
	default:
		d.branches = [4]string{"|-- ", "`-- ", "|   ", "    "}
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		if d.draw(root, root, "", 0) > 0 {
			d.dirs++
		}
	}
	if options.Has("noreport") {
		return
	}
	p.Out.Printf("\n%d %s", d.dirs, map[bool]string{true: "directory", false: "directories"}[d.dirs == 1])
	if !options.Has("d") {
		p.Out.Printf(", %d %s", d.files, map[bool]string{true: "file", false: "files"}[d.files == 1])
	}
	p.Out.Byte('\n')
}

// draw prints a directory's label and what is in it, and returns how many entries that is.
func (d *drawing) draw(dir, label, indent string, depth int) int {
	entries, err := d.Files.List(dir)
	if err != nil {
		d.Out.Printf("%s  [error opening dir]\n", label)
		if d.Status = 2; gnu.IsDenial(err) {
			d.Warnf("%s: %v", d.QuoteIfNeeded(dir), err)
		}
		return 0
	}
	d.Out.TextLine(label, '\n')
	entries = d.arrange(entries)
	for i, e := range entries {
		last := 0
		if i == len(entries)-1 {
			last = 1
		}
		path := filegate.Join(dir, e.Name)
		label := indent + d.branches[last] + d.label(path, e)
		if e.Type.IsDir() || e.Type == fs.ModeSymlink && d.IsDir(path) {
			d.dirs++
		} else {
			d.files++
		}
		if e.Type.IsDir() && depth+1 < d.depth {
			d.draw(path, label, indent+d.branches[2+last], depth+1)
		} else {
			d.Out.TextLine(label, '\n')
		}
	}
	return len(entries)
}

func (d *drawing) arrange(entries []filegate.Entry) []filegate.Entry {
	entries = slices.DeleteFunc(entries, func(e filegate.Entry) bool {
		return e.Name[0] == '.' && !d.options.Has("a") || d.excluded.MatchString(e.Name) ||
			!e.Type.IsDir() && (d.options.Has("d") || d.options.Has("P") && !d.matched.MatchString(e.Name))
	})
	if d.options.Has("r") {
		slices.Reverse(entries)
	}
	if d.options.Has("dirsfirst") {
		slices.SortStableFunc(entries, func(a, b filegate.Entry) int { return int(b.Type&fs.ModeDir) - int(a.Type&fs.ModeDir) })
	}
	return entries
}

func (d *drawing) label(path string, e filegate.Entry) string {
	label, suffix := e.Name, ""
	if d.options.Has("f") {
		label = path
	}
	if d.Stdout.IsTerminal() {
		label = d.Escape(label, "")
	}
	if d.options.Has("F", "h", "s") {
		if info, err := d.Files.Lstat(path); d.Check(err, "cannot access %s", path) {
			if suffix = mark(info.Mode(), d.options.Last("F")); d.options.Has("h") {
				label = gnu.Sprintf("[%4s]  %s", gnu.HumanSize(info.Size(), 1024), label)
			} else if d.options.Has("s") {
				label = gnu.Sprintf("[%11d]  %s", info.Size(), label)
			}
		}
	}
	if e.Type == fs.ModeSymlink {
		target, err := d.Files.Readlink(path)
		d.Check(err, "cannot read symbolic link %s", path)
		suffix = " -> " + d.Escape(target, "")
	}
	return label + suffix
}
