package gateway_test

import (
	"bufio"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/connect"
)

func TestWhatIsDecidedIsWhatIsSent(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("no_admin", "http:request", `context.input.path == "/admin" || context.input.method == "DELETE"`))
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.add(r.Method, r.RequestURI, r.Header.Get("Proxy-Authorization"))
		w.Header().Set("X-Strands-Box-Egress", "refused")
	}))
	start(t, b, "").inBoth(func(c *client) {
		for _, path := range []string{"/admin", "/a/../admin", "/%61dmin?x", "/a/%2e%2e/admin"} {
			c.get(origin.URL+path).want(403, "policy denied this operation on '"+origin.Host+"/admin' [policy: no_admin]")
		}
		c.get(origin.URL+"/a/..%2fadmin").want(403, "hides a .. segment")
		c.get(origin.URL+"/"+strings.Repeat("a", 16<<10)).want(403, "longer than")
		c.do(c.request("delete", origin.URL, nil)).want(403, "no_admin")
		for _, method := range []string{"WS", strings.Repeat("M", 33)} {
			c.do(c.request(method, origin.URL, nil)).want(403, "not a method")
		}
		fronted := c.request("GET", origin.URL, nil)
		fronted.Host = "other.test"
		c.do(fronted).want(403, "differs from that of its CONNECT")
		seen.want(t)

		c.get(origin.URL+"/x/.././%7Ea%2fb//c?q=%7e&q=2", "Proxy-Authorization: mine").want(200)
		seen.want(t, "GET /~a%2Fb//c?q=%7e&q=2")
	})
}

func TestOnlyThePermittedPortAndAKnownCaller(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	var seen journal
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.add(r.Host) })
	open, neighbour, untrusted, gone := b.Serve(handler), b.Serve(handler), httptest.NewTLSServer(handler), b.Serve(handler)
	defer untrusted.Close()
	b.SetPolicy(boxtest.PermitAll + forbid("one_port", "net:connect", fmt.Sprintf(`context.input.port == %d`, neighbour.Port)))
	c := start(t, b, "")

	if _, err := c.Get(neighbour.URL); err == nil || !strings.Contains(err.Error(), "[policy: one_port]") {
		t.Errorf("the neighbour gave %v", err)
	}
	c.get(untrusted.URL).want(502, "certificate")
	gone.Close()
	c.get(gone.URL).want(502)
	stranger := *c
	for _, stranger.proxy = range []*url.URL{{Scheme: "http", Host: c.proxy.Host}, {Scheme: "http", Host: c.proxy.Host, User: url.UserPassword("agent", "guess")}} {
		if _, err := stranger.speaking(false).Get(open.URL); err == nil || !strings.Contains(err.Error(), "Proxy Authentication Required") {
			t.Errorf("%v gave %v", stranger.proxy, err)
		}
	}
	seen.want(t)
	c.get(open.URL).want(200)
	seen.want(t, open.Host)
}

func TestHistoryBindsAKeptConnection(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"http:request", "net:connect"} {
		b := boxtest.New(t, boxtest.PermitAll+forbid("no_leak", action, `never_after_reading(1h, "~/project/customer-data/*")`))
		b.Write("customer-data/x", "private\n")
		var seen journal
		origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL) }))
		c := start(t, b, "").keeping()
		c.get(origin.URL + "/before").want(200)
		c.sh("cat customer-data/x")
		c.get(origin.URL+"/after").want(403, "[policy: no_leak]")
		seen.want(t, "/before")
	}
}

func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

func digest(r io.Reader) string {
	hash := sha256.New()
	size, err := io.Copy(hash, r)
	return fmt.Sprintf("%d %x %v", size, hash.Sum(nil), err)
}

func TestBodyBytesIsTheTrueLength(t *testing.T) {
	t.Parallel()
	const limit = 1 << 20
	b := boxtest.New(t, boxtest.PermitAll+forbid("small", "http:request", fmt.Sprint("context.input.body_bytes > ", limit)))
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.add(digest(r.Body)) }))
	start(t, b, "").inBoth(func(c *client) {
		c.do(c.request("PUT", origin.URL, noise(limit+1))).want(403, "[policy: small]")
		c.do(c.request("PUT", origin.URL, noise(limit))).want(200)
		seen.want(t, digest(noise(limit)))
	})
}

func TestLargeBodiesStreamBothWays(t *testing.T) {
	t.Parallel()
	const size = 48 << 20
	b := boxtest.New(t, boxtest.PermitAll)
	begun := make(chan struct{}, 1)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		begun <- struct{}{}
		w.Header().Set("X-Digest", digest(r.Body))
		_, _ = io.Copy(w, noise(size))
	}))
	want := digest(noise(size))
	start(t, b, route(b, origin.Host)).inBoth(func(c *client) {
		// The second half is sent only once the server has the request.
		body, rest := noise(size), readerFunc(func([]byte) (int, error) { <-begun; return 0, io.EOF })
		r := c.request("PUT", origin.URL, io.MultiReader(io.LimitReader(body, size/2), rest, body), bearer)
		r.ContentLength = size
		response, err := c.Do(r)
		boxtest.Must(t, err)
		defer response.Body.Close()
		if up, down := response.Header.Get("X-Digest"), digest(response.Body); up != want || down != want {
			t.Errorf("%s: sent %s, received %s, want %s", response.Proto, up, down, want)
		}
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestEachEventArrivesBeforeTheNextIsSent(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	received := make(chan struct{})
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for i := range 2 {
			fmt.Fprintf(w, "data: %d\n", i)
			w.(http.Flusher).Flush()
			select {
			case <-received:
			case <-r.Context().Done():
			}
		}
		panic(http.ErrAbortHandler)
	}))
	start(t, b, route(b, origin.Host)).inBoth(func(c *client) {
		response, err := c.Do(c.request("GET", origin.URL, nil, bearer))
		boxtest.Must(t, err)
		defer response.Body.Close()
		events := bufio.NewReader(response.Body)
		for i := range 2 {
			if event, err := events.ReadString('\n'); event != fmt.Sprintf("data: %d\n", i) {
				t.Fatalf("%s: got %q, %v", response.Proto, event, err)
			}
			received <- struct{}{}
		}
		if _, err := io.ReadAll(events); err == nil {
			t.Errorf("%s: a broken stream ended as a whole one", response.Proto)
		}
	})
}

func TestAnHTTP2OnlyServerWithTrailers(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 || r.Header.Get("Te") != "trailers" {
			w.WriteHeader(http.StatusHTTPVersionNotSupported)
			return
		}
		_, _ = io.Copy(w, r.Body)
		w.(http.Flusher).Flush()
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", r.Trailer.Get("Checksum"))
		w.Header().Set(http.TrailerPrefix+"Grpc-Message", r.Header.Get("Authorization"))
	}))
	major := 0
	start(t, b, route(b, origin.Host)).inBoth(func(c *client) {
		r := c.request("POST", origin.URL, io.MultiReader(strings.NewReader("ping")), bearer, "Te: trailers")
		r.Trailer = http.Header{"Checksum": {"7"}}
		got := c.do(r).want(200, "ping")
		if major++; got.ProtoMajor != major || fmt.Sprint(got.Trailer) != "map[Grpc-Message:[Bearer [REDACTED]] Grpc-Status:[7]]" {
			t.Errorf("%s with trailers %v", got.Proto, got.Trailer)
		}
	})
}

func TestMalformedRequestsReachNoServer(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.add(r.URL) }))
	c := start(t, b, "")
	for headers, want := range map[string]int{
		"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab": 400,
		"Transfer-Encoding: gzip\r\n\r\n":                  501,
		"Transfer-Encoding: chunked\r\n\r\nzz\r\n":         403,
		"X: " + strings.Repeat("x", 270<<10) + "\r\n\r\n":  431,
		"X: " + strings.Repeat("x", 250<<10) + "\r\n\r\n":  200,
	} {
		stream, err := connect.Through(c.dial(), c.proxy, origin.Host, http.Header{})
		boxtest.Must(t, err)
		secure := tls.Client(stream, &tls.Config{RootCAs: c.roots, ServerName: "host.box.internal"})
		go fmt.Fprintf(secure, "POST /%d HTTP/1.1\r\nHost: %s\r\n%s", want, origin.Host, headers)
		if response, err := http.ReadResponse(bufio.NewReader(secure), nil); err != nil || response.StatusCode != want {
			t.Errorf("%.60q: got %v, %v; want %d", headers, response, err, want)
		}
	}
	seen.want(t, "/200")
}
