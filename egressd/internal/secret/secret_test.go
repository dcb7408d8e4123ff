package secret

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/services/canonical"
	"boxwood/services/config"
)

// A request gets the secret only with the placeholder, and then has it exactly once, in its place.
func FuzzPlacement(f *testing.F) {
	const placeholder, value = "stand_in", "user:real"
	f.Add("Bearer stand_in", "a=1&key=stand_in&%6bey=2")
	f.Add("Basic eDpzdGFuZF9pbg==", "key=%zz;&key=stand%5Fin")
	f.Fuzz(func(t *testing.T, header, query string) {
		for _, placement := range []string{"header", "basic_auth", "query_param"} {
			b := Bind(config.Secret{Placement: placement, Header: "Authorization", Prefix: "Bearer ", Param: "key"}, placeholder, nil)
			r := &http.Request{URL: &url.URL{RawQuery: query}, Header: http.Header{"Authorization": {header, header}}}
			if b.Check(r) != nil {
				continue
			}
			_, password, _ := r.BasicAuth()
			if !strings.HasSuffix(header, placeholder) && password != placeholder && r.URL.Query().Get("key") != placeholder {
				t.Fatalf("%s: %q and %q pass", placement, header, query)
			}
			if err := b.Attach(r, bus.Credential{Value: value}, nil); err != nil {
				t.Fatal(err)
			}
			got, want := r.Header["Authorization"], "Bearer "+value
			switch placement {
			case "query_param":
				got, want = r.URL.Query()["key"], value
			case "basic_auth":
				want = "Basic dXNlcjpyZWFs"
			}
			if len(got) != 1 || got[0] != want {
				t.Fatalf("%s: the server reads %q", placement, got)
			}
		}
	})
}

// Any request that can be signed is, and keeps the path that was decided.
func FuzzSign(f *testing.F) {
	f.Add("b.s3.eu-west-1.amazonaws.com", "/a%20b//c$", "uploads&X-Amz-Signature=1")
	f.Add("dualstack.amazonaws.com", "//", "%zz")
	f.Fuzz(func(t *testing.T, host, path, query string) {
		path, err := canonical.Path(path)
		b := Bind(config.Secret{Source: config.Source{Scheme: config.FromAWS}}, "", nil)
		r := &http.Request{Method: http.MethodGet, URL: &url.URL{Host: host, RawPath: path, RawQuery: query}, Header: http.Header{}}
		if r.URL.Path, _ = url.PathUnescape(path); err != nil || b.Check(r) != nil {
			return
		}
		err = b.Attach(r, bus.Credential{Value: "secret", AccessKeyID: "ID"}, func() io.Reader { return http.NoBody })
		if err != nil || r.Header.Get("Authorization") == "" || r.URL.EscapedPath() != path || r.URL.Query().Has("X-Amz-Signature") {
			t.Errorf("%q is sent as %q: %v", path, r.URL.RequestURI(), err)
		}
	})
}
