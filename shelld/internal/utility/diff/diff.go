// Package diff holds diff, cmp and patch. The search for changes is written here
// because go-udiff's stops looking for the shortest answer after 100 edits, and
// breaks ties otherwise than GNU diff, whose hunks agents expect.
package diff

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

const specification = "normal q|brief s|report-identical-files c C: context? u U: unified? y|side-by-side W|width: suppress-common-lines " +
	"p|show-c-function L|label: r|recursive no-dereference N|new-file x|exclude: X|exclude-from: i|ignore-case Z|ignore-trailing-space " +
	"b|ignore-space-change w|ignore-all-space B|ignore-blank-lines I|ignore-matching-lines: a|text strip-trailing-cr d|minimal color? " +
	"old-line-format: new-line-format: unchanged-line-format: #"

type differ struct {
	*gnu.Program
	options  gnu.Options
	style    byte // c, u, y, f for line formats, or 0 for normal
	context  int
	colors   bool
	excluded *regex.Regexp
	ignored  *regex.Regexp
	switches string
	active   [2][]fs.FileInfo // the directories being compared
}

// An operand is one side of a comparison. Its info is nil if -N stands in for it.
type operand struct {
	name  string
	info  fs.FileInfo
	lines []string // with their newlines
}

// Diff is diff.
func Diff(p *gnu.Program) {
	p.Trouble = 2
	options, names := p.Parse(specification)
	if len(names) < 2 {
		p.Fatalf("missing operand after '%s'\ndiff: Try 'diff --help' for more information.", p.Args[len(p.Args)-1])
	}
	p.Need(names, 2, 2)
	d := &differ{Program: p, options: options, colors: p.Colors(options)}
	style := options.Last("normal", "c", "C", "context", "u", "U", "unified", "y", "old-line-format", "new-line-format", "unchanged-line-format")
	switch style = cmp.Or(style, map[bool]string{true: "c", false: "normal"}[options.Has("p")]); {
	case strings.HasSuffix(style, "format"):
		d.style = 'f'
	case style == "y":
		d.style = 'y'
	case style != "normal":
		d.style, d.context = style[0]|0x20, p.Count(options.Value(options.Last("C", "context", "U", "unified", "#"), "3"), 0, "context length")
		d.context = min(d.context, gnu.MaxHeld)
	}
	excluded := options.Values("x")
	for _, name := range options.Values("X") {
		data, err := p.ReadAll(name)
		p.Must(err, "%s", name)
		excluded = append(excluded, gnu.SplitLines(data, '\n')...)
	}
	d.excluded = regex.Glob(regex.Options{UTF8: p.UTF8}, excluded...)
	ignored := options.Values("I")
	if options.Has("B") {
		ignored = append(ignored, map[bool]string{true: "^[[:space:]]*$", false: "^$"}[options.Has("Z", "b", "w")])
	}
	var err error
	if d.ignored, err = p.Compile(regex.Options{UTF8: p.UTF8}, ignored...); err != nil {
		p.Fatalf("%s", err.Error())
	}
	for _, arg := range p.Args[1:] {
		if !slices.Contains(names, arg) {
			d.switches += " " + p.ShellWord(arg)
		}
	}
	d.compare([2]string{names[0], names[1]}, 0)
}

func (d *differ) differs() { d.Status = max(d.Status, 1) }

func (d *differ) describe(names [2]string) (files [2]operand, ok bool) {
	var errs [2]error
	for side, name := range names {
		if files[side].name = name; name == "-" {
			files[side].info, errs[side] = d.Stdin.Stat()
		} else {
			files[side].info, errs[side] = d.Stat(name, !d.options.Has("no-dereference"))
		}
	}
	ok = true
	for side, err := range errs {
		if errors.Is(err, fs.ErrNotExist) && errs[1-side] == nil && d.options.Has("N") {
			files[side].info = nil
		} else if err != nil {
			d.Failf("%s: %v", names[side], err)
			ok = false
		}
	}
	return files, ok
}

func (d *differ) compare(names [2]string, depth int) {
	files, ok := d.describe(names)
	if !ok {
		return
	}
	var kinds [2]fs.FileMode
	for side := range files {
		kinds[side] = cmp.Or(files[side].info, files[1-side].info).Mode().Type()
	}
	switch bothDirs := kinds[0].IsDir() && kinds[1].IsDir(); {
	case bothDirs && depth > 0 && !d.options.Has("r"):
		d.Out.Printf("Common subdirectories: %s and %s\n", names[0], names[1])
	case bothDirs:
		d.compareDirs(files, depth)
	case depth == 0 && (kinds[0].IsDir() || kinds[1].IsDir()):
		side := slices.IndexFunc(kinds[:], fs.FileMode.IsDir)
		if names[side] = filegate.Join(names[side], gnu.Base(names[1-side])); d.IsDir(names[side]) {
			depth++
		}
		d.compare(names, depth)
	case kinds == [2]fs.FileMode{fs.ModeSymlink, fs.ModeSymlink}:
		old, oldErr := d.Files.Readlink(names[0])
		target, err := d.Files.Readlink(names[1])
		if d.Check(cmp.Or(oldErr, err), "%s", names[0]) && old != target {
			d.Out.Printf("Symbolic links %s and %s differ\n", names[0], names[1])
			d.differs()
		}
	case depth > 0 && kinds != [2]fs.FileMode{}:
		d.Out.Printf("File %s is a %s while file %s is a %s\n", names[0], kindName(files[0].info), names[1], kindName(files[1].info))
		d.differs()
	default:
		d.compareFiles(files, depth > 0)
	}
}

func kindName(info fs.FileInfo) string {
	if info == nil {
		return "missing file"
	}
	return gnu.Describe(info)
}

func (d *differ) compareFiles(files [2]operand, inDir bool) {
	var contents [2][]byte
	for side, f := range files {
		if f.info != nil {
			var err error
			if contents[side], err = d.ReadAll(f.name); err != nil {
				d.Failf("%s: %v", f.name, err)
				return
			}
		}
	}
	d.compareContents(files, contents, inDir)
}

func (d *differ) compareContents(files [2]operand, contents [2][]byte, inDir bool) {
	labels, binary := [2]string{files[0].name, files[1].name}, false
	copy(labels[:], d.options.Values("L"))
	for side := range files {
		if d.options.Has("strip-trailing-cr") {
			contents[side] = bytes.ReplaceAll(contents[side], []byte("\r\n"), []byte("\n"))
		}
		binary = binary || !d.options.Has("a") && bytes.IndexByte(contents[side][:min(len(contents[side]), 4096)], 0) >= 0
	}
	same, listsAll := bytes.Equal(contents[0], contents[1]), d.style == 'y' || d.style == 'f'
	brief := d.options.Has("q")
	if !binary && (!same || listsAll) && (!brief || d.options.Has("i", "Z", "b", "w", "B", "I")) {
		r := &report{differ: d, files: files}
		hunks := r.analyse(contents)
		if same = len(hunks) == 0; !brief && (!same || listsAll) {
			if inDir {
				d.Out.Printf("diff%s %s %s\n", d.switches, d.spell(labels[0]), d.spell(labels[1]))
			}
			r.print(hunks)
		}
	}
	switch {
	case same && d.options.Has("s"):
		d.Out.Printf("Files %s and %s are identical\n", labels[0], labels[1])
	case same:
	case brief:
		d.Out.Printf("Files %s and %s differ\n", labels[0], labels[1])
	case binary:
		d.Out.Printf("Binary files %s and %s differ\n", labels[0], labels[1])
	}
	if !same {
		d.differs()
	}
}

func (d *differ) spell(name string) string {
	if escaped := d.Escape(name, `"`); escaped != name || strings.Contains(name, " ") {
		return `"` + escaped + `"`
	}
	return name
}

func (f operand) modified() time.Time {
	switch {
	case f.info == nil:
		return time.Unix(0, 0)
	case !f.info.Mode().IsRegular():
		return time.Now()
	}
	return f.info.ModTime()
}
