package files

import (
	"cmp"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

// targetOptions are those that cp, mv, ln and install share.
const targetOptions = " b backup? S|suffix: t|target-directory: T|no-target-directory v|verbose"

// A placer puts sources at their destinations, and deals with what is there already.
type placer struct {
	*gnu.Program
	options gnu.Options
}

// each calls place with each source and the name that it is to have.
func (p placer) each(operands []string, isDir func(string) bool, place func(source, destination string)) {
	dir, inDir := p.options.Value("t", ""), p.options.Has("t")
	switch {
	case len(operands) == 0:
		p.Usagef("missing file operand")
	case inDir && p.options.Has("T"):
		p.Fatalf("cannot combine --target-directory (-t) and --no-target-directory (-T)")
	case inDir:
		p.Must(p.directory(dir), "target directory %s", dir)
	case len(operands) == 1:
		p.Usagef("missing destination file operand after %s", p.Quote(operands[0]))
	case p.options.Has("T"):
		p.Need(operands, 2, 2)
		dir, operands = operands[1], operands[:1]
	default:
		dir, operands = operands[len(operands)-1], operands[:len(operands)-1]
		if inDir = isDir(dir); !inDir && len(operands) > 1 {
			p.Must(cmp.Or[error](p.directory(dir), syscall.ENOTDIR), "target %s", dir)
		}
	}
	if !inDir && p.options.Has("parents") {
		p.Usagef("with --parents, the destination must be a directory")
	}
	placed := map[string]string{}
	for _, source := range operands {
		destination := dir
		if p.options.Has("parents") {
			destination = filegate.Join(dir, strings.TrimLeft(source, "/"))
		} else if inDir {
			destination = filegate.Join(dir, strings.TrimSuffix(gnu.Base(source), "/"))
		}
		if gnu.Base(source) == ".." && inDir {
			destination = filegate.Join(dir, ".")
		}
		if first, ok := placed[destination]; ok && first != source && !p.backsUp() && !p.options.Has("n") && !p.IsDir(source) {
			p.Failf("will not overwrite just-created %s with %s", p.Quote(destination), p.Quote(source))
			continue
		}
		status := p.Status
		p.Status = 0
		if place(source, destination); p.Status == 0 {
			placed[destination], p.Status = source, status
		}
	}
}

func (p placer) directory(name string) error {
	info, err := p.Stat(name, true)
	if err == nil && !info.IsDir() {
		return syscall.ENOTDIR
	}
	return err
}

// mayReplace applies -n, -u and -i to a destination that exists, and refuses one of the wrong kind.
func (p placer) mayReplace(source, destination string, from, to fs.FileInfo) bool {
	merges := from.IsDir() && p.Name == "cp"
	switch choice := p.options.Last("f", "i", "n"); {
	case !merges && (choice == "n" || p.Name == "cp" && p.options.Last("i", "n") == "n"):
	case filegate.SameFile(from, to):
		p.Failf("%s and %s are the same file", p.Quote(source), p.Quote(destination))
	case !from.IsDir() && p.options.Has("u") && !from.ModTime().After(to.ModTime()):
	case !merges && choice == "i" && !p.Confirm("overwrite %s", p.Quote(destination)):
	case from.IsDir() && !to.IsDir():
		p.Failf("cannot overwrite non-directory %s with directory %s", p.Quote(destination), p.Quote(source))
	case !from.IsDir() && to.IsDir():
		p.Failf("cannot overwrite directory %s with non-directory", p.Quote(destination))
	default:
		return true
	}
	return false
}

func (p placer) backupMethod() string {
	if !p.options.Has("b", "backup", "S") {
		return "none"
	}
	return p.Choose("backup type", p.options.Value("backup", cmp.Or(p.Getenv("VERSION_CONTROL"), "existing")),
		"none", "off", "simple", "never", "existing", "nil", "numbered", "t")
}

func (p placer) backsUp() bool { return p.backupMethod() != "none" && p.backupMethod() != "off" }

// backUp renames a destination out of the way, and returns its new name.
func (p placer) backUp(name string) (backup string, ok bool) {
	method, highest := p.backupMethod(), 0
	if method != "simple" && method != "never" {
		entries, _ := p.Files.List(gnu.Dir(name))
		for _, e := range entries {
			if rest, ok := strings.CutPrefix(e.Name, gnu.Base(name)+".~"); ok {
				n, _ := strconv.Atoi(strings.TrimSuffix(rest, "~"))
				highest = max(highest, n)
			}
		}
	}
	backup = name + p.options.Value("S", "~")
	if highest > 0 || method == "numbered" || method == "t" {
		backup = name + ".~" + strconv.Itoa(highest+1) + "~"
	}
	return backup, p.Check(p.Files.Rename(name, backup), "cannot backup %s", name)
}

// restore undoes backUp after a failure.
func (p placer) restore(backup, name string) {
	if backup != "" {
		p.Check(p.Files.Rename(backup, name), "cannot un-backup %s", name)
	}
}

func (p placer) announce(prefix, source, destination, backup string) {
	if backup != "" {
		backup = " (backup: " + p.Quote(backup) + ")"
	}
	if p.options.Has("v") {
		p.Out.Printf("%s%s -> %s%s\n", prefix, p.Quote(source), p.Quote(destination), backup)
	}
}

// within reports whether name, which need not exist, is dir or lies under it.
func (p placer) within(name, dir string) bool {
	name, nameErr := p.Files.Realpath(name, false)
	dir, dirErr := p.Files.Realpath(dir, true)
	return nameErr == nil && dirErr == nil && strings.HasPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
}
