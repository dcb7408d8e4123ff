package encode

import (
	"cmp"
	"io"
	"io/fs"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"boxwood/shelld/internal/utility/gnu"
)

// sniffBytes is how much of a file its type is told from.
const sniffBytes = 3072

// File is file. It names a media type where the real one has a phrase.
func File(p *gnu.Program) {
	options, names := p.Parse("b|brief i|mime L|dereference mime-type")
	p.Need(names, 1, -1)
	widest := 0
	for _, name := range names {
		widest = max(widest, p.Columns(name))
	}
	for _, name := range names {
		kind, err := mediaType(p, name, options.Has("L"))
		switch {
		case gnu.IsDenial(err):
			p.Failf("%s: %v", p.QuoteIfNeeded(name), err)
			continue
		case err != nil:
			kind = gnu.Sprintf("cannot open `%s' (%v)", name, err)
		case options.Has("mime-type"):
			kind, _, _ = strings.Cut(kind, ";")
		}
		if !options.Has("b") {
			p.Out.Printf("%s:%*s ", p.Escape(name, ""), widest-p.Columns(name), "")
		}
		p.Out.TextLine(kind, '\n')
	}
}

var inodeTypes = map[fs.FileMode]string{
	fs.ModeDir: "directory", fs.ModeSymlink: "symlink", fs.ModeNamedPipe: "fifo", fs.ModeSocket: "socket",
	fs.ModeDevice: "blockdevice", fs.ModeDevice | fs.ModeCharDevice: "chardevice",
}

func mediaType(p *gnu.Program, name string, follow bool) (string, error) {
	if name != "-" {
		info, err := p.Stat(name, follow)
		if err != nil {
			return "", err
		}
		if kind := inodeTypes[info.Mode().Type()]; kind != "" {
			return "inode/" + kind, nil
		}
	}
	in, err := p.OpenInput(name)
	if err != nil {
		return "", err
	}
	defer in.Close()
	start, err := io.ReadAll(io.LimitReader(in, sniffBytes))
	if len(start) == 0 {
		return "inode/x-empty", cmp.Or(err, in.Err)
	}
	return mimetype.Detect(start).String(), in.Err
}
