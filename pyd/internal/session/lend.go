package session

import (
	"cmp"
	"io/fs"
	"os"
	"syscall"
)

// nameFiles says under which name the shell must ask about each descriptor before a tool gets it. Any file
// may be the gate's. A hint needs no trust: the shell checks that it leads to the file, which "/" never does.
func nameFiles(files []*os.File, hints []string) (names []string, err error) {
	names = make([]string, len(files))
	for i, file := range files {
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		if info.Mode().IsRegular() || info.Mode()&fs.ModeNamedPipe != 0 && !isPlainPipe(info) {
			names[i] = cmp.Or(hints[i], "/")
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
