package filegate

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"boxwood/services/filegate/gitconfig"
	"boxwood/services/filegate/gitindex"
)

const (
	maxGitConfig = 1 << 20
	maxGitIndex  = 256 << 20
)

// retracking returns the new content when a rename is git replacing its config with one that differs
// only in branch tracking or the author, or its index with one that names only paths of its own. The policy is
// told so, as git_tracking.
func (g *Gate) retracking(source, target *place) (content []byte, ok bool) {
	if source.path != target.path+".lock" {
		return nil, false
	}
	switch dir, name := path.Dir(target.path), path.Base(target.path); name {
	case "config":
		before, after := g.smallFile(target, maxGitConfig), g.smallFile(source, maxGitConfig)
		return after, before != nil && after != nil && gitconfig.OnlyTracking(string(before), string(after))
	case "index":
		if above := path.Dir(dir); path.Base(above) == "worktrees" {
			dir = path.Dir(above)
		}
		if config := g.smallFile(g.look(path.Join(dir, "config")), maxGitConfig); config != nil {
			index := g.smallFile(source, maxGitIndex)
			return index, gitindex.StaysInside(index, config)
		}
	}
	return nil, false
}

// smallFile is nil for anything but a readable regular file that no floor covers.
func (g *Gate) smallFile(p *place, limit int) []byte {
	if !p.is(unix.S_IFREG) || g.refusal(readContent.of(p)) != "" {
		return nil
	}
	fd, err := g.openDecided(p.path, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), p.path)
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil || len(content) > limit {
		return nil
	}
	return content
}

// install does that rename with the content that was judged, in a new file: the
// source may still be open for writing, or have a second name.
func (g *Gate) install(content []byte, source, target *place) error {
	return g.inParent(target.path, func(dir int, name string) error {
		// A rule that guards config* also keeps this file from being opened meanwhile.
		next := "config." + rand.Text()
		fd, err := unix.Openat(dir, next, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(source.stat.Mode&0o666)) //nolint:unconvert // narrower on macOS
		if err != nil {
			return err
		}
		file := os.NewFile(uintptr(fd), next)
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err == nil {
			// Git looks again at the files that are as new as its index.
			err = unix.UtimesNanoAt(dir, next, []unix.Timespec{source.stat.Atim, source.stat.Mtim}, unix.AT_SYMLINK_NOFOLLOW)
		}
		if err == nil {
			err = unix.Renameat(dir, next, dir, name)
		}
		if err != nil {
			_ = unix.Unlinkat(dir, next, 0) // the first error is the one to report
			return err
		}
		_ = unix.Unlinkat(dir, path.Base(source.path), 0) // the change has been made
		return nil
	})
}
