package soak_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"testing"
)

const crowd = 1000

// The crowd passes the limit on Python commands, and on a slow machine some decisions time out.
func TestACrowdOfCommandsAndRequests(t *testing.T) {
	w := newWorkshop(t)
	run := w.begin()
	order(run, "crowd")
	if made := w.counts(); made["shell"] < crowd/10 || made["http"] < crowd/10 {
		t.Errorf("the crowd made only %v", made)
	}
	w.finish(run, append([]string{"python.*128"}, timeOuts...)...)
}

// crowd starts commands of every kind, which all wait until the last has begun. Then they act at
// once, and as many requests go out.
func (a *agent) crowd() {
	gate, opener, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	defer gate.Close()
	var begun, ended sync.WaitGroup
	for i := range crowd {
		name := effectName(i)
		command := exec.Command("bash", "-c", "echo begun; read; mkdir shell/"+name)
		if i%20 == 0 {
			command = exec.Command("bash", "-c", "{ echo begun; read; } | worker tool "+name)
		} else if i%7 == 0 && uses("python") {
			command = exec.Command("python3", "-uc", "import os; print('begun'); os.read(0, 1); open('python/"+name+"', 'w')")
		}
		command.Stdin = gate
		begun.Add(1)
		ended.Go(func() { a.reportEffect("crowded "+command.Args[0], name, runTelling(command, begun.Done)) })
	}
	begun.Wait()
	opener.Close()
	for i := range crowd {
		name := effectName(i)
		ended.Go(func() {
			a.reportEffect("crowded request", name, post(http.DefaultClient, a.origin+"/make/"+name, "", "200 OK"))
		})
	}
	ended.Wait()
}

// runTelling calls begun once the command has written anything, or failed.
func runTelling(command *exec.Cmd, begun func()) error {
	pipe, _ := command.StdoutPipe()
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		begun()
		return err
	}
	output := bufio.NewReader(pipe)
	_, _ = output.Peek(1)
	begun()
	text, _ := io.ReadAll(output)
	if err := command.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, text)
	}
	return nil
}
