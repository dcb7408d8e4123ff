package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

const afterReading = `never_after_reading(1h, "~/project/private")`

// echoes is a box with tunnels to a server that sends each line back.
type echoes struct {
	*boxtest.Box
	*client
	heard  journal
	port   int
	policy string
}

func newEchoes(t *testing.T, rules string) *echoes {
	e := &echoes{}
	e.port = serveTCP(t, &journal{}, func(conn net.Conn) {
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			e.heard.add(lines.Text())
			fmt.Fprintln(conn, lines.Text())
		}
	})
	e.policy = boxtest.PermitAll + permitTunnel(e.port) + rules
	e.Box = boxtest.New(t, e.policy)
	e.Write("private", "text\n")
	e.client = start(t, e.Box, "")
	return e
}

func (e *echoes) open() net.Conn {
	e.t.Helper()
	stream, err := e.tunnel(fmt.Sprint("host.box.internal:", e.port))
	boxtest.Must(e.t, err)
	boxtest.Must(e.t, stream.SetDeadline(time.Now().Add(boxtest.Deadline)))
	return stream
}

// echo returns what comes back for a line, or "" if the tunnel closes.
func echo(stream net.Conn, text string) string {
	fmt.Fprintln(stream, text)
	line, _ := bufio.NewReader(stream).ReadString('\n')
	return strings.TrimSpace(line)
}

func TestHistoryClosesAnOpenTunnel(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"net:tunnel", "net:connect"} {
		e := newEchoes(t, forbid("no_leak", action, afterReading))
		stream := e.open()
		before := echo(stream, "before")
		e.sh("cat private")
		if after := echo(stream, "after"); before != "before" || after != "" {
			t.Errorf("%s: got %q, then %q", action, before, after)
		}
		e.heard.want(t, "before")
		e.CLI("log", "--deny").Want(0, action, "no_leak")
	}
}

func TestAnOpenTunnelWaitsOutAPauseAndEndsWithItsPermit(t *testing.T) {
	t.Parallel()
	e := newEchoes(t, "")
	stream, answers := e.open(), make(chan string)
	e.CLI("reload").Want(0)
	e.CLI("pause").Want(0)
	go func() { answers <- echo(stream, "paused") }()
	e.CLI("status").Want(0, "paused") // time enough for bytes that are not held
	e.heard.want(t)
	e.CLI("resume").Want(0)
	if got := <-answers; got != "paused" {
		t.Errorf("after the pause: %q", got)
	}
	e.SetPolicy(boxtest.PermitAll)
	e.CLI("reload").Want(0)
	if got := echo(stream, "forbidden"); got != "" {
		t.Errorf("with no permit: %q", got)
	}
	e.heard.want(t, "paused")
}

func TestALimitOnTunnelsClosesNoneThatIsOpen(t *testing.T) {
	t.Parallel()
	e := newEchoes(t, forbid("two", "net:tunnel", `rate_limit(2, 1h, Box::Action::"net:tunnel"::response{})`))
	first, second := e.open(), e.open()
	if _, err := e.tunnel(fmt.Sprint("host.box.internal:", e.port)); err == nil || !strings.Contains(err.Error(), "[policy: two]") {
		t.Errorf("the third gave %v", err)
	}
	if got := echo(first, "a") + echo(second, "b") + echo(first, "c"); got != "abc" {
		t.Errorf("got %q", got)
	}
}

func TestAnApprovedTunnelIsNotAskedAboutAgain(t *testing.T) {
	t.Parallel()
	e := newEchoes(t, `@ask("A tunnel.") forbid (principal, action == Box::Action::"net:tunnel", resource);`)
	answers := make(chan string)
	go func() {
		stream, err := e.tunnel(fmt.Sprint("host.box.internal:", e.port))
		if err != nil {
			answers <- err.Error()
			return
		}
		answers <- echo(stream, "a") + echo(stream, "b")
	}()
	boxtest.Eventually(t, "the tunnel waits", func() bool { return strings.Contains(e.CLI("pending").Stdout, "A tunnel.") })
	e.CLI("approve").Want(0)
	if got := <-answers; got != "ab" {
		t.Errorf("got %q", got)
	}
}

func TestHistoryCutsOffAnUpload(t *testing.T) {
	t.Parallel()
	const half = 1 << 20
	b := boxtest.New(t, boxtest.PermitAll+forbid("no_leak", "http:request", afterReading))
	b.Write("private", "text\n")
	halfway, rest := make(chan struct{}), make(chan int64)
	origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(io.Discard, r.Body, half)
		close(halfway)
		n, _ := io.Copy(io.Discard, r.Body)
		rest <- n
	}))
	c := start(t, b, "").speaking(true)
	read := readerFunc(func([]byte) (int, error) {
		<-halfway
		c.sh("cat private")
		return 0, io.EOF
	})
	r := c.request("PUT", origin.URL, io.MultiReader(noise(half), read, strings.NewReader("text")))
	r.ContentLength = half + 4
	c.do(r).want(403, "[policy: no_leak]")
	if n := <-rest; n != 0 {
		t.Errorf("the server got %d bytes more", n)
	}
}

func TestAKeptConnectionIsRecordedOnceUnlessARuleCountsIt(t *testing.T) {
	t.Parallel()
	for rules, want := range map[string]int{"": 2, forbid("many", "net:connect", `rate_limit(99, 1h, Box::Action::"net:connect"::response{})`): 4} {
		b := boxtest.New(t, boxtest.PermitAll+rules)
		origin := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		c := start(t, b, "").keeping()
		for range 3 {
			c.get(origin.URL).want(200)
		}
		c.agent.Wait().Want(0)
		decided := map[string]int{}
		for _, entry := range b.Entries() {
			if entry.Act != nil {
				decided[entry.Act.Action]++
			}
		}
		if decided["net:connect"] != want || decided["http:request"] != 3 {
			t.Errorf("%q: decided %v", rules, decided)
		}
	}
}

func TestARuleOnTheNameBindsAKeptConnection(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL) }))
	c := start(t, b, "").keeping()
	c.get(origin.URL + "/before").want(200)
	b.SetPolicy(boxtest.PermitAll + forbid("by_name", "net:connect", "!(context.input has ip)"))
	b.CLI("reload").Want(0)
	c.get(origin.URL+"/after").want(403, "[policy: by_name]")
	seen.want(t, "/before")
}
