package soak_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

const (
	// stream is more than all the buffers between a source and its reader may hold.
	stream     = 24 << 20
	largeReply = 48 << 10
	largeCalls = 300
)

func TestASlowReaderHoldsUpItsOwnSourceAndLosesNothing(t *testing.T) {
	w := newWorkshop(t)
	run := w.begin()
	order(run, "stall")
	time.Sleep(*fault)
	w.awaitProgress(run)
	count := func(pattern string) int {
		paths, err := filepath.Glob(w.Path(pattern))
		boxtest.Must(t, err)
		return len(paths)
	}
	if sent := w.sent.Load(); sent >= stream {
		t.Errorf("the gateway took %d bytes that nobody read", sent)
	}
	if count("*/.sent") > 0 || count("mcp/.large*") == largeCalls {
		t.Errorf("%d commands and %d calls ended though nobody read their output", count("*/.sent"), count("mcp/.large*"))
	}
	order(run, "drain")
	if !w.Exists("shell/.sent") || !w.Exists("tool/.sent") || count("mcp/.large*") != largeCalls {
		t.Errorf("%d commands and %d calls ended", count("*/.sent"), count("mcp/.large*"))
	}
	w.finish(run)
}

// stall starts a long stream through each mediator that carries one, and reads none.
func (a *agent) stall() {
	zeros := fmt.Sprint("head -c ", stream, " /dev/zero")
	a.stalled = map[string]func() error{
		"slow shell":    stallCommand("bash", "-c", zeros+"; mkdir shell/.sent"),
		"slow tool":     stallCommand("bash", "-c", zeros+" | worker tool .sent"),
		"slow download": stallDownload(a.origin + "/endless?counted"),
		"slow mcp":      stallCalls(),
	}
	if uses("python") {
		a.stalled["slow python"] = stallCommand("python3", "-c", fmt.Sprintf("print(end='x' * %d, flush=True); open('python/.sent', 'w')", stream))
	}
}

func (a *agent) drain() {
	for name, read := range a.stalled {
		a.report(name, read())
	}
}

func stallCommand(program string, args ...string) func() error {
	command := exec.Command(program, args...)
	output, _ := command.StdoutPipe()
	err := command.Start()
	return func() error {
		if err != nil {
			return err
		}
		n, err := io.Copy(io.Discard, output)
		return errors.Join(err, command.Wait(), expect(fmt.Sprint(n, " bytes"), fmt.Sprint(stream, " bytes")))
	}
}

func stallDownload(url string) func() error {
	reply, err := http.Get(url) //nolint:bodyclose // when it is read
	return func() error {
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		_, err := io.CopyN(io.Discard, reply.Body, stream)
		return err
	}
}

// stallCalls sends less than a pipe holds, so it does not wait.
func stallCalls() func() error {
	var maker mcpClient
	var err error
	for i := 0; i < largeCalls && err == nil; i++ {
		err = maker.send(makeCall("large"))
	}
	return func() error {
		defer maker.end()
		for i := 0; i < largeCalls && err == nil; i++ {
			if !maker.out.Scan() || len(maker.out.Bytes()) < largeReply {
				return fmt.Errorf("reply %d is %.200s", i, maker.out.Bytes())
			}
		}
		return err
	}
}
