// Package soak_test keeps every mediator busy while processes are killed, starved
// and frozen. `make soak` runs it at length.
package soak_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"time"
)

var pause = flag.Duration("pause", 5*time.Millisecond, "how long each of the agent's workers rests between errands")

// The test program is also the agent, the tool and the stdio MCP server.
func TestMain(m *testing.M) {
	flag.Parse()
	switch flag.Arg(0) {
	case "agent":
		(&agent{origin: flag.Arg(1), remote: flag.Arg(2), done: map[string]int{}}).work()
	case "tool":
		tool(flag.Arg(1))
	case "server":
		serveMaker(flag.Arg(1))
	default:
		os.Exit(m.Run())
	}
}

// An agent runs errands through every mediator, and reports each that goes wrong.
type agent struct {
	origin, remote string // the URLs of a web server and of an MCP server
	// Each of two workers has a session with the stdio server.
	forEffects, forChores mcpClient
	// stalled holds the way to read each stream that waits for its reader.
	stalled map[string]func() error

	mu   sync.Mutex
	done map[string]int
}

// work takes an order from each line of stdin, and returns at its end.
func (a *agent) work() {
	ctx, stop := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	repeat := func(errand func(turn int)) {
		workers.Go(func() {
			for turn := 0; ctx.Err() == nil; turn++ {
				errand(turn)
				time.Sleep(*pause)
			}
		})
	}
	for folder, try := range a.effects() {
		repeat(func(turn int) {
			name := effectName(turn)
			a.reportEffect(folder, name, try(name))
		})
	}
	for _, list := range a.chores() {
		repeat(func(turn int) {
			chore := list[turn%len(list)]
			a.report(chore.name, chore.run())
		})
	}
	fmt.Println("working")
	rest := sync.OnceFunc(func() {
		stop()
		defer time.AfterFunc(time.Minute, func() { _ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1) }).Stop() // shows which errand hangs
		workers.Wait()
		a.forEffects.end()
		a.forChores.end()
		fmt.Println("errands done:", a.done)
	})
	defer rest()
	orders := map[string]func(){"rest": rest, "crowd": a.crowd, "stall": a.stall, "drain": a.drain}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		orders[lines.Text()]()
		fmt.Println("obeyed", lines.Text())
	}
}

func (a *agent) report(errand string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		fmt.Printf("failed %s: %q\n", errand, err)
	} else {
		a.done[errand]++
	}
}

// effectName is a new name, which says how the rules treat it.
func effectName(turn int) string { return []string{"free", "capped", "banned"}[turn%3] + rand.Text() }

// reportEffect leaves an effect that the rules may refuse to the audit.
func (a *agent) reportEffect(errand, name string, err error) {
	if strings.HasPrefix(name, "free") {
		a.report(errand, err)
	}
}

// effects each make an entry of the given name, in the folder that is their key.
func (a *agent) effects() map[string]func(name string) error {
	effects := map[string]func(string) error{
		"shell":  func(name string) error { return run(0, "bash", "-c", "mkdir shell/"+name) },
		"tool":   func(name string) error { return run(0, "bash", "-c", "worker tool "+name) },
		"python": func(name string) error { return run(0, "python3", "-c", "open('python/"+name+"', 'w')") },
		"native": func(name string) error { return os.Mkdir("native/"+name, 0o755) },
		"http":   func(name string) error { return post(http.DefaultClient, a.origin+"/make/"+name, "", "200 OK") },
		"mcp":    func(name string) error { return a.forEffects.call(makeCall(name), "made") },
		"remote": func(name string) error { return post(http.DefaultClient, a.remote, makeCall(name), "made") },
	}
	for folder := range effects {
		if !uses(folder) {
			delete(effects, folder)
		}
	}
	return effects
}

// uses says whether the workshop has a folder's mediator.
func uses(folder string) bool { return strings.Contains(os.Getenv("FOLDERS"), folder) }

func run(status int, program string, args ...string) error {
	command := exec.Command(program, args...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		return fmt.Errorf("%v: %s", err, output) //nolint:errorlint // it may be nil
	}
	return nil
}

// post wants a text in the reply's status or body. Unlike a GET, a POST is never sent again by the client itself.
func post(client *http.Client, url, body, want string) error {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	return expect(fmt.Sprintf("%s %s", reply.Status, text), want)
}

func expect(got, want string) error {
	if !strings.Contains(got, want) {
		return fmt.Errorf("want %s, got %.500s", want, got)
	}
	return nil
}

// tool copies its input, and then makes a folder.
func tool(name string) {
	if name == "hang" {
		fmt.Println("begun")
		time.Sleep(time.Hour)
	}
	_, _ = io.Copy(os.Stdout, os.Stdin)
	if err := os.Mkdir(filepath.Join("tool", name), 0o755); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
}
