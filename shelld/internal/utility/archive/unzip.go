package archive

import (
	"archive/tar"
	"archive/zip"
	"io"
	"io/fs"
	"strings"

	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

type unzipper struct {
	unpacker
	dir   string
	quiet bool
	keeps bool // leave the files that exist
}

// Unzip is unzip. Without -o it overwrites nothing.
func Unzip(p *gnu.Program) {
	p.Trouble = 9
	options, operands := p.Parse("d: j l n o p q t")
	p.Need(operands, 1, -1)
	file, err := p.Files.Open(operands[0])
	p.Must(err, "cannot find or open %s", operands[0])
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd)
	reader, err := zip.NewReader(file, size)
	p.Must(err, "cannot read %s", operands[0])
	p.Trouble = 1
	u := &unzipper{dir: options.Value("d", ""), quiet: options.Has("q", "p"), keeps: !options.Has("o")}
	u.unpacker = unpacker{Program: p, options: gnu.Options{{Name: "no-same-permissions"}}, made: map[string]bool{}}
	u.report = func(err error, name, what string) bool {
		return p.Check(err, "%s: "+strings.ReplaceAll(what, "%", "%%"), name)
	}
	defer u.finish()
	u.sayf("Archive:  %s\n", operands[0])
	var entries []*zip.File
	wanted := regex.Glob(regex.Options{UTF8: p.UTF8}, operands[1:]...)
	for _, f := range reader.File {
		if len(operands) == 1 || wanted.MatchString(f.Name) {
			entries = append(entries, f)
		}
	}
	if len(entries) == 0 && len(operands) > 1 {
		p.Notef("caution: filename not matched:  %s\n", operands[1])
		p.Exit(11)
	}
	if options.Has("l") {
		u.list(entries)
		return
	}
	for _, f := range entries {
		u.entry(f, options)
	}
	if options.Has("t") && p.Status == 0 {
		p.Out.Printf("No errors detected in compressed data of %s.\n", operands[0])
	}
}

func (u *unzipper) sayf(format string, args ...any) {
	if !u.quiet {
		u.Out.Printf(format, args...)
	}
}

func (u *unzipper) list(entries []*zip.File) {
	u.Out.Text("  Length      Date    Time    Name\n---------  ---------- -----   ----\n")
	var total uint64
	for _, f := range entries {
		u.Out.Printf("%9d  %s   %s\n", f.UncompressedSize64, calendar.Format(f.Modified, "%F %R"), u.Escape(f.Name, ""))
		total += f.UncompressedSize64
	}
	u.Out.Printf("---------%21s-------\n%9d%21[1]s%[3]d %s\n", "", total, len(entries), map[bool]string{true: "file", false: "files"}[len(entries) == 1])
}

func (u *unzipper) entry(f *zip.File, options gnu.Options) {
	content, err := f.Open()
	if !u.report(err, f.Name, "Cannot read") {
		return
	}
	defer func() { _ = content.Close() }()
	name, mode := strings.TrimLeft(f.Name, "/"), f.Mode()
	if options.Has("j") {
		name = gnu.Base(name)
	}
	switch {
	case options.Has("p"):
		_, err = io.Copy(u.Out, content)
	case options.Has("t"):
		if _, err = io.Copy(io.Discard, content); err == nil {
			u.sayf("    testing: %-22s   OK\n", u.Escape(f.Name, ""))
		}
	case climbs(name):
		u.Failf("%s: skipped, because its name contains '..'", u.Quote(f.Name))
	case name != "" && (!mode.IsDir() || !options.Has("j")):
		if u.dir != "" {
			name = strings.TrimSuffix(u.dir, "/") + "/" + name
		}
		err = u.extract(f, name, content, options.Has("n"))
	}
	u.report(err, f.Name, "Cannot read")
}

func (u *unzipper) extract(f *zip.File, name string, content io.Reader, silently bool) error {
	h := &tar.Header{Name: strings.TrimSuffix(name, "/"), Mode: int64(f.Mode().Perm()), ModTime: f.Modified}
	if _, err := u.Files.Lstat(h.Name); err == nil && (u.keeps || f.Mode().IsDir()) {
		if !silently && !f.Mode().IsDir() {
			u.Failf("%s exists; use -o to overwrite it", u.Quote(name))
		}
		return nil
	}
	switch shown := u.Escape(name, ""); f.Mode().Type() {
	case fs.ModeDir:
		h.Typeflag, h.Mode = tar.TypeDir, h.Mode|0o111
		u.sayf("   creating: %s\n", shown)
	case fs.ModeSymlink:
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil {
			return err
		}
		h.Typeflag, h.Linkname = tar.TypeSymlink, string(target)
		u.sayf("    linking: %-22s  -> %s \n", shown, u.Escape(h.Linkname, ""))
	default:
		u.sayf("%s: %-22s  \n", map[bool]string{true: " extracting", false: "  inflating"}[f.Method == zip.Store], shown)
	}
	u.unpack(h, content)
	return nil
}
