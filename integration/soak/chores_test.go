package soak_test

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

// A chore leaves nothing behind. Most take a path on which a daemon could forget to let go of
// something: a failure, or a caller that leaves half-way. It returns nil if it went as planned.
type chore struct {
	name string
	run  func() error
}

// chores has a list for each worker.
func (a *agent) chores() [][]chore {
	sh := func(status int, script string) func() error {
		return func() error { return run(status, "bash", "-c", script) }
	}
	files := []chore{
		{"pipeline", sh(0, `f=$(mktemp); seq 500 | sort -r | tee "$f" | awk '{n += $1} END {print n}' | grep -q 125250 && diff "$f" <(cat "$f") && rm "$f"`)},
		{"broken pipe", sh(0, "yes | head -1")},
		{"background job", sh(0, "sleep 0.05 >/dev/null 2>&1 & sleep 1000 >&- 2>&- & kill $!")},
		{"missing file", sh(1, "cat shell/missing")},
		{"missing program", sh(127, "no-such-program")},
		{"syntax error", sh(2, "if then")},
		{"shell killed", interrupt(syscall.SIGKILL, "bash", "-c", "sleep 1000 | cat & echo begun; sleep 1000")},
		{"shell interrupted", interrupt(syscall.SIGINT, "bash", "-c", "echo begun; while :; do sleep 1; done")},
		{"tool fails", sh(3, "worker tool missing/folder </dev/null | cat; exit $PIPESTATUS")},
		{"tool killed", interrupt(syscall.SIGKILL, "bash", "-c", "worker tool hang")},
		{"tool terminated", interrupt(syscall.SIGTERM, "bash", "-c", "worker tool hang")},
	}
	if uses("python") {
		files = append(files,
			chore{"python fails", sh(1, `python3 -c "open('python/missing')"`)},
			chore{"python runs a command", func() error {
				return run(0, "python3", "-c", "import socket, subprocess; pair = socket.socketpair(); subprocess.run(['ls', '-d', 'python'], stdin=pair[0], check=True)")
			}},
			chore{"python killed", interrupt(syscall.SIGKILL, "python3", "-uc", "import tempfile, time; f = tempfile.TemporaryFile(); print('begun'); time.sleep(1000)")})
	}
	if uses("native") {
		files = append(files, chore{"native file's life", nativeFile})
	}
	fresh := &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}}
	maker := &a.forChores
	return [][]chore{files, {
		{"secret echoed", func() error { return post(fresh, a.origin+"/secret", "", "[REDACTED]") }},
		{"curl", sh(0, "curl -fsS "+a.origin+"/secret")},
		{"no reply", func() error { return post(fresh, a.origin+"/drop", "", "502") }},
		{"reply cut off", func() error {
			return expect(fmt.Sprint(post(fresh, a.origin+"/cut", "", "200 OK")), "reading the reply")
		}},
		{"request cancelled", func() error { return cancelRequest(a.origin + "/slow") }},
		{"download abandoned", func() error { return abandon(a.origin + "/endless") }},
		{"telemetry", func() error {
			return post(fresh, os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+"/v1/logs", `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{}]}]}]}`, "200 OK")
		}},
		{"remote tool fails", func() error { return post(fresh, a.remote, makeCall("fail"), "isError") }},
		{"mcp tool fails", func() error { return maker.call(makeCall("fail"), "isError") }},
		{"mcp frame refused", func() error { return maker.call(`{"jsonrpc":"2.0","id":1,"id":2,"method":"ping"}`, "-32600") }},
		{"mcp call cancelled", maker.cancel},
		{"mcp server exits", func() error { defer maker.end(); return maker.call(makeCall("exit"), "-32603") }},
		{"mcp client killed", func() error { defer maker.end(); return maker.send(makeCall("hang")) }},
	}}
}

// interrupt signals a command once it has printed a line, and wants it to end and let go of its output.
func interrupt(signal syscall.Signal, program string, args ...string) func() error {
	return func() error {
		command := exec.Command(program, args...)
		pipe, err := command.StdoutPipe()
		command.Stderr = command.Stdout
		if err != nil || command.Start() != nil {
			return errors.New("it did not start")
		}
		defer command.Wait() //nolint:errcheck // it was signalled
		output := bufio.NewReader(pipe)
		line, _ := output.ReadString('\n')
		if line != "begun\n" {
			_ = command.Process.Kill() // a fault may have refused the echo alone
			rest, _ := io.ReadAll(output)
			return errors.New(line + string(rest))
		}
		_ = command.Process.Signal(signal) // a fault may have ended it already
		_, err = io.Copy(io.Discard, output)
		return err
	}
}

func nativeFile() error {
	folder := "native/.work" + rand.Text()
	err := errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(folder+"/a", []byte("text"), 0o644), os.Rename(folder+"/a", folder+"/b"))
	text, _ := os.ReadFile(folder + "/b")
	_, missing := os.Stat(folder + "/a")
	return errors.Join(err, expect(string(text), "text"), expect(fmt.Sprint(missing), "no such file"), os.RemoveAll(folder))
}

// cancelRequest gives up while the server has not yet replied.
func cancelRequest(url string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { time.AfterFunc(20*time.Millisecond, cancel) }}
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodPost, url, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err == nil {
		reply.Body.Close()
	}
	return expect(fmt.Sprint(err), "context canceled")
}

func abandon(url string) error {
	reply, err := http.Get(url)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if text, err := io.ReadAll(io.LimitReader(reply.Body, 64<<10)); len(text) < 64<<10 {
		return fmt.Errorf("%s: %.200s: %w", reply.Status, text, cmp.Or(err, io.EOF))
	}
	return nil
}

// serveOrigin is the web server's part of the errands.
func serveOrigin(sent *atomic.Int64, made func(name string)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/make/{name}", func(_ http.ResponseWriter, r *http.Request) { made(r.PathValue("name")) })
	mux.HandleFunc("/secret", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, 64<<10))
		panic(http.ErrAbortHandler)
	})
	mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		for block, err := make([]byte, 32<<10), error(nil); err == nil; {
			if _, err = w.Write(block); r.URL.RawQuery == "counted" {
				sent.Add(int64(len(block)))
			}
		}
	})
	return mux
}
