package archive

import (
	"archive/tar"
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/sed"
)

const tarOptions = "- c|create t|list x|extract|get r|append f|file: C|directory: v|verbose z|gzip|gunzip j|bzip2 J|xz a|auto-compress " +
	"T|files-from: null X|exclude-from: exclude: exclude-vcs strip-components: wildcards O|to-stdout k|keep-old-files skip-old-files overwrite " +
	"p|preserve-permissions|same-permissions no-same-permissions no-same-owner m|touch h|dereference no-recursion remove-files " +
	"owner: group: numeric-owner mtime: sort: transform|xform:"

// A member is a name on the command line, and the gate of the -C before it.
type member struct {
	name  string
	gate  *filegate.Gate
	found bool
}

type archiver struct {
	*gnu.Program
	options   gnu.Options
	gate      *filegate.Gate // after the last -C
	members   []*member
	excluded  *regex.Regexp
	verbosity int
	ownerSize int // the width of the owner and size columns so far
	noticed   map[string]bool
}

// Tar is tar.
func Tar(p *gnu.Program) {
	p.Trouble = 2
	options, _ := p.ParseArgs(tarOptions, modernize(p.Args[1:]))
	a := &archiver{Program: p, options: options, gate: p.Files, verbosity: len(options.Values("v")), ownerSize: 19, noticed: map[string]bool{}}
	mode := options.Last("c", "t", "x", "r")
	if mode == "" {
		p.Usagef("You must specify one of the '-crtx' options")
	}
	p.Choose("--sort", options.Value("sort", "name"), "none", "name")
	a.readNames()
	if mode == "c" || mode == "r" {
		a.create(mode == "r")
	} else {
		a.read(mode == "t")
	}
	if p.Status != 0 {
		p.Warnf("Exiting with failure status due to previous errors")
	}
}

// modernize rewrites "tar czf a.tgz" as "tar -c -z -f a.tgz".
func modernize(args []string) (rewritten []string) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	letters, rest := args[0], args[1:]
	for _, letter := range letters {
		if rewritten = append(rewritten, "-"+string(letter)); strings.ContainsRune("fCTX", letter) && len(rest) > 0 {
			rewritten, rest = append(rewritten, rest[0]), rest[1:]
		}
	}
	return append(rewritten, rest...)
}

func (a *archiver) readNames() {
	var excluded []string
	list := func(name string, separator byte) []string {
		data, err := a.ReadAll(name)
		a.must(err, name, "Cannot open")
		return slices.DeleteFunc(gnu.SplitLines(data, separator), func(line string) bool { return line == "" })
	}
	for _, o := range a.options {
		names := []string{o.Value}
		switch o.Name {
		case "C":
			dir, err := a.gate.Chdir(o.Value)
			a.must(err, o.Value, "Cannot open")
			a.gate = a.gate.In(dir)
		case "exclude":
			excluded = append(excluded, o.Value)
		case "exclude-vcs":
			excluded = append(excluded, ".git", ".gitignore", ".gitattributes", ".gitmodules", ".hg", ".hgignore", ".hgtags", ".svn", ".bzr", "CVS")
		case "X":
			excluded = append(excluded, list(o.Value, '\n')...)
		case "T":
			names = list(o.Value, a.options.Separator("null"))
			fallthrough
		case "-":
			for _, name := range names {
				a.members = append(a.members, &member{name: name, gate: a.gate})
			}
		}
	}
	a.excluded = globWithChildren(a.Program, excluded...)
}

// globWithChildren matches what the patterns do, and everything under it.
func globWithChildren(p *gnu.Program, patterns ...string) *regex.Regexp {
	for _, pattern := range patterns {
		patterns = append(patterns, pattern+"/*")
	}
	return regex.Glob(regex.Options{UTF8: p.UTF8}, patterns...)
}

func (a *archiver) check(err error, name, what string) bool {
	if err != nil {
		a.Failf("%s: %s: %v", a.Escape(name, ""), what, err)
	}
	return err == nil
}

func (a *archiver) must(err error, name, what string) {
	if !a.check(err, name, what) {
		a.Fatalf("Error is not recoverable: exiting now")
	}
}

// relative drops a name's leading slashes, and all up to its last "..".
func (a *archiver) relative(name, what string) string {
	rest := name
	if i := strings.LastIndex("/"+name+"/", "/../"); i >= 0 {
		rest = name[i+2:]
	}
	rest = strings.TrimLeft(rest, "/")
	if notice := gnu.Sprintf("Removing leading `%s' from %s", name[:len(name)-len(rest)], what); rest != name && !a.noticed[notice] {
		a.noticed[notice] = true
		a.Warnf("%s", notice)
	}
	return cmp.Or(rest, ".")
}

func (a *archiver) transform(name string) string {
	for _, script := range a.options.Values("transform") {
		name = sed.Substitute(a.Program, script, name)
	}
	return name
}

// show lists an entry on standard output, or on standard error if the data goes there.
func (a *archiver) show(h *tar.Header, name string, dataOnStdout bool) {
	if a.verbosity == 0 {
		return
	}
	line := a.Escape(name, "")
	if a.verbosity > 1 {
		mode, owner, size := gnu.ModeString(h.FileInfo().Mode()), gnu.Sprintf("%d/%d", h.Uid, h.Gid), strconv.FormatInt(h.Size, 10)
		if !a.options.Has("numeric-owner") {
			owner = a.Escape(cmp.Or(h.Uname, strconv.Itoa(h.Uid))+"/"+cmp.Or(h.Gname, strconv.Itoa(h.Gid)), "")
		}
		if h.Typeflag == tar.TypeLink {
			mode, line = "h"+mode[1:], line+" link to "+a.Escape(h.Linkname, "")
		} else if h.FileInfo().Mode().Type() == fs.ModeSymlink {
			line += " -> " + a.Escape(h.Linkname, "")
		}
		a.ownerSize = max(a.ownerSize, len(owner)+1+len(size))
		line = gnu.Sprintf("%s %s %*s %s %s", mode, owner, a.ownerSize-len(owner)-1, size, calendar.Format(h.ModTime.In(calendar.Zone(a.Program)), "%F %R"), line)
	}
	if dataOnStdout {
		a.Notef("%s\n", line)
	} else {
		a.Out.TextLine(line, '\n')
	}
}
