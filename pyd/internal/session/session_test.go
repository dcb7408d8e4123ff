package session

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"boxwood/bus"
	"boxwood/pyd/internal/interpreter"
	"boxwood/pyd/internal/wire"
	"boxwood/services/call"
	"boxwood/services/filegate"
	"boxwood/services/link"
)

func TestCommandsThatCannotStartSayWhy(t *testing.T) {
	server := &Server{Pool: interpreter.NewPool(&bus.PydSetup{Missing: "this machine has no CPython"}, nil)}
	want := func(status int, text string, files ...*os.File) {
		t.Helper()
		exit := server.Run(t.Context(), &call.Call{Request: call.Request{Argv: []string{"python3"}}, Files: files})
		if exit.Status != status || !strings.Contains(exit.Error, text) {
			t.Errorf("got %+v, want %d and %q", exit, status, text)
		}
	}
	folder, err := os.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	want(call.Failed, "no directory", folder)

	server.running.Store(interpreter.MaxRunning - 1)
	want(call.NotFound, "no CPython")
	server.running.Add(1)
	want(call.Failed, "the limit")
}

func TestAListingPastTheLimitIsAnError(t *testing.T) {
	const framing = len("0\x00" + "\x00" + "32768\x00" + "0\x00")
	for past, want := range []string{"0", strconv.Itoa(int(syscall.EOVERFLOW))} {
		near, file, err := link.Pair()
		if err != nil {
			t.Fatal(err)
		}
		far, err := link.FromFile(file)
		if err != nil {
			t.Fatal(err)
		}
		entries := []filegate.Entry{{Name: strings.Repeat("n", link.MaxBytes-framing+past)}}
		go func() {
			defer near.Close()
			_ = listed(entries, nil).send(near) // the reader sees a failure
		}()
		message, _, err := wire.Receive(far)
		far.Close()
		status, first := message.Text(), message.Text()
		if err != nil || status != want || past == 0 && first != entries[0].Name || past == 1 && !strings.Contains(first, "16 MiB") {
			t.Errorf("%d past the limit: got %s %.100q, %v", past, status, first, err)
		}
	}
}
