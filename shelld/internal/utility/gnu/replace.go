package gnu

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"

	"boxwood/services/filegate"
)

// RandomName returns n random letters and digits.
func RandomName(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	name := make([]byte, n)
	for i := range name {
		name[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(name)
}

func (p *Program) nameBeside(name string) string {
	return filegate.Join(Dir(name), "."+p.Name+RandomName(10))
}

// Replace makes a new entry beside name, by calling create with an unused name,
// and renames it over name. If either step fails, name is as it was.
func (p *Program) Replace(name string, create func(temporary string) error) error {
	temporary := p.nameBeside(name)
	if err := create(temporary); err != nil {
		return err
	}
	err := p.Files.Rename(temporary, name)
	if err != nil {
		_ = p.Files.Remove(temporary)
	}
	return err
}

// maxDraft is the size up to which a Draft stays in memory.
const maxDraft = 32 << 20

// A Draft is new content for a file, which is untouched until Commit.
//
// The GNU tools rename a temporary file over the original. The policy would see
// that as a move, which a permit to write the file does not cover, so a Draft
// writes the file itself where that comes to the same: when the content is small
// and the file is writable and has no other name.
type Draft struct {
	program *Program
	name    string
	mode    fs.FileMode
	held    []byte
	spill   *os.File
	spillTo string
}

// NewDraft starts new content for name, which gets mode if it has to be created.
// The caller defers Discard.
func (p *Program) NewDraft(name string, mode fs.FileMode) *Draft {
	return &Draft{program: p, name: name, mode: mode & (fs.ModePerm | fs.ModeSetgid | fs.ModeSetuid)}
}

func (d *Draft) Write(data []byte) (int, error) {
	if d.spill == nil && len(d.held)+len(data) <= maxDraft {
		d.held = append(d.held, data...)
		return len(data), nil
	}
	if err := d.startSpill(); err != nil {
		return 0, err
	}
	return d.spill.Write(data)
}

func (d *Draft) create(name string) (*os.File, error) {
	return d.program.Files.WithUmask(0).OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, d.mode)
}

func (d *Draft) startSpill() (err error) {
	if d.spill != nil {
		return nil
	}
	d.spillTo = d.name
	if _, err := d.program.Files.Lstat(d.name); err == nil {
		d.spillTo = d.program.nameBeside(d.name)
	}
	if d.spill, err = d.create(d.spillTo); err == nil {
		_, err = d.spill.Write(d.held)
	}
	return err
}

// Commit puts the content in place.
func (d *Draft) Commit() error {
	if d.spill == nil {
		info, err := d.program.Files.Lstat(d.name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return d.overwrite(d.create(d.name))
		case err != nil:
			return err
		case info.Mode().IsRegular() && info.Mode()&0o200 != 0 && InodeOf(info).Links == 1:
			return d.overwrite(d.program.Files.OpenFile(d.name, os.O_WRONLY, 0))
		}
	}
	if err := d.startSpill(); err != nil {
		return err
	}
	if err := d.spill.Close(); err != nil {
		return err
	}
	if d.spillTo != d.name {
		if err := d.program.Files.Rename(d.spillTo, d.name); err != nil {
			return err
		}
	}
	d.spill = nil
	return nil
}

// overwrite extends the file first, so that a full disk leaves it as it was.
func (d *Draft) overwrite(file *os.File, err error) error {
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		shared := min(size, int64(len(d.held)))
		if _, err = file.Write(d.held[shared:]); err == nil {
			_, err = file.WriteAt(d.held[:shared], 0)
			size = int64(len(d.held))
		}
		err = cmp.Or(err, file.Truncate(size))
	}
	return cmp.Or(err, file.Close())
}

// Discard removes what is left of a draft that was not committed.
func (d *Draft) Discard() {
	if d.spill != nil {
		_ = d.spill.Close()
		_ = d.program.Files.WithContext(context.WithoutCancel(d.program.Context)).Remove(d.spillTo)
	}
}

// Save gives a file the content of a reader, through a Draft.
func (p *Program) Save(name string, mode fs.FileMode, content io.Reader) error {
	draft := p.NewDraft(name, mode)
	defer draft.Discard()
	if _, err := io.Copy(draft, content); err != nil {
		return err
	}
	return draft.Commit()
}
