package filegate

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"boxwood/services/sandbox"

	"golang.org/x/sys/unix"
)

// Entry is one name in a directory. Type holds only the fs.ModeType bits.
type Entry struct {
	Name string
	Type fs.FileMode
	Ino  uint64
}

// Modes of Access.
const (
	Executable = unix.X_OK
	Writable   = unix.W_OK
	Readable   = unix.R_OK
)

func statting(verb string, last ending) batch[fs.FileInfo] {
	return batch[fs.FileInfo]{verb: verb, op: readMetadata, last: last, result: completed, act: describe}
}

func describe(p *place, _ int) (fs.FileInfo, error) {
	if err := p.missing(); err != nil {
		return nil, err
	}
	return info{p.name, &p.stat}, nil
}

// Stat gives a FileInfo whose Sys is a *unix.Stat_t.
func (g *Gate) Stat(name string) (fs.FileInfo, error) {
	return statting("stat", follow).one(g, name, 0)
}

// Lstat is Stat of a link itself.
func (g *Gate) Lstat(name string) (fs.FileInfo, error) {
	return statting("lstat", noFollow).one(g, name, 0)
}

// StatEach is Stat of many names, in one request.
func (g *Gate) StatEach(names []string) []Result[fs.FileInfo] {
	return statting("stat", follow).run(g, names)
}

// LstatEach is Lstat of many names, in one request.
func (g *Gate) LstatEach(names []string) []Result[fs.FileInfo] {
	return statting("lstat", noFollow).run(g, names)
}

// Lookup is the Lstat with which a kernel walks a path, one part at a time. It asks nothing. A floor
// itself shows, as it does in a listing, but nothing beneath it does, except on the way to a lifted part.
func (g *Gate) Lookup(name string) (fs.FileInfo, error) {
	p := g.resolve(name, noFollow)
	if g.refusal(readMetadata.ofPath(p.path)) != "" && !g.shows(p.path) {
		return g.Lstat(name)
	}
	found, err := describe(p, 0)
	return found, pathError("lstat", name, err)
}

func (g *Gate) shows(refused string) bool {
	for _, floor := range g.settings.Floors {
		if slices.ContainsFunc(floor.Lifts, func(lift Lift) bool { return sandbox.Within(lift.Path, refused) }) {
			return true
		}
	}
	return g.refusal(readMetadata.ofPath(path.Dir(refused))) == ""
}

func (g *Gate) listing() batch[[]Entry] {
	return batch[[]Entry]{
		verb: "list", op: enumerate, last: follow, result: completed,
		act: func(p *place, _ int) ([]Entry, error) {
			if err := p.missing(); err != nil {
				return nil, err
			}
			entries, err := g.entries(p.path)
			return g.withoutFloorFiles(p.path, entries), err
		},
	}
}

// withoutFloorFiles leaves out the files that can never be read, such as a project's own box.toml, so that
// whatever walks a tree does not fail on them.
func (g *Gate) withoutFloorFiles(dir string, entries []Entry) []Entry {
	for i := range g.settings.Floors {
		floor := &g.settings.Floors[i]
		if parent, name := path.Split(floor.Path); strings.TrimSuffix(parent, "/") == dir && refuses(floor, readContent.ofPath(floor.Path)) {
			entries = slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Name == name && entry.Type.IsRegular() })
		}
	}
	return entries
}

func (g *Gate) entries(dir string) ([]Entry, error) {
	fd, err := g.openDecided(dir, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	entries, err := readEntries(fd)
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// List gives a directory's entries, sorted by name.
func (g *Gate) List(name string) ([]Entry, error) { return g.listing().one(g, name, 0) }

// ListEach is List of many directories, in one request.
func (g *Gate) ListEach(names []string) []Result[[]Entry] { return g.listing().run(g, names) }

// query runs an operation that gives a text.
func (g *Gate) query(verb, name string, op *operation, last ending, act func(*place) (string, error)) (string, error) {
	return batch[string]{
		verb: verb, op: op, last: last, result: completed,
		act: func(p *place, _ int) (string, error) { return act(p) },
	}.one(g, name, 0)
}

// Readlink gives the text of a link.
func (g *Gate) Readlink(name string) (string, error) {
	return g.query("readlink", name, readLink, noFollow, func(p *place) (string, error) {
		if err := p.missing(); err != nil {
			return "", err
		}
		return g.readlink(p.path)
	})
}

// Realpath resolves every link, and asks read_metadata of the result. With mustExist false, missing
// parts are kept as written.
func (g *Gate) Realpath(name string, mustExist bool) (string, error) {
	return g.query("realpath", name, readMetadata, follow, func(p *place) (string, error) {
		err := p.missing()
		if !mustExist && name != "" && (errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)) {
			err = nil
		}
		return p.path, err
	})
}

// Chdir asks change_dir, and gives the resolved directory to pass to In.
func (g *Gate) Chdir(name string) (string, error) {
	return g.query("chdir", name, changeDir, follow, func(p *place) (string, error) {
		if p.missing() == nil && !p.isDir() {
			return "", unix.ENOTDIR
		}
		return p.path, g.access(p, Executable)
	})
}

// Access is access(2); mode 0 tests existence. It asks exec for Executable, and else read_metadata.
func (g *Gate) Access(name string, mode uint32) error {
	op := readMetadata
	if mode&Executable != 0 {
		op = execute
	}
	_, err := g.query("access", name, op, follow, func(p *place) (string, error) { return "", g.access(p, mode) })
	return err
}

func (g *Gate) access(p *place, mode uint32) error {
	if err := p.missing(); err != nil || mode == 0 {
		return err
	}
	return g.accessExact(p.path, mode)
}

// Program resolves an executable file for shell:spawn, which is the decision: it asks nothing itself,
// and looks beyond the reach, but not into a floor.
func (g *Gate) Program(name string) (string, error) {
	// A program under the host's /tmp is mounted inside the scratch folder, where a gate crosses no mount.
	settings := *g.settings
	settings.Scratch = ""
	g = g.with(func(g *Gate) { g.settings = &settings })
	p := g.resolve(name, follow)
	err := g.access(p, Executable)
	switch {
	case g.hides(p.path):
		err = unix.EACCES
	case p.isDir():
		err = unix.EISDIR
	}
	if err != nil {
		return "", pathError("exec", name, err)
	}
	return p.path, nil
}

// Statfs describes the file system that holds a name.
func (g *Gate) Statfs(name string) (*unix.Statfs_t, error) {
	var stat unix.Statfs_t
	_, err := g.query("statfs", name, readMetadata, follow, func(p *place) (string, error) {
		if err := p.missing(); err != nil {
			return "", err
		}
		return "", g.onOpen(p.path, searchOnly, func(fd int) error { return unix.Fstatfs(fd, &stat) })
	})
	return &stat, err
}

// SyncDir makes a directory's entries durable. It asks read_metadata.
func (g *Gate) SyncDir(name string) error {
	_, err := g.query("sync", name, readMetadata, follow, func(p *place) (string, error) {
		return "", g.onOpen(p.path, unix.O_RDONLY|unix.O_DIRECTORY, unix.Fsync)
	})
	return err
}
