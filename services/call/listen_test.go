package call

import (
	"context"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"boxwood/services/link"
)

func TestListenOutlastsAShortageOfDescriptors(t *testing.T) {
	t.Chdir(t.TempDir())
	original, err := net.ListenUnix("unix", &net.UnixAddr{Name: "socket"})
	check(t, err)
	defer original.Close()
	socket, err := original.File()
	check(t, err)
	defer socket.Close()
	var callers [2]*link.Conn
	for i := range callers {
		callers[i], err = link.Dial("socket")
		check(t, err)
	}

	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	var hoard []*os.File
	for file, err := os.Open(os.DevNull); err == nil; file, err = os.Open(os.DevNull) {
		hoard = append(hoard, file)
	}
	defer link.CloseAll(hoard)
	// There is room for the listener and one call, so the other has to wait for that to end.
	link.CloseAll(hoard[:2])

	listener, err := Listen(socket, func(conn *link.Conn) {
		Serve(conn, func(_ context.Context, c *Call) Exit { return Exit{Status: c.Umask} })
	})
	check(t, err)
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for i, conn := range callers {
		if status, err := Run(ctx, conn, &Request{Umask: i + 1}, nil, nil); status != i+1 || err != nil {
			t.Errorf("call %d: status %d, %v", i, status, err)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
