// Package shell_test runs the box's shell through the real binaries.
package shell_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/integration/shellcase"
)

const asAgent = "run-scripts"

// TestMain also serves as an agent that runs each script on its input through /bin/bash.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == asAgent:
		serveScripts()
	case len(os.Args) == 4 && os.Args[1] == asSignaller:
		signalAfterALine(os.Args[2], os.Args[3])
	default:
		os.Exit(m.Run())
	}
}

type order struct {
	ID          int
	Script, Dir string
	Env         []string
}

type answer struct {
	ID int
	shellcase.Result
}

func serveScripts() {
	var writing sync.Mutex
	for orders := json.NewDecoder(os.Stdin); ; {
		var o order
		if orders.Decode(&o) != nil {
			return
		}
		go func() {
			result := shellcase.Bash(o.Script, o.Dir, append(os.Environ(), o.Env...))
			writing.Lock()
			defer writing.Unlock()
			_ = json.NewEncoder(os.Stdout).Encode(answer{o.ID, result}) // the test has gone
		}()
	}
}

// agent is a running box that takes many scripts, at once if need be.
type agent struct {
	*boxtest.Box
	pid     int
	mu      sync.Mutex
	orders  *json.Encoder
	waiting []chan shellcase.Result
	ended   chan struct{}
}

// startAgent configures the box and starts it. More continues box.toml.
func startAgent(b *boxtest.Box, more string) *agent {
	b.Configure(fmt.Sprintf("command = [%q, %q]\nfilesystem.list = [\"<WORKSPACE>\"]\n%s", boxtest.Self(b.T), asAgent, more))
	command := b.Command("box-launch", b.Config)
	input, err := command.StdinPipe()
	boxtest.Must(b.T, err)
	output, err := command.StdoutPipe()
	boxtest.Must(b.T, err)
	log, err := os.Create(b.Home + "/../launcher.log")
	boxtest.Must(b.T, err)
	command.Stderr = log
	boxtest.Must(b.T, command.Start())
	a := &agent{Box: b, pid: command.Process.Pid, orders: json.NewEncoder(input), ended: make(chan struct{})}
	go a.collect(output)
	b.T.Cleanup(func() {
		input.Close()
		<-a.ended
		if err := command.Wait(); err != nil {
			b.T.Errorf("the box ended with %v:\n%s", err, b.Read(log.Name()))
		}
		log.Close()
	})
	return a
}

func (a *agent) collect(output io.Reader) {
	defer close(a.ended)
	for answers := json.NewDecoder(output); ; {
		var next answer
		if answers.Decode(&next) != nil {
			return
		}
		a.mu.Lock()
		a.waiting[next.ID] <- next.Result
		a.mu.Unlock()
	}
}

func (a *agent) run(script, dir string, env []string) shellcase.Result {
	done := make(chan shellcase.Result, 1)
	a.mu.Lock()
	a.waiting = append(a.waiting, done)
	_ = a.orders.Encode(order{len(a.waiting) - 1, script, dir, env}) // ended says so
	a.mu.Unlock()
	select {
	case result := <-done:
		return result
	case <-a.ended:
		return shellcase.Result{Status: -1, Stderr: []byte("the box has ended")}
	}
}

// want runs a script in the workspace, and checks its status and that its output holds each text.
func (a *agent) want(t *testing.T, script string, status int, texts ...string) string {
	t.Helper()
	result := a.run(script, a.Workspace, nil)
	output := string(result.Stdout) + string(result.Stderr)
	if result.Status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(output, text) }) {
		t.Errorf("%.300s\n got: %s\nwant: status %d and %q", script, result, status, texts)
	}
	return string(result.Stdout)
}
