package archive

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

const (
	maxSmall   = 256 << 10
	maxWaiting = 4 << 20 // bytes
)

// A smallFile is an entry that has been read, and is yet to be made.
type smallFile struct {
	name     string
	mode     fs.FileMode
	modified time.Time
	content  []byte
}

func (u *unpacker) queue(file smallFile) {
	// A batch keeps to one directory, which it may have to make.
	if n := len(u.waiting); n > 0 && (u.gate != u.Files || gnu.Dir(u.waiting[n-1].name) != gnu.Dir(file.name)) {
		u.flush()
	}
	u.waiting, u.gate, u.held = append(u.waiting, file), u.Files, u.held+len(file.content)
	if len(u.waiting) == gnu.BatchSize || u.held > maxWaiting {
		u.flush()
	}
}

func (u *unpacker) flush() {
	files, current := u.waiting, u.Files
	defer func() { u.Files = current }()
	u.waiting, u.Files, u.held = nil, u.gate, 0
	gnu.Together(files, u.makeSmall)
}

func (u *unpacker) makeSmall(files []smallFile) {
	create := func() []filegate.Result[*os.File] {
		names := gnu.Map(files, func(f smallFile) string { return f.name })
		return u.Files.WithUmask(0).CreateEach(names, gnu.Map(files, func(f smallFile) fs.FileMode { return f.mode }))
	}
	created := create()
	// An archive need not list its directories.
	missing := !slices.ContainsFunc(created, func(r filegate.Result[*os.File]) bool { return !errors.Is(r.Err, fs.ErrNotExist) })
	if missing && u.Files.MkdirAll(gnu.Dir(files[0].name), 0o777) == nil {
		created = create()
	}
	defer gnu.CloseEach(created)
	var made []string
	var times []filegate.Times
	for i, f := range files {
		content := bytes.NewReader(f.content)
		if u.makeFile(f.name, f.mode, content, fill(created[i].Value, created[i].Err, content)) && !u.options.Has("m") {
			made, times = append(made, f.name), append(times, filegate.Times{Accessed: f.modified, Modified: f.modified})
		}
	}
	for i, err := range u.Files.LchtimesEach(made, times) {
		u.report(err, made[i], "Cannot utime")
	}
}
