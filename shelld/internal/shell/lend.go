package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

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

func (l *loan) files() (map[int]*os.File, error) {
	files, lent := map[int]*os.File{}, map[*stream.File]*os.File{}
	for descriptor, file := range l.s.fds {
		if lent[file] == nil {
			kernel, err := l.lend(file)
			if err != nil {
				return nil, &Refusal{fmt.Sprintf("descriptor %d: %s", descriptor, filegate.Reason(err))}
			}
			lent[file] = kernel
		}
		files[descriptor] = lent[file]
	}
	return files, nil
}

// lend prefers the file itself, since programs treat a pipe differently: node
// drops what it has not yet written to one when it exits.
func (l *loan) lend(file *stream.File) (*os.File, error) {
	if !l.changesModes || file.Name == "" {
		return file.Kernel(l.s.ctx())
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode()&fs.ModeDevice == 0 {
		err = l.s.files().Lend(file.Name, file.Flag, info)
	}
	if err != nil {
		if file.Flag&os.O_WRONLY == 0 || !file.IsRegular() {
			return nil, err
		}
		var finish func() error
		file, finish = file.Funnel()
		l.funnels = append(l.funnels, finish)
	}
	return file.Kernel(l.s.ctx())
}

// end returns once the process's output is in its files.
func (l *loan) end() (err error) {
	for _, finish := range l.funnels {
		err = errors.Join(err, finish())
	}
	return err
}
