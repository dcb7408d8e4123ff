package session

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"boxwood/services/call"

	"golang.org/x/sys/unix"
)

// An opening is what a descriptor can do, and to which file.
type opening struct {
	device, inode, mount uint64
	mode                 int
}

// openingOf gives the zero opening for what has no name, such as a pipe, a socket or a terminal.
func openingOf(file *os.File) (opening, error) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() && (info.Mode()&fs.ModeNamedPipe == 0 || isPlainPipe(info)) {
		return opening{}, err
	}
	flags, err := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
	mount, mountErr := mountOf(int(file.Fd()))
	device := uint64(info.Sys().(*syscall.Stat_t).Dev) //nolint:unconvert // narrower on macOS
	return opening{device, inodeOf(info), mount, flags & unix.O_ACCMODE}, errors.Join(err, mountErr)
}

// inherited has the name that came with each file that a command started with. The agent's own have "".
type inherited map[opening]string

func inherit(c *call.Call) inherited {
	all := inherited{}
	for i, file := range c.Files {
		if opened, err := openingOf(file); err == nil {
			all[opened] = cmp.Or(all[opened], c.Name(i))
		}
	}
	return all
}

// name says under which name the shell must ask about each descriptor before a tool gets it. A file that was
// not inherited may be the gate's. Its hint needs no trust: the shell checks that it leads to the file,
// which "/" never does.
func (from inherited) name(files []*os.File, hints []string) (names []string, err error) {
	names = make([]string, len(files))
	for i, file := range files {
		opened, err := openingOf(file)
		if err != nil {
			return nil, err
		}
		name, known := from[opened]
		if !known {
			name = cmp.Or(hints[i], "/")
		}
		if opened != (opening{}) {
			names[i] = name
		}
	}
	return names, nil
}

// isPlainPipe tells a pipe from a FIFO in a folder by its device.
func isPlainPipe(info fs.FileInfo) bool {
	sample, err := samplePipe()
	return err == nil && sample.Sys().(*syscall.Stat_t).Dev == info.Sys().(*syscall.Stat_t).Dev
}

func samplePipe() (fs.FileInfo, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	defer writer.Close()
	return reader.Stat()
}
