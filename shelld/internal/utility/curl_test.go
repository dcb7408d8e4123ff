package utility_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = fmt.Fprintf(w, "%s %s type=%s auth=%s x=%s body=%s", r.Method, r.URL, r.Header.Get("Content-Type"), r.Header.Get("Authorization"), r.Header["X"], body)
}

func TestCurl(t *testing.T) {
	t.Parallel()
	other, routes := httptest.NewServer(http.HandlerFunc(echo)), http.NewServeMux()
	defer other.Close()
	var attempts atomic.Int32
	routes.HandleFunc("/", echo)
	routes.Handle("/missing", http.NotFoundHandler())
	routes.Handle("/moved", http.RedirectHandler("/here", http.StatusFound))
	routes.Handle("/kept", http.RedirectHandler("/here", http.StatusTemporaryRedirect))
	routes.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	routes.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	routes.HandleFunc("/flaky", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader([]int{200, 503}[attempts.Add(1)%2]) })
	routes.HandleFunc("/packed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = io.WriteString(packer, "plain")
		_ = packer.Close()
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	f := newFolder(t)
	f.write("f.txt", "a\nb\n")
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"/a?b=c", "GET /a?b=c type= auth= x=[] body=", 0},
		{"/a/./b/../c%2Fd", "GET /a/c%2Fd type", 0},
		{"--path-as-is -I /a/../c", "Location: /c\r\n", 0},
		{"-d a=1 -d @f.txt /", "POST / type=application/x-www-form-urlencoded auth= x=[] body=a=1&ab", 0},
		{"-XPATCH -HContent-Type:t -HX:1 -HX:2 --data-binary @f.txt /", "PATCH / type=t auth= x=[1 2] body=a\nb\n", 0},
		{"--json @- /", "type=application/json auth= x=[] body=stdin", 0},
		{"-G --data-urlencode q=a&b -d n=1 /s", "GET /s?q=a%26b&n=1 ", 0},
		{"-F k=v -F up=@f.txt /", "name=\"up\"; filename=\"f.txt\"\r\nContent-Type: text/plain\r\n\r\na\nb\n\r\n", 0},
		{"-T f.txt /up/", "PUT /up/f.txt type= auth= x=[] body=a\nb\n", 0},
		{"-L -u u:p -d x /moved", "GET /here type= auth=Basic dTpw x=[] body=", 0},
		{"-L -d x /kept", "POST /here", 0},
		{"-L -HAuthorization:secret /away", "auth= x", 0},
		{"-L --max-redirs 3 /loop", "(47) Maximum (3) redirects followed", 47},
		{"-I /moved", "HTTP/1.1 302 Found\r\n", 0},
		{"-i /missing", "\r\n\r\n404 page not found", 0},
		{"-fsS /missing", "curl: (22) The requested URL returned error: 404", 22},
		{`-so out -w %{http_code}:%{size_download}\n /missing`, "404:19\n", 0},
		{"--create-dirs -o d/e -w saved /", "saved", 0},
		{"-o ../out /", "policy denied", 23},
		{"-d @../in /", "policy denied", 26},
		{"--compressed /packed", "plain", 0},
		{"--retry 1 --retry-delay 0.01 -w %{http_code} /flaky", "200", 0},
		{"-m 0.05 /slow", "(28) Operation timed out", 28},
		{"file:///f.txt", `(1) Protocol "file" not supported`, 1},
		{"--proxy p /", "unrecognized option '--proxy'", 2},
	} {
		r := f.run("stdin", strings.Fields("curl "+strings.ReplaceAll(" "+c.line, " /", " "+server.URL+"/"))...)
		if r.status != c.status || !strings.Contains(r.stdout+r.stderr, c.want) {
			t.Errorf("curl %s: %+v", c.line, r)
		}
	}
	if got := f.read("d/e"); !strings.HasPrefix(got, "GET / ") {
		t.Errorf("saved %q", got)
	}
}
