package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"boxwood/shelld/internal/utility/gnu"
)

// resolve makes a name absolute and free of links. The mode says what must exist:
// e for all of it, m for none, and anything else for all but the last component.
func resolve(p *gnu.Program, name, mode string) (string, error) {
	if name == "" {
		return "", syscall.ENOENT
	}
	resolved, err := p.Files.Realpath(name, mode != "m")
	if mode == "e" || !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	if _, err = p.Files.Realpath(gnu.Dir(name), true); err != nil {
		return "", err
	}
	if resolved, err = p.Files.Realpath(name, false); err == nil {
		_, err = p.Files.Realpath(gnu.Dir(resolved), true)
	}
	return resolved, err
}

// Readlink is readlink.
func Readlink(p *gnu.Program) {
	options, names := p.Parse("f|canonicalize e|canonicalize-existing m|canonicalize-missing n|no-newline q|s|quiet|silent v|verbose z|zero")
	p.Need(names, 1, -1)
	read := p.Files.Readlink
	if mode := options.Last("f", "e", "m"); mode != "" {
		read = func(name string) (string, error) { return resolve(p, name, mode) }
	}
	for _, name := range names {
		switch target, err := read(name); {
		case err == nil && options.Has("n") && len(names) == 1:
			p.Out.Text(target)
		case err == nil:
			p.Out.TextLine(target, options.Separator("z"))
		case options.Last("q", "v") == "v" || gnu.IsDenial(err):
			p.Failf("%s: %v", p.QuoteIfNeeded(name), err)
		default:
			p.Status = 1
		}
	}
}

// Realpath is realpath.
func Realpath(p *gnu.Program) {
	options, names := p.Parse("e|canonicalize-existing m|canonicalize-missing L|logical P|physical q|quiet relative-to: relative-base: s|strip|no-symlinks z|zero")
	p.Need(names, 1, -1)
	mode := options.Last("e", "m")
	absolute := func(name string) (string, bool) {
		resolved, err := name, error(nil)
		style := options.Last("L", "P", "s")
		if (style == "L" || style == "s") && name != "" {
			if resolved = filepath.Clean(name); !filepath.IsAbs(name) {
				resolved = filepath.Join(p.Dir, name)
			}
		}
		if style != "s" {
			resolved, err = resolve(p, resolved, mode)
		} else if mode == "e" || name == "" {
			_, err = p.Files.Stat(name)
		}
		if err != nil {
			if p.Status = 1; !options.Has("q") || gnu.IsDenial(err) {
				p.Warnf("%s: %v", p.QuoteIfNeeded(name), err)
			}
		}
		return resolved, err == nil
	}
	base, start, ok := "/", "", true
	if options.Has("relative-base") {
		base, ok = absolute(options.Value("relative-base", ""))
		start = base
	}
	if ok && options.Has("relative-to") {
		start, ok = absolute(options.Value("relative-to", ""))
	}
	under := func(name string) bool { return strings.HasPrefix(name+"/", strings.TrimSuffix(base, "/")+"/") }
	for i := 0; ok && i < len(names); i++ {
		if resolved, found := absolute(names[i]); found {
			if start != "" && under(start) && under(resolved) {
				resolved, _ = filepath.Rel(start, resolved)
			}
			p.Out.TextLine(resolved, options.Separator("z"))
		}
	}
}

// Basename is basename.
func Basename(p *gnu.Program) {
	options, names := p.Parse("+ a|multiple s|suffix: z|zero")
	suffix := options.Value("s", "")
	if p.Need(names, 1, -1); !options.Has("a", "s") && len(names) > 1 {
		p.Need(names, 1, 2)
		names, suffix = names[:1], names[1]
	}
	for _, name := range names {
		if name = gnu.Base(name); name != suffix {
			name = strings.TrimSuffix(name, suffix)
		}
		p.Out.TextLine(name, options.Separator("z"))
	}
}

// Dirname is dirname.
func Dirname(p *gnu.Program) {
	options, names := p.Parse("z|zero")
	p.Need(names, 1, -1)
	for _, name := range names {
		p.Out.TextLine(gnu.Dir(name), options.Separator("z"))
	}
}
