package filegate

import (
	"crypto/rand"
	"os"

	"golang.org/x/sys/unix"
)

// OpenUnnamed makes a file with no name in a folder, as O_TMPFILE does. It asks a write of a random name
// there, and no delete: nothing that anyone could have seen is lost.
func (g *Gate) OpenUnnamed(dir string) (*os.File, error) {
	fd := -1
	err := settle("open", dir, func() error {
		p := g.resolve(Join(dir, "tmp"+rand.Text()), entry)
		return g.do(issued, func() error {
			return g.onVacancy(p, false, func(dir int, base string) (err error) {
				fd, err = unix.Openat(dir, base, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
				if err != nil {
					return err
				}
				return unix.Unlinkat(dir, base, 0)
			})
		}, writeContent.of(p))
	})
	if err != nil && fd >= 0 {
		closeFD(fd)
	}
	return asFile(dir)(fd, err)
}
