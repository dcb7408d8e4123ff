package find

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/walk"
)

// maxCommand is the size to which find and xargs fill a command line.
const maxCommand = 128 << 10

func (f *finder) effect(word string) test {
	out := f.Out
	if slices.Contains([]string{"-fprint", "-fprint0", "-fprintf", "-fls"}, word) {
		name := f.argument(word)
		file, err := f.Create(name)
		f.Must(err, "%s", name)
		out, word = f.NewWriter(file), "-"+word[2:]
		f.atEnd = append(f.atEnd, out.Flush, func() { f.Check(file.Close(), "%s", name) })
	}
	switch word {
	case "-print":
		return f.printer(out, '\n')
	case "-print0":
		return f.printer(out, 0)
	case "-printf":
		format := f.argument(word)
		return f.report(func(e *walk.Entry) { f.printf(out, format, e) })
	case "-ls":
		return f.report(func(e *walk.Entry) { f.longListing(out, e) })
	case "-prune":
		f.prunes = true
		return func(*walk.Entry) bool {
			f.pruned = true
			return true
		}
	case "-quit":
		f.unpredictable = true
		return func(*walk.Entry) bool {
			f.Exit(f.Status)
			return true
		}
	case "-delete":
		if f.prunes && !f.depthFirst {
			f.Fatalf("The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  " +
				"If you want to carry on anyway, just explicitly use the -depth option.")
		}
		f.acts, f.unpredictable, f.depthFirst = true, true, true
		return f.remove
	case "-exec", "-execdir", "-ok", "-okdir":
		return f.runner(word)
	}
	return nil
}

func (f *finder) printer(out *gnu.Writer, ending byte) test {
	if out == f.Out && ending == '\n' && f.Stdout.IsTerminal() {
		return f.action(func(e *walk.Entry) { out.TextLine(f.Escape(e.Path, ""), ending) })
	}
	return f.action(func(e *walk.Entry) { out.TextLine(e.Path, ending) })
}

func (f *finder) remove(e *walk.Entry) bool {
	remove := f.Files.Remove
	if e.Type.IsDir() {
		remove = f.Files.Rmdir
	}
	if e.Path == "." {
		return true
	}
	err := remove(e.Path)
	if err != nil {
		f.Failf("cannot delete %s: %v", f.Cite(e.Path), err)
	}
	return err == nil
}

func (f *finder) runner(word string) test {
	var template []string
	for !f.at(";") && (!f.at("+") || len(template) == 0 || !strings.Contains(template[len(template)-1], "{}")) {
		template = append(template, f.argument(word))
	}
	if len(template) == 0 {
		f.Fatalf("invalid argument `;' to `%s'", word)
	}
	locate := func(e *walk.Entry) (dir, name string) {
		if strings.HasSuffix(word, "dir") {
			return gnu.Dir(e.Path), "./" + e.Name
		}
		return "", e.Path
	}
	if f.next() == "+" {
		return f.batcher(word, template, locate)
	}
	f.acts, f.unpredictable = true, true
	return func(e *walk.Entry) bool {
		dir, name := locate(e)
		child := command.Child{Dir: dir}
		for _, arg := range template {
			child.Args = append(child.Args, strings.ReplaceAll(arg, "{}", name))
		}
		if strings.HasPrefix(word, "-ok") && !f.Confirm("< %s ... %s > ", template[0], name) {
			return false
		}
		return f.Execute(child) == 0
	}
}

func (f *finder) batcher(word string, template []string, locate func(*walk.Entry) (dir, name string)) test {
	fixed := template[:len(template)-1]
	if template[len(fixed)] != "{}" || len(fixed) == 0 || strings.HasPrefix(word, "-ok") || strings.Contains(strings.Join(fixed, " "), "{}") {
		f.Fatalf("Only one instance of {} is supported with %s ... +", word)
	}
	var names []string
	pendingDir, size := "", 0
	flush := func() {
		if len(names) > 0 && f.Execute(command.Child{Args: slices.Concat(fixed, names), Dir: pendingDir}) != 0 {
			f.Status = 1
		}
		names, size = nil, 0
	}
	f.atEnd = append(f.atEnd, flush)
	return f.action(func(e *walk.Entry) {
		dir, name := locate(e)
		if dir != pendingDir || size+len(name) >= maxCommand {
			flush()
		}
		names, pendingDir, size = append(names, name), dir, size+len(name)+1
	})
}

func (f *finder) longListing(out *gnu.Writer, e *walk.Entry) {
	info := f.info(e)
	if info == nil {
		return
	}
	format := "%9i %6k %M %3n %-8u %-8g %8s %Tb %Te %TH:%TM "
	if age := time.Since(info.ModTime()); age > 180*24*time.Hour || age < -time.Hour {
		format = strings.Replace(format, "%TH:%TM", " %TY", 1)
	}
	f.printf(out, format, e)
	if out.Text(f.Escape(e.Path, ` "`)); e.Type == fs.ModeSymlink {
		out.Text(" -> " + f.Escape(f.target(e), ` "`))
	}
	out.Byte('\n')
}

func (f *finder) printf(out *gnu.Writer, format string, e *walk.Entry) {
	for format != "" {
		c := format[0]
		switch format = format[1:]; c {
		case '\\':
			if strings.HasPrefix(format, "c") {
				return
			}
			if b, size := gnu.Unescape(format); size > 0 {
				c, format = b, format[size:]
			}
		case '%':
			d, rest := f.CutDirective(format, nil)
			n := 1
			if strings.IndexAny(rest, "ACT") == 0 {
				n = 2
			}
			if len(rest) < n {
				f.Fatalf("error: %%%s at end of format string", format)
			}
			out.Text(f.field(d, rest[:n], e))
			format = rest[n:]
			continue
		}
		out.Byte(c)
	}
}

func (f *finder) field(d gnu.Directive, letter string, e *walk.Entry) string {
	switch letter {
	case "%":
		return "%"
	case "p":
		return d.Text(e.Path)
	case "f":
		return d.Text(e.Name + e.Path[max(len(strings.TrimRight(e.Path, "/")), len(e.Path)-1, 1):])
	case "h":
		return d.Text(gnu.Dir(e.Path))
	case "H":
		return d.Text(f.root)
	case "P":
		return d.Text(strings.TrimPrefix(e.Path[len(f.root):], "/"))
	case "d":
		return d.Number('d', e.Depth)
	case "l":
		return d.Text(f.target(e))
	case "y":
		return d.Text(string(gnu.KindOf(e.Type).Letter))
	case "Y":
		return d.Text(string(f.targetLetter(e, 'N')))
	}
	info := f.info(e)
	if info == nil {
		return ""
	}
	if letter == "m" {
		return d.Number('o', gnu.Bits(info.Mode()))
	}
	return d.Text(f.detail(letter, info))
}

func (f *finder) detail(letter string, info fs.FileInfo) string {
	inode := gnu.InodeOf(info)
	switch letter[0] {
	case 'M':
		return gnu.ModeString(info.Mode())
	case 'u':
		return gnu.UserName(inode.User)
	case 'g':
		return gnu.GroupName(inode.Group)
	case 's':
		return strconv.FormatInt(info.Size(), 10)
	case 'a', 'c', 't', 'A', 'C', 'T':
		format, ok := map[string]string{"": "%a %b %e %T.%N0 %Y", "@": "%s.%N0", "+": "%F+%T.%N0", "S": "%S.%N0", "T": "%T.%N0", "X": "%T.%N0"}[letter[1:]]
		if !ok {
			format = "%" + letter[1:]
		}
		return calendar.Format(timeOf(info, letter[0]).In(calendar.Zone(f.Program)), format)
	}
	number, ok := map[string]any{
		"b": inode.Blocks, "k": (inode.Blocks + 1) / 2, "D": inode.Device, "G": inode.Group, "U": inode.User, "i": inode.Number, "n": inode.Links,
	}[letter]
	if !ok {
		f.Fatalf("unrecognized format directive `%%%s'", letter)
	}
	return gnu.Sprintf("%d", number)
}
