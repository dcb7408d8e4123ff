package canonical

import (
	"net/url"
	"strings"
	"testing"
)

func TestPath(t *testing.T) {
	for sent, want := range map[string]string{
		"":                   "/",
		"/a/%62%7E%2f%3a":    "/a/b~%2F%3A",
		"/a/./b/../c":        "/a/c",
		"/a/%2e%2E/admin":    "/admin",
		"/../../x":           "/x",
		"/a/b/..":            "/a/",
		"//a//b/":            "//a//b/",
		"/a b/\u00e9/{x}\\y": "/a%20b/%C3%A9/%7Bx%7D%5Cy",
		"/v1/m:run/a..b/...": "/v1/m:run/a..b/...",
		"/%252e%252e/":       "/%252e%252e/",
	} {
		if got, err := Path(sent); got != want || err != nil {
			t.Errorf("Path(%q) = %q, %v; want %q", sent, got, err, want)
		}
	}
	for _, sent := range []string{"*", "a", "/%", "/%4", "/%zz", "/%+1", "/a/..%2Fb", "/a%2f../b", "/a/..;/b", `/a\..\b`, "/a/%2e%2e%5cb"} {
		if got, err := Path(sent); err == nil {
			t.Errorf("Path(%q) = %q; want a refusal", sent, got)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for sent, want := range map[string]string{
		"API.Example.com.":              "api.example.com:443",
		"example.com:0080":              "example.com:80",
		"[2001:DB8:0::1]:22":            "[2001:db8::1]:22",
		"[::ffff:192.0.2.1]":            "192.0.2.1:443",
		"_srv.3com.test:65535":          "_srv.3com.test:65535",
		strings.Repeat("a.", 126) + "a": strings.Repeat("a.", 126) + "a:443",
	} {
		if got, err := ParseTarget(sent, 443); got.String() != want || err != nil {
			t.Errorf("ParseTarget(%q) = %v, %v; want %s", sent, got, err, want)
		}
	}
	for _, sent := range []string{
		"", ":80", "a:0", "a:65536", "a:99999999999999999999", "a:b", "a..b", "a..", "u@a", "a/b", "2130706433", "0x7f.1", "0177.0.0.1",
		"127.1", "[fe80::1%eth0]", "\u212aey.test", "a\n", strings.Repeat("a.", 126) + "aa", strings.Repeat("a", 64),
	} {
		if got, err := ParseTarget(sent, 443); err == nil {
			t.Errorf("ParseTarget(%q) = %v; want a refusal", sent, got)
		}
	}
}

// What was decided must be what net/url then writes, and must have no other spelling.
func FuzzPath(f *testing.F) {
	f.Add("/a/%2e./%2f[x]/../ é")
	f.Fuzz(func(t *testing.T, sent string) {
		path, err := Path(sent)
		if err != nil {
			return
		}
		decoded, err := url.PathUnescape(path)
		if written := (&url.URL{Path: decoded, RawPath: path}).EscapedPath(); written != path || err != nil {
			t.Errorf("%q is decided as %q and written as %q (%v)", sent, path, written, err)
		}
		if again, _ := Path(path); again != path {
			t.Errorf("%q becomes %q and then %q", sent, path, again)
		}
	})
}

func FuzzParseTarget(f *testing.F) {
	f.Add("[::FFFF:1.2.3.4]:8")
	f.Add("A.b.:1")
	f.Fuzz(func(t *testing.T, sent string) {
		if target, err := ParseTarget(sent, 443); err == nil {
			if again, _ := ParseTarget(target.String(), 0); again != target {
				t.Errorf("%q becomes %v and then %v", sent, target, again)
			}
		}
	})
}
