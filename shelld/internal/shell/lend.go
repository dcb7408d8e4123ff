package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/stream"
)

// loan is the descriptors that a real process gets.
type loan struct {
	s *shell
	// changesModes says that the process's sandbox allows fchmod.
	changesModes bool
	funnels      []func() error
}

func (l *loan) files() (map[int]Lent, error) {
	files, lent := map[int]Lent{}, map[*stream.File]Lent{}
	for descriptor, file := range l.s.fds {
		if lent[file].File == nil {
			kernel, err := l.lend(file)
			if errors.Is(err, errMoved) && descriptor > 2 {
				// Most likely the script's own, and nothing to this program.
				continue
			} else if err != nil {
				return nil, &Refusal{fmt.Sprintf("descriptor %d: %s", descriptor, filegate.Reason(err))}
			}
			lent[file] = kernel
		}
		files[descriptor] = lent[file]
	}
	return files, nil
}

var errMoved = errors.New("its file has been moved or deleted, so the policy cannot be asked about it; open it again")

// lend prefers the file itself, since programs treat a pipe differently: node
// drops what it has not yet written to one when it exits.
func (l *loan) lend(file *stream.File) (Lent, error) {
	// The launcher gives a tool a pipe for a named file that is only read, and keeps the file's position.
	if !l.changesModes || file.Name == "" || file.Flag&syscall.O_ACCMODE == os.O_RDONLY && file.IsRegular() {
		kernel, err := file.Kernel(l.s.ctx())
		return Lent{kernel, file.Name}, err
	}
	err := l.permit(file)
	if err != nil && file.Flag&os.O_WRONLY != 0 && (file.IsRegular() || errors.Is(err, errMoved)) {
		var finish func() error
		file, finish = file.Funnel()
		l.funnels = append(l.funnels, finish)
	} else if err != nil {
		return Lent{}, err
	}
	kernel, err := file.Kernel(l.s.ctx())
	return Lent{File: kernel}, err
}

// permit asks for what a program could do with the file beyond what the shell opened it for.
func (l *loan) permit(file *stream.File) error {
	info, err := file.Stat()
	if err != nil || info.Mode()&fs.ModeDevice != 0 {
		return err
	}
	// Both directions have been permitted, and the mode of a file with no name guards nothing.
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink == 0 && file.Flag&os.O_RDWR != 0 {
		return nil
	}
	if err = l.s.files().Lend(file.Name, file.Flag, info); errors.Is(err, syscall.ESTALE) {
		return errMoved
	}
	return err
}

// end returns once the process's output is in its files.
func (l *loan) end() (err error) {
	for _, finish := range l.funnels {
		err = errors.Join(err, finish())
	}
	return err
}
