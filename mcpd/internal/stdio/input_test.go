package stdio

import (
	"context"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnInterruptedReadLeavesTheInputAsItWas(t *testing.T) {
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		t.Fatal(err)
	}
	shared, writer := os.NewFile(uintptr(ends[0]), "shared"), os.NewFile(uintptr(ends[1]), "writer")
	defer shared.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in, err := interruptible(ctx, shared)
	if err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = writer.WriteString("mine") }()
	mine := make([]byte, 4)
	if _, err := io.ReadFull(in, mine); string(mine) != "mine" {
		t.Fatalf("read %q, %v", mine, err)
	}
	go cancel()
	if n, err := in.Read(mine); n != 0 || err == nil {
		t.Fatalf("after the end, read %d, %v", n, err)
	}
	_, _ = writer.WriteString("next")
	writer.Close()
	flags, _ := unix.FcntlInt(uintptr(ends[0]), unix.F_GETFL, 0)
	if rest, err := io.ReadAll(shared); string(rest) != "next" || flags&unix.O_NONBLOCK != 0 {
		t.Errorf("the next program reads %q, %v, with flags %#x", rest, err, flags)
	}
}
