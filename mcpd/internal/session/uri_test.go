package session

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

// A URI that passes has no .. segment for a parser that decodes it.
func FuzzClimbs(f *testing.F) {
	for _, uri := range []string{"file:///a/../b", "file:///a/%2E%2e%2fb", "file:///a/..?x", "file:///a..b/c", "docs:..%5Cb"} {
		f.Add(uri)
	}
	f.Fuzz(func(t *testing.T, uri string) {
		parsed, err := url.Parse(uri)
		if err == nil && strings.HasPrefix(parsed.Path, "/") && slices.Contains(strings.Split(parsed.Path, "/"), "..") && !climbs(uri) {
			t.Errorf("%q passes, and has the path %q", uri, parsed.Path)
		}
	})
}
