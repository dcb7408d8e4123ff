package server

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"boxwood/services/call"
	"boxwood/shelld/internal/shell"
	"boxwood/shelld/internal/stream"
)

// adopt takes the call's descriptors, which background jobs may keep. One that has a name is held as a
// redirection's is, so that a tool gains nothing by it.
func adopt(c *call.Call) stream.Table {
	table := stream.Table{}
	for i, file := range c.Files {
		if number := c.Numbers[i]; c.Name(i) != "" {
			table.Set(number, adoptNamed(file, c.Name(i), number))
		} else {
			table.Set(number, stream.FromOS(file, shell.MaxOutput))
		}
	}
	c.Files = nil
	// Two pipes to one file would lose the order of their lines.
	if out, errs := table[1], table[2]; out != nil && errs != nil && out.Name != "" && out.Flag == errs.Flag && sameFile(out, errs) {
		table.Set(2, out.Hold())
	}
	return table
}

func adoptNamed(file *os.File, name string, number int) *stream.File {
	flag, _ := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0) // it is open
	flag &= unix.O_ACCMODE
	var status syscall.Stat_t
	regular := syscall.Fstat(int(file.Fd()), &status) == nil && status.Mode&syscall.S_IFMT == syscall.S_IFREG
	// A standard stream is used one way, so a pipe can stand in for it.
	if flag == os.O_RDWR && regular && status.Nlink > 0 && number <= 2 {
		flag = []int{os.O_RDONLY, os.O_WRONLY, os.O_WRONLY}[number]
	}
	named := stream.FromOS(file, shell.MaxFileOutput)
	named.Name, named.Flag = name, flag
	return named
}

func sameFile(a, b *stream.File) bool {
	first, err := a.Stat()
	second, _ := b.Stat()
	return err == nil && os.SameFile(first, second)
}
