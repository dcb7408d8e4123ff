package files

import (
	"errors"
	"io/fs"
	"os"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

// A plainCopy is that of a regular file into a directory that cp has just made. Nothing is in its way, so
// many are decided together.
type plainCopy struct {
	source, destination string
	from                fs.FileInfo
}

func (c *copier) isPlain(from fs.FileInfo) bool {
	return from.Mode() == from.Mode().Perm() && !c.options.Has("l", "s") && (!c.keeps["links"] || gnu.InodeOf(from).Links == 1)
}

func (c *copier) queue(file plainCopy) {
	if c.waiting = append(c.waiting, file); len(c.waiting) == gnu.BatchSize {
		c.flush()
	}
}

func (c *copier) flush() {
	gnu.Together(c.waiting, c.copyPlain)
	c.waiting = nil
}

func (c *copier) copyPlain(files []plainCopy) {
	sources := c.Files.OpenEach(gnu.Map(files, func(f plainCopy) string { return f.source }))
	defer gnu.CloseEach(sources)
	var names []string
	var modes []fs.FileMode
	for i, f := range files {
		if sources[i].Err == nil {
			names, modes = append(names, f.destination), append(modes, c.newMode(f.from))
		}
	}
	created := c.creating().CreateEach(names, modes)
	defer gnu.CloseEach(created)

	var copied []string
	var times []filegate.Times
	for i, f := range files {
		var out filegate.Result[*os.File]
		if sources[i].Err == nil {
			out, created = created[0], created[1:]
		}
		if errors.Is(sources[i].Err, filegate.ErrAlone) || errors.Is(out.Err, fs.ErrExist) { // either has changed meanwhile
			c.copyEntry(f.source, f.destination, f.from)
			continue
		}
		c.announce("", f.source, f.destination, "")
		in, err := c.Adopt(f.source, sources[i], c.OpenFile)
		ok := c.Check(err, "cannot open %s for reading", f.source) &&
			c.Check(out.Err, "cannot create regular file %s", f.destination) && c.pour(in, out.Value, f.destination)
		if ok && c.keeps["timestamps"] {
			copied = append(copied, f.destination)
			times = append(times, filegate.Times{Accessed: gnu.InodeOf(f.from).Accessed, Modified: f.from.ModTime()})
		}
	}
	for i, err := range c.Files.LchtimesEach(copied, times) {
		c.Check(err, "preserving times for %s", copied[i])
	}
}
