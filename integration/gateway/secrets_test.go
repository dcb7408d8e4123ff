package gateway_test

import (
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"boxwood/integration/boxtest"
)

// wantNowhere ends the box, and checks that a secret is in none of its output and none of its files.
func wantNowhere(t *testing.T, b *boxtest.Box, c *client, secret string) {
	t.Helper()
	if result := c.agent.Wait().Want(0); strings.Contains(result.String(), secret) {
		t.Errorf("the secret is in %v", result)
	}
	boxtest.Must(t, filepath.WalkDir(b.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(b.Read(path), secret) {
			t.Errorf("the secret is in %s", path)
		}
		return err
	}))
}

func TestEachPlacement(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, isBasic := r.BasicAuth()
		if !isBasic {
			password = r.Header.Get("Authorization")
		}
		seen.add(r.URL, user+"|"+password+"|"+r.Header.Get("X-Api-Key"))
		fmt.Fprint(w, r.URL, r.Header, password)
	}))
	b.Env = append(b.Env, "KEY="+realToken, "LOGIN=ann:"+realToken)
	c := start(t, b, route(b, origin.Host+"/bearer")+strings.ReplaceAll(`
[egress.header]
destinations = ["HOST/header"]
secret = { ref = "env://KEY", header = "x-api-key", phantom_prefix = "sk-ant-" }
[egress.basic]
destinations = ["HOST/basic"]
secret = { ref = "env://LOGIN", placement = "basic_auth" }
[egress.query]
destinations = ["HOST/query"]
secret = { ref = "env://TOKEN", placement = "query_param", param = "key" }
[egress.always]
destinations = ["HOST/always"]
secret = { ref = "env://TOKEN", inject = "always", prefix = "Token " }`, "HOST", origin.Host))
	if !regexp.MustCompile(`^strands_box_[0-9a-f]{64} sk-ant-[0-9a-f]{64}$`).MatchString(c.env["TOKEN"] + " " + c.env["KEY"]) {
		t.Errorf("placeholders: %v", c.env)
	}

	for _, path := range []string{"/bearer", "/header", "/basic", "/query?key=wrong"} {
		c.get(origin.URL+path, "Authorization: Bearer $KEY", "X-Other: $TOKEN").want(403, "must bear the placeholder")
	}
	c.get("http://"+origin.Host+"/bearer", bearer).want(403, "HTTPS only")
	seen.want(t)

	for _, got := range []reply{
		c.get(origin.URL+"/bearer/x", bearer),
		c.get(origin.URL+"/header", "X-Api-Key: $KEY"),
		c.get("https://anyone:$LOGIN@" + origin.Host + "/basic"),
		c.get(origin.URL + "/query?z=1&key=$TOKEN&a=%7e"),
		c.get(origin.URL+"/always", "Authorization: mine"),
	} {
		if got.want(200, "[REDACTED]"); strings.Contains(got.text, realToken) || strings.Contains(got.text, "YW5uOnNr") {
			t.Errorf("the agent saw %s", got.text)
		}
	}
	c.get(origin.URL+"/bearer/../bearers", bearer).want(200)
	seen.want(t, "/bearer/x |Bearer "+realToken+"|", "/header ||"+realToken, "/basic ann|"+realToken+"|", "/query?z=1&a=%7e&key="+realToken+" ||",
		"/always |Token "+realToken+"|", "/bearers |Bearer "+c.env["TOKEN"]+"|")
	wantNowhere(t, b, c, realToken)
}

func TestAMissingSecretRefusesTheStart(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure("command = ['bash']\n[egress.api]\ndestinations = ['api.test']\nsecret.ref = 'env://ABSENT'")
	b.Sh("touch ran").Want(1, "box.toml:10: egress.api.secret.ref: env://ABSENT", "export it")
	if b.Exists("ran") {
		t.Error("the agent ran")
	}
}

func TestAnEchoedSecretIsScrubbed(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	type flushing interface {
		io.WriteCloser
		Flush() error
	}
	encoders := map[string]func(io.Writer) flushing{
		"gzip":    func(w io.Writer) flushing { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) flushing { return zlib.NewWriter(w) },
		"br":      func(w io.Writer) flushing { return brotli.NewWriter(w) },
		"zstd":    func(w io.Writer) flushing { z, _ := zstd.NewWriter(w); return z },
	}
	padding := strings.Repeat("-", 100<<10)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Echo", realToken)
		kind, out, flush := filepath.Base(r.URL.Path), io.Writer(w), http.NewResponseController(w).Flush
		switch kind {
		case "long":
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(padding+realToken))
			return
		case "lzma", "gzip", "deflate", "br", "zstd":
			w.Header().Set("Content-Encoding", kind)
		}
		if encoders[kind] != nil {
			encoder := encoders[kind](w)
			defer encoder.Close()
			out, flush = encoder, func() error { _ = encoder.Flush(); return http.NewResponseController(w).Flush() }
		}
		for _, c := range "<" + realToken + ">" {
			fmt.Fprintf(out, "%c", c)
			_ = flush()
		}
	}))
	start(t, b, route(b, origin.Host+"/api")).inBoth(func(c *client) {
		// A server may echo the secret at a path that is not the table's.
		for _, path := range []string{"/api/plain", "/api/gzip", "/api/deflate", "/api/br", "/api/zstd", "/elsewhere/gzip"} {
			got := c.get(origin.URL+path, bearer, "Accept-Encoding: gzip").want(200)
			if got.text != "<[REDACTED]>" || got.Header.Get("X-Echo") != "[REDACTED]" || got.Header.Get("Content-Encoding") != "" {
				t.Errorf("%s: %q with %v", path, got.text, got.Header)
			}
		}
		c.get(origin.URL+"/api/lzma", bearer).want(502, "withheld")
		got := c.get(origin.URL+"/api/long", bearer).want(200, padding+"[REDACTED]**************")
		if head := c.do(c.request("HEAD", origin.URL+"/api/long", nil, bearer)); got.ContentLength != int64(len(got.text)) || head.ContentLength != got.ContentLength {
			t.Errorf("lengths %d and %d, for %d bytes", got.ContentLength, head.ContentLength, len(got.text))
		}
	})
}

// accepting is a server that takes one token, and remembers each that it is shown with the body.
func accepting(seen *journal, valid *atomic.Value) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		body, _ := io.ReadAll(r.Body)
		if seen.add(token, string(body)); token != valid.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "first-secret second-secret")
	}
}

func TestAFileIsReadAgainWhenItRotates(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var seen journal
	var valid atomic.Value
	origin, file := b.Serve(accepting(&seen, &valid)), filepath.Join(b.Home, "my tökens", "api")
	b.Write(file, "\ufefffirst-secret\r\n")
	c := start(t, b, "[egress.api]\ndestinations = ['"+origin.Host+"']\nsecret = { ref = 'file://~/my tökens/api', env = 'TOKEN' }")

	valid.Store("first-secret")
	c.get(origin.URL, bearer).want(200)
	b.Write(file, "second-secret")
	valid.Store("second-secret")
	c.get(origin.URL, bearer).want(200, "[REDACTED] [REDACTED]")
	for text, why := range map[string]string{"\n": "is empty", "second-secret\nmore": "more than one line", strings.Repeat("x", 64<<10+1): "64 KiB"} {
		b.Write(file, text)
		c.get(origin.URL, bearer).want(502, why)
	}
	seen.want(t, "first-secret", "second-secret")

	b.Write(file, "second-secret")
	c.sh(`! cat ~/my\ t*/api`)
	wantNowhere(t, b, c, "second-secret")
}

func TestACommandIsRunAgainWhenItsTokenIsRefused(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("closed", "http:request", `context.input.path == "/closed"`))
	var seen journal
	var valid atomic.Value
	origin, file, runs := b.Serve(accepting(&seen, &valid)), filepath.Join(b.Home, "token"), filepath.Join(b.Home, "runs")
	c := start(t, b, "[egress.api]\ndestinations = ['"+origin.Host+"']\nsecret.env = 'TOKEN'\n"+
		"secret.command = ['sh', '-c', 'echo run >>runs; cat token >&2; cat token']")

	if c.get(origin.URL+"/closed", bearer).want(403); b.Exists(runs) {
		t.Error("a refused request ran the command")
	}
	c.get(origin.URL, bearer).want(502, "exit status 1; run it by hand")
	for _, token := range []string{"first-secret", "second-secret"} {
		b.Write(file, token+"\n")
		valid.Store(token)
		c.post(origin.URL, "a", bearer).want(200)
		c.post(origin.URL, "b", bearer).want(200)
	}
	seen.want(t, "first-secret a", "first-secret b", "first-secret a", "second-secret a", "second-secret b")
	if got := b.Read(runs); got != "run\nrun\nrun\n" {
		t.Errorf("the command ran %q", got)
	}
	valid.Store("none")
	c.get(origin.URL, bearer).want(401)
	seen.want(t, "second-secret")
	boxtest.Must(t, os.Remove(file))
	wantNowhere(t, b, c, "second-secret")
}
