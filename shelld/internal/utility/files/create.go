package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
)

// modeOption reads -m, which starts from base, and returns a gate that creates just that mode.
func modeOption(p *gnu.Program, options gnu.Options, base fs.FileMode) (*filegate.Gate, fs.FileMode) {
	if !options.Has("m") {
		return p.Files, base.Perm()
	}
	mode, ok := gnu.ChangeMode(options.Value("m", ""), base, p.Umask)
	if !ok {
		p.Fatalf("invalid mode %s", p.Cite(options.Value("m", "")))
	}
	return p.Files.WithUmask(0), mode
}

// Mkdir is mkdir.
func Mkdir(p *gnu.Program) {
	options, names := p.Parse("m|mode: p|parents v|verbose")
	p.Need(names, 1, -1)
	gate, mode := modeOption(p, options, fs.ModeDir|0o777)
	maker := dirMaker{Program: p, parents: options.Has("p")}
	if options.Has("v") {
		maker.message = "mkdir: created directory %s\n"
	}
	for _, name := range names {
		maker.make(gate, name, mode)
	}
}

type dirMaker struct {
	*gnu.Program
	parents bool
	message string
}

// make asks to create only the directories that are missing.
func (m dirMaker) make(gate *filegate.Gate, name string, mode fs.FileMode) bool {
	if m.parents {
		info, err := m.Files.Stat(name)
		if err == nil && info.IsDir() {
			return true
		}
		if errors.Is(err, fs.ErrNotExist) && gnu.Dir(name) != name && !m.make(m.Files.WithUmask(m.Umask&^0o300), gnu.Dir(name), 0o777) {
			return false
		}
		for errors.Is(err, syscall.ENOTDIR) { // name the component that is at fault
			name = gnu.Dir(name)
			if _, above := m.Files.Stat(name); !errors.Is(above, syscall.ENOTDIR) || name == "." {
				m.Failf("cannot create directory %s: %v", m.Cite(name), err)
				return false
			}
		}
	}
	err := gate.Mkdir(name, mode)
	switch {
	case errors.Is(err, fs.ErrExist) && m.parents && m.IsDir(name):
		return true
	case err == nil && mode != mode.Perm():
		err = gate.Chmod(name, mode)
	}
	if err != nil {
		m.Failf("cannot create directory %s: %v", m.Cite(name), err)
	} else if m.message != "" {
		m.Out.Printf(m.message, m.Quote(name))
	}
	return err == nil
}

// Mkfifo is mkfifo.
func Mkfifo(p *gnu.Program) {
	options, names := p.Parse("m|mode:")
	p.Need(names, 1, -1)
	gate, mode := modeOption(p, options, 0o666)
	for _, name := range names {
		p.Check(gate.Mkfifo(name, mode), "cannot create fifo %s", name)
	}
}

// Touch is touch.
func Touch(p *gnu.Program) {
	options, names := p.Parse("a c|no-create d|date: f h|no-dereference m r|reference: t:")
	accessed, modified := touchTimes(p, options)
	if len(names) == 0 {
		p.Usagef("missing file operand")
	}
	if options.Has("a") && !options.Has("m") {
		modified = time.Time{}
	} else if options.Has("m") && !options.Has("a") {
		accessed = time.Time{}
	}
	set := p.Files.Chtimes
	if options.Has("h") {
		set = p.Files.Lchtimes
	}
	for _, name := range names {
		var err error
		if !options.Has("c", "h") {
			var created bool
			if created, err = create(p, name); err == nil && created && !options.Has("d", "r", "t") {
				continue
			}
		}
		if err == nil {
			err = set(name, accessed, modified)
		}
		if !options.Has("c") || !errors.Is(err, fs.ErrNotExist) {
			p.Check(err, "cannot touch %s", name)
		}
	}
}

// create makes an empty file, unless name leads to something.
func create(p *gnu.Program, name string) (created bool, err error) {
	if _, err := p.Files.Stat(name); err == nil {
		return false, nil
	}
	file, err := p.Files.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return false, err
	}
	return true, file.Close()
}

func touchTimes(p *gnu.Program, options gnu.Options) (accessed, modified time.Time) {
	accessed = time.Now().In(calendar.Zone(p))
	modified = accessed
	if name := options.Value("r", ""); options.Has("r") {
		info, err := p.Stat(name, !options.Has("h"))
		p.Must(err, "failed to get attributes of %s", name)
		accessed, modified = gnu.InodeOf(info).Accessed.In(accessed.Location()), info.ModTime().In(accessed.Location())
	}
	source := options.Last("d", "t")
	if source == "" {
		return accessed, modified
	}
	text := options.Value(source, "")
	date := text
	if source == "t" {
		stamp, seconds, _ := strings.Cut(text, ".")
		if len(stamp) == 8 {
			stamp = accessed.Format("2006") + stamp
		}
		if date = "?"; len(stamp) == 10 || len(stamp) == 12 {
			year, rest := stamp[:len(stamp)-8], stamp[len(stamp)-8:]
			date = year + "-" + rest[:2] + "-" + rest[2:4] + " " + rest[4:6] + ":" + rest[6:] + ":" + cmp.Or(seconds, "00")
		}
	}
	accessed, ok := calendar.Parse(date, accessed)
	if modified, _ = calendar.Parse(date, modified); !ok {
		p.Fatalf("invalid date format %s", p.Cite(text))
	}
	return accessed, modified
}

// Mktemp is mktemp.
func Mktemp(p *gnu.Program) {
	options, operands := p.Parse("d|directory u|dry-run q|quiet suffix: p: tmpdir? t")
	if len(operands) > 1 {
		p.Usagef("too many templates")
	}
	template := append(operands, "tmp.XXXXXXXXXX")[0]
	if options.Has("suffix") && !strings.HasSuffix(template, "X") {
		p.Fatalf("with --suffix, template %s must end in X", p.Cite(template))
	}
	end := strings.LastIndexByte(template, 'X') + 1
	prefix, suffix := strings.TrimRight(template[:end], "X"), template[end:]+options.Value("suffix", "")
	length := end - len(prefix)
	if length < 3 {
		p.Fatalf("too few X's in template %s", p.Cite(template))
	}
	if len(operands) == 0 || options.Has("p", "tmpdir", "t") {
		if template[0] == '/' {
			p.Fatalf("invalid template, %s; with --tmpdir, it may not be absolute", p.Cite(template))
		}
		dir := cmp.Or(options.Value(options.Last("p", "tmpdir"), ""), p.Getenv("TMPDIR"), "/tmp")
		prefix = strings.TrimSuffix(dir, "/") + "/" + prefix
	}
	kind, create := "file", func(name string) error {
		file, err := p.Files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	}
	if options.Has("u") {
		create = func(string) error { return nil }
	} else if options.Has("d") {
		kind, create = "directory", func(name string) error { return p.Files.Mkdir(name, 0o700) }
	}
	name, err := "", error(syscall.EEXIST)
	for tries := 0; errors.Is(err, fs.ErrExist) && tries < 1000; tries++ {
		name = prefix + gnu.RandomName(length) + suffix
		err = create(name)
	}
	switch {
	case err == nil:
		p.Out.TextLine(name, '\n')
	case options.Has("q") && !gnu.IsDenial(err):
		p.Status = 1
	default:
		p.Failf("failed to create %s via template %s: %v", kind, p.Cite(prefix+strings.Repeat("X", length)+suffix), err)
	}
}

// Truncate is truncate.
func Truncate(p *gnu.Program) {
	options, names := p.Parse("c|no-create r|reference: s|size:")
	if !options.Has("r", "s") {
		p.Usagef("you must specify either %s or %s", p.Cite("--size"), p.Cite("--reference"))
	}
	text := options.Value("s", "+0")
	digits := strings.TrimLeft(text, "+-<>/%")
	operator := text[:len(text)-len(digits)]
	n, ok := gnu.ParseSize(digits)
	switch {
	case !ok || len(operator) > 1:
		p.Fatalf("Invalid number: %s", p.Cite(text))
	case n == 0 && (operator == "/" || operator == "%"):
		p.Fatalf("division by zero")
	case len(names) == 0:
		p.Usagef("missing file operand")
	}
	flag := os.O_WRONLY | os.O_CREATE
	if options.Has("c") {
		flag = os.O_WRONLY
	}
	for _, name := range names {
		file, err := p.Files.OpenFile(name, flag, 0o666)
		if options.Has("c") && errors.Is(err, fs.ErrNotExist) || !p.Check(err, "cannot open %s for writing", name) {
			continue
		}
		info, err := file.Stat()
		if options.Has("r") {
			info, err = p.Files.Stat(options.Value("r", ""))
		}
		if p.Check(err, "cannot stat %s", options.Value("r", name)) {
			size, unit := info.Size(), max(n, 1)
			sizes := map[string]int64{"": n, "+": size + n, "-": max(0, size-n), "<": min(size, n), ">": max(size, n), "/": size / unit * unit, "%": (size + unit - 1) / unit * unit}
			p.Check(file.Truncate(sizes[operator]), "failed to truncate %s", name)
		}
		p.Check(file.Close(), "failed to close %s", name)
	}
}
