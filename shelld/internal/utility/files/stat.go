package files

import (
	"io/fs"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
)

const (
	statFull = "  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-11i Links: %h\n" +
		"Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
	statTerse = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"
)

// Stat is stat.
func Stat(p *gnu.Program) {
	options, names := p.Parse("L|dereference c|format: printf: t|terse")
	p.Need(names, 1, -1)
	source := options.Last("c", "printf")
	for _, name := range names {
		info, err := p.Stdin.Stat()
		if name != "-" {
			info, err = p.Stat(name, options.Has("L"))
		}
		if !p.Check(err, "cannot statx %s", name) {
			continue
		}
		switch s := (statted{p, name, info, gnu.InodeOf(info)}); {
		case source == "c":
			s.print(options.Value("c", "")+"\n", false)
		case source == "printf":
			s.print(options.Value("printf", ""), true)
		case options.Has("t"):
			s.print(statTerse, false)
		default:
			p.Out.Printf("  File: %s\n", s.withTarget(func(name string) string { return name }))
			s.print(statFull, false)
		}
	}
}

type statted struct {
	*gnu.Program
	name  string
	info  fs.FileInfo
	inode gnu.Inode
}

func (s statted) withTarget(quote func(string) string) string {
	if s.info.Mode().Type() == fs.ModeSymlink {
		if target, err := s.Files.Readlink(s.name); s.Check(err, "cannot read symbolic link %s", s.name) {
			return quote(s.name) + " -> " + quote(target)
		}
	}
	return quote(s.name)
}

func (s statted) print(format string, escapes bool) {
	for format != "" {
		c := format[0]
		format = format[1:]
		if b, size := gnu.Unescape(format); c == '\\' && escapes && size > 0 {
			c, format = b, format[size:]
		} else if d, rest := s.CutDirective(format, nil); c == '%' && rest != "" {
			n := 1
			if (rest[0] == 'H' || rest[0] == 'L') && len(rest) > 1 {
				n = 2
			}
			s.Out.Text(s.field(d, rest[:n]))
			format = rest[n:]
			continue
		}
		s.Out.Byte(c)
	}
}

func (s statted) field(d gnu.Directive, letter string) string {
	inode, mode := s.inode, s.info.Mode()
	moment := map[string]time.Time{"x": inode.Accessed, "y": s.info.ModTime(), "z": inode.Changed}[strings.ToLower(letter)]
	switch letter {
	case "%":
		return "%"
	case "a":
		return d.Number('o', gnu.Bits(mode))
	case "A":
		return d.Text(gnu.ModeString(mode))
	case "D":
		return d.Number('x', inode.Device)
	case "f":
		return d.Number('x', gnu.KindOf(mode).Bits|gnu.Bits(mode))
	case "F":
		return d.Text(gnu.Describe(s.info))
	case "G":
		return d.Text(gnu.GroupName(inode.Group))
	case "U":
		return d.Text(gnu.UserName(inode.User))
	case "n":
		return d.Text(s.name)
	case "N":
		return d.Text(s.withTarget(s.Quote))
	case "t":
		return d.Number('x', unix.Major(inode.Special))
	case "T":
		return d.Number('x', unix.Minor(inode.Special))
	case "w":
		return d.Text("-")
	case "x", "y", "z":
		return d.Text(calendar.Format(moment.In(calendar.Zone(s.Program)), calendar.Full))
	case "X", "Y", "Z":
		text := strconv.FormatInt(moment.Unix(), 10)
		if d.Precision > 0 {
			text += calendar.Format(moment, ".%"+strconv.Itoa(d.Precision)+"N")
		}
		return d.Pad(text, len(text))
	}
	number, ok := map[string]any{
		"b": inode.Blocks, "B": 512, "d": inode.Device, "Hd": unix.Major(inode.Device), "Ld": unix.Minor(inode.Device), "g": inode.Group,
		"h": inode.Links, "i": inode.Number, "o": inode.BlockSize, "s": s.info.Size(), "u": inode.User, "W": 0,
	}[letter]
	if !ok {
		s.Fatalf("%s: invalid directive", s.Cite("%"+letter))
	}
	return d.Number('d', number)
}
