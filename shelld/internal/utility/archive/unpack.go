package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

func climbs(name string) bool { return strings.Contains("/"+name+"/", "/../") }

// An unpacker makes the entries of an archive.
type unpacker struct {
	*gnu.Program
	options gnu.Options
	report  func(err error, name, what string) bool
	// Symbolic links are made last, so that no entry is written through one, and
	// directories then get their modes and times.
	links, dirs []func()
	made        map[string]bool // the symbolic links
	// Small files wait, with their content, to be made together.
	waiting []smallFile
	gate    *filegate.Gate // of those
	held    int
}

func (u *unpacker) finish() {
	u.flush()
	slices.Reverse(u.dirs)
	for _, step := range append(u.links, u.dirs...) {
		step()
	}
}

func (u *unpacker) unpack(h *tar.Header, content io.Reader) {
	gate, name, mode := u.Files, h.Name, h.FileInfo().Mode().Perm()
	if choice := u.options.Last("p", "no-same-permissions"); choice != "p" && (choice != "" || os.Geteuid() != 0) {
		mode &^= u.Umask
	}
	stamp := func(done bool) {
		if done && !u.options.Has("m") {
			u.report(gate.Lchtimes(name, h.ModTime, h.ModTime), name, "Cannot utime")
		}
	}
	u.CheckAlive()
	if held := 512 * (len(u.links) + len(u.dirs)); held > gnu.MaxHeld {
		u.links = nil // making them would put the refusal off for minutes
		u.Hold(held, "the list of directories and links")
	}
	if !slices.Contains([]byte{tar.TypeDir, tar.TypeSymlink, tar.TypeLink, tar.TypeFifo, tar.TypeChar, tar.TypeBlock}, h.Typeflag) {
		start, err := io.ReadAll(io.LimitReader(content, maxSmall+1))
		if err == nil && len(start) <= maxSmall {
			u.queue(smallFile{name, mode, h.ModTime, start})
			return
		}
		content = io.MultiReader(bytes.NewReader(start), content) // which gives the failure again
	}
	switch u.flush(); h.Typeflag {
	case tar.TypeDir:
		if u.report(u.makeDir(name, mode), name, "Cannot mkdir") {
			u.dirs = append(u.dirs, func() {
				if stamp(true); mode&0o700 != 0o700 {
					u.report(gate.Chmod(name, mode), name, "Cannot change mode")
				}
			})
		}
	case tar.TypeSymlink:
		u.links = append(u.links, func() {
			if u.Files = gate; u.underLink(name) {
				u.report(syscall.ENOTDIR, name, "Cannot create symlink")
				return
			}
			stamp(u.make(name, "Cannot create symlink to "+u.Cite(h.Linkname), func(name string) error { return gate.Symlink(h.Linkname, name) }))
		})
	case tar.TypeLink:
		u.make(name, "Cannot hard link to "+u.Cite(h.Linkname), func(name string) error { return gate.Link(h.Linkname, name) })
	case tar.TypeFifo:
		stamp(u.make(name, "Cannot mkfifo", func(name string) error { return gate.WithUmask(0).Mkfifo(name, mode) }))
	case tar.TypeChar, tar.TypeBlock:
		u.report(syscall.EPERM, name, "Cannot mknod")
	default:
		stamp(u.makeFile(name, mode, content, u.write(name, mode, content)))
	}
}

// underLink notes a link's name, and reports whether an earlier link of the archive is on the way to it.
func (u *unpacker) underLink(name string) bool {
	name = path.Clean(name)
	u.made[name] = true
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if u.made[dir] {
			return true
		}
	}
	return false
}

func (u *unpacker) makeDir(name string, mode fs.FileMode) error {
	if u.IsDir(name) {
		return nil
	}
	create := func(name string) error { return u.Files.WithUmask(0).Mkdir(name, mode|0o700) }
	return u.withParents(name, create, create(name))
}

// withParents tries again, if the first attempt to create an entry failed for want of its directory.
func (u *unpacker) withParents(name string, create func(string) error, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		if err = u.Files.MkdirAll(gnu.Dir(name), 0o777); err == nil {
			err = create(name)
		}
	}
	return err
}

// make creates an entry in place of whatever is in its way, and reports whether it did.
func (u *unpacker) make(name, what string, create func(string) error) bool {
	return u.complete(name, what, u.withParents(name, create, create(name)), func() error {
		if err := u.Files.Remove(name); err != nil {
			return err
		}
		return create(name)
	})
}

// makeFile is make for a regular file, after a first attempt that ended in err.
func (u *unpacker) makeFile(name string, mode fs.FileMode, content io.Reader, err error) bool {
	err = u.withParents(name, func(name string) error { return u.write(name, mode, content) }, err)
	return u.complete(name, "Cannot open", err, func() error { return u.overwrite(name, mode, content) })
}

func (u *unpacker) complete(name, what string, err error, replace func() error) bool {
	switch {
	case !errors.Is(err, fs.ErrExist) || u.options.Has("k"):
	case u.options.Has("skip-old-files"):
		return false
	default:
		err = replace()
	}
	return u.report(err, name, what)
}

func (u *unpacker) write(name string, mode fs.FileMode, content io.Reader) error {
	file, err := u.Files.WithUmask(0).OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return fill(file, err, content)
}

// fill writes and closes a file, unless opening it failed.
func fill(file *os.File, err error, content io.Reader) error {
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

func (u *unpacker) overwrite(name string, mode fs.FileMode, content io.Reader) error {
	if err := u.Save(name, mode, content); err != nil {
		return err
	}
	info, err := u.Files.Lstat(name)
	if err == nil && info.Mode() != mode {
		err = u.Files.Chmod(name, mode)
	}
	return err
}
