// Package walk goes through directory trees by way of the file gate, depth first
// and in order of name, asking about many directories or files in one request.
package walk

import (
	"errors"
	"io/fs"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

// Directories are listed ahead of the walk only until about readAhead entries are waiting.
const readAhead = 8192

// ErrLoop is the failure of a directory that a link has led back to.
var ErrLoop = errors.New("recursive directory loop")

// Links says which symbolic links a walk follows.
type Links int

// The choices are those of -P, -H and -L.
const (
	FollowNone Links = iota
	FollowRoots
	FollowAll
)

// LinksOf returns the choice made by the last of the options -P, -H and -L.
func LinksOf(options gnu.Options, otherwise Links) Links {
	if links, ok := map[string]Links{"P": FollowNone, "H": FollowRoots, "L": FollowAll}[options.Last("P", "H", "L")]; ok {
		return links
	}
	return otherwise
}

// An Entry is a file that the walk has met.
type Entry struct {
	Path, Name string
	Type       fs.FileMode // after any link that the walk follows
	Depth      int
	Parent     *Entry

	info     fs.FileInfo
	infoErr  error
	later    []Entry // the siblings after it
	children []Entry
	listErr  error
	listed   bool
}

// next returns the entry that the walk meets after e, among those listed so far.
func (e *Entry) next() *Entry {
	if len(e.children) > 0 {
		return &e.children[0]
	}
	for ; e != nil; e = e.Parent {
		if len(e.later) > 0 {
			return &e.later[0]
		}
	}
	return nil
}

// A Walker holds the choices of a walk.
type Walker struct {
	*gnu.Program
	Links Links
	// Listed, if set, sees all that a directory holds, before Keep does.
	Listed func(*Entry, []filegate.Entry)
	// Keep, if set, leaves out the entries that it refuses.
	Keep func(*Entry) bool
	// Enter sees each entry, and says whether to go into a directory.
	Enter func(*Entry) bool
	// Leave, if set, sees each entry again, after anything in it.
	Leave func(*Entry)
	// Fail hears of a root that cannot be described, whose Name is then empty,
	// and of a directory that cannot be listed.
	Fail func(*Entry, error)
	// Ahead, if set, says that Enter is certain to accept a directory, and that
	// the walk changes no file, so that the gate may be asked early.
	Ahead func(*Entry) bool
	// Needs, if set, says which entries are worth describing early.
	Needs func(*Entry) bool
}

// Always is Ahead for a walk that goes everywhere.
func Always(*Entry) bool { return true }

// Walk goes through the tree at root.
func (w *Walker) Walk(root string) {
	info, err := w.Stat(root, w.Links != FollowNone)
	if gnu.IsMissing(err) && w.Links != FollowNone {
		info, err = w.Stat(root, false)
	}
	if err != nil {
		w.Fail(&Entry{Path: root}, err)
		return
	}
	w.visit(&Entry{Path: root, Name: gnu.Base(root), Type: info.Mode().Type(), info: info})
}

func (w *Walker) visit(e *Entry) {
	if e.Type.IsDir() && w.Links == FollowAll && w.Ancestor(e) != nil {
		w.Fail(e, ErrLoop)
		return
	}
	if w.Enter(e) && e.Type.IsDir() {
		w.CheckAlive()
		if w.list(e); e.listErr != nil {
			w.Fail(e, e.listErr)
		}
		for i := range e.children {
			w.visit(&e.children[i])
		}
	}
	if w.Leave != nil {
		w.Leave(e)
	}
	e.children = nil
}

// Ancestor returns the directory above e that is e itself, if there is one.
func (w *Walker) Ancestor(e *Entry) *Entry {
	info, err := w.Info(e)
	for above := e.Parent; above != nil && err == nil; above = above.Parent {
		if above.info != nil && filegate.SameFile(info, above.info) {
			return above
		}
	}
	return nil
}

// Info describes an entry, and those that follow with it if the walk may ask early.
func (w *Walker) Info(e *Entry) (fs.FileInfo, error) {
	if e.known() {
		return e.info, e.infoErr
	}
	batch, next := []*Entry{e}, e.next()
	for seen := 0; w.Ahead != nil && next != nil && !next.known() && len(batch) < gnu.BatchSize && seen < readAhead; seen++ {
		if w.Needs == nil || w.Needs(next) {
			batch = append(batch, next)
		}
		next = next.next()
	}
	for i, result := range w.Files.LstatEach(paths(batch)) {
		batch[i].info, batch[i].infoErr = result.Value, result.Err
	}
	return e.info, e.infoErr
}

func (e *Entry) known() bool { return e.info != nil || e.infoErr != nil }

func paths(entries []*Entry) []string {
	return gnu.Map(entries, func(e *Entry) string { return e.Path })
}

// list lists e and, level by level, the directories that will come after it.
func (w *Walker) list(e *Entry) {
	if e.listed {
		return
	}
	batch := w.gather([]*Entry{e}, e.later)
	for waiting := 0; len(batch) > 0 && waiting < readAhead; {
		var next []*Entry
		for i, result := range w.Files.ListEach(paths(batch)) {
			w.adopt(batch[i], result)
			waiting += len(result.Value)
			next = w.gather(next, batch[i].children)
		}
		batch = next
	}
}

func (w *Walker) gather(batch []*Entry, entries []Entry) []*Entry {
	if w.Ahead == nil || w.Links == FollowAll { // a link may lead round in a circle
		return batch
	}
	for i := 0; i < len(entries) && len(batch) < gnu.BatchSize; i++ {
		if e := &entries[i]; e.Type.IsDir() && !e.listed && w.Ahead(e) {
			batch = append(batch, e)
		}
	}
	return batch
}

func (w *Walker) adopt(dir *Entry, listing filegate.Result[[]filegate.Entry]) {
	dir.listed, dir.listErr = true, listing.Err
	if w.Listed != nil {
		w.Listed(dir, listing.Value)
	}
	prefix := dir.Path
	if prefix[len(prefix)-1] != '/' {
		prefix += "/"
	}
	children := make([]Entry, 0, len(listing.Value))
	for _, found := range listing.Value {
		children = append(children, Entry{Path: prefix + found.Name, Name: found.Name, Type: found.Type, Depth: dir.Depth + 1, Parent: dir})
		e := &children[len(children)-1]
		if e.Type == fs.ModeSymlink && w.Links == FollowAll {
			if info, err := w.Files.Stat(e.Path); err == nil {
				e.info, e.Type = info, info.Mode().Type()
			} else if !gnu.IsMissing(err) {
				e.infoErr = err
			}
		}
		if w.Keep != nil && !w.Keep(e) {
			children = children[:len(children)-1]
		}
	}
	for i := range children {
		children[i].later = children[i+1:]
	}
	dir.children = children
}
