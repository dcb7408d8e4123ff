package footprint

import (
	"debug/elf"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Keys of the auxiliary vector.
const (
	programHeaders     = 3
	programHeaderCount = 5
)

// unmapProgram drops the segments that are never written, and so can be read from the file again.
func unmapProgram() {
	vector, _ := unix.Auxv() // without it there are no segments
	values := map[uintptr]uintptr{}
	for _, pair := range vector {
		values[pair[0]] = pair[1]
	}
	address := values[programHeaders]
	segments := unsafe.Slice(*(**elf.Prog64)(unsafe.Pointer(&address)), values[programHeaderCount])
	var base uintptr
	for _, segment := range segments {
		switch kind := elf.ProgType(segment.Type); {
		case kind == elf.PT_PHDR:
			base = address - uintptr(segment.Vaddr)
		case kind == elf.PT_LOAD && elf.ProgFlag(segment.Flags)&elf.PF_W == 0:
			start := base + uintptr(segment.Vaddr)
			offset := start % uintptr(os.Getpagesize())
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start-offset, uintptr(segment.Memsz)+offset, unix.MADV_DONTNEED) // it is only advice
		}
	}
}
