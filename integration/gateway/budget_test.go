package gateway_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

const threePosts = boxtest.PermitAll + `
@id("three_posts") @description("At most three posts in ten minutes.")
forbid (principal, action == Box::Action::"http:request", resource)
when { context.input.method == "POST" }
when temporal {
  (count for (t: Timepoint). where formerly within 10m
    (Box::Action::"http:request"::response{ input.method: "POST", output.status: 200 } && tp(t))) >= 3
};`

// gated is a server that answers no post until it is released.
type gated struct {
	journal
	release chan struct{}
}

func (g *gated) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		g.add(r.Method)
		<-g.release
	}
}

// rush sends 50 posts at once, and returns when all are on their way and three are at the server.
func rush(ctx context.Context, t *testing.T) (b *boxtest.Box, c *client, server *gated, address string, statuses func() map[int]int) {
	b, server = boxtest.New(t, threePosts), &gated{release: make(chan struct{})}
	address = b.Serve(server).URL
	c = start(t, b, "")
	var written sync.WaitGroup
	ended := make(chan int, 50)
	for range 50 {
		written.Add(1)
		wrote := sync.OnceFunc(written.Done)
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { wrote() }}
		r := c.request("POST", address, strings.NewReader("x")).WithContext(httptrace.WithClientTrace(ctx, trace))
		go func() {
			defer wrote()
			response, err := c.Do(r)
			if err != nil {
				ended <- 0
				return
			}
			response.Body.Close()
			ended <- response.StatusCode
		}()
	}
	written.Wait()
	boxtest.Eventually(t, "three posts are at the server at once", func() bool { return server.count() >= 3 })
	return b, c, server, address, func() map[int]int {
		all := map[int]int{}
		for range 50 {
			all[<-ended]++
		}
		return all
	}
}

func TestExactlyThreeOfFifty(t *testing.T) {
	t.Parallel()
	b, c, server, address, statuses := rush(t.Context(), t)
	c.get(address).want(200) // what the budget does not cover does not wait for it
	close(server.release)
	if got := statuses(); got[200] != 3 || got[403] != 47 {
		t.Errorf("statuses: %v", got)
	}
	c.agent.Wait().Want(0)

	refused := start(t, b, "").post(address, "x").want(403, "[policy: three_posts]: At most three posts in ten minutes.")
	if seconds, _ := strconv.Atoi(refused.Header.Get("Retry-After")); seconds < 300 || seconds > 601 {
		t.Errorf("Retry-After: %q", refused.Header.Get("Retry-After"))
	}
	server.want(t, "POST", "POST", "POST")
}

func TestExactlyThreeWhenTheAgentHangsUp(t *testing.T) {
	t.Parallel()
	ctx, hangUp := context.WithCancel(t.Context())
	_, c, server, address, statuses := rush(ctx, t)
	hangUp()
	statuses()
	close(server.release)
	c.post(address, "x").want(403, "three_posts")
	c.agent.Wait().Want(0)
	server.want(t, "POST", "POST", "POST")
}

func TestExactlyThreeWhenTheGatewayIsKilled(t *testing.T) {
	t.Parallel()
	b, c, server, address, statuses := rush(t.Context(), t)
	boxtest.Must(t, syscall.Kill(b.Pid("egressd"), syscall.SIGKILL))
	if got := statuses(); got[200] != 0 {
		t.Errorf("statuses: %v", got)
	}
	close(server.release)
	// The client still trusts the CA, and still has a valid password.
	c = c.speaking(false)
	c.get(address).want(200)
	c.post(address, "x").want(403, "three_posts")
	c.agent.Wait().Want(0)
	server.want(t, "POST", "POST", "POST")
}

func TestAPostThatFailsSpendsNothing(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, threePosts)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/missing" {
			http.NotFound(w, r)
		}
	}))
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	c := start(t, b, "")
	for range 3 {
		c.post(untrusted.URL, "x").want(502)
		c.post(origin.URL+"/missing", "x").want(404)
		c.post(origin.URL, "x").want(200)
	}
	c.post(origin.URL, "x").want(403, "three_posts")
}
