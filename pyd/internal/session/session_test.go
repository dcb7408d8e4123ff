package session

import (
	"os"
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/pyd/internal/interpreter"
	"boxwood/services/call"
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
