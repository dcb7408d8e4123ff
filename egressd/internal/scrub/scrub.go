// Package scrub takes secrets out of what a server sends back. A stream is held back only while its last
// bytes could be the start of a secret, so events arrive as they are sent.
package scrub

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// minPart is the shortest fragment of a secret that is sought; shorter ones occur by chance.
const minPart = 8

// Set is the spellings to take out, longest first. It is never changed in place.
type Set [][]byte

// With returns the set with a secret added, as it is and as servers commonly quote it: in a URL, in a
// JSON string, and inside base64.
func (s Set) With(secret string) Set {
	quoted, _ := json.Marshal(secret) // a string always encodes
	inJSON := string(quoted[1 : len(quoted)-1])
	spellings := []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), inJSON, strings.ReplaceAll(inJSON, "/", `\/`),
		strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(secret),
	}
	if len(secret) >= minPart {
		spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(secret)))
		spellings = append(spellings, insideBase64(secret)...)
	}
	var next Set
	for _, spelling := range spellings {
		if spelling != "" && !slices.ContainsFunc(next, func(have []byte) bool { return string(have) == spelling }) {
			next = append(next, []byte(spelling))
		}
	}
	return s.Union(next)
}

// Union returns the spellings of both sets.
func (s Set) Union(other Set) Set {
	both := slices.Concat(s, other)
	slices.SortStableFunc(both, func(a, b []byte) int { return len(b) - len(a) })
	return both
}

// insideBase64 returns the characters that the secret alone determines, at each of its three alignments.
func insideBase64(secret string) []string {
	var spellings []string
	for skip := range 3 {
		whole := []byte(secret[skip : skip+(len(secret)-skip)/3*3])
		spellings = append(spellings, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return spellings
}

// String returns text with each secret replaced by Mark.
func (s Set) String(text string) string {
	if len(s) == 0 || len(text) < len(s[len(s)-1]) {
		return text
	}
	var clean bytes.Buffer
	s.replace(&clean, []byte(text), len(text), false)
	return clean.String()
}

// Header scrubs the values of h, and drops a field whose name holds a secret.
func (s Set) Header(h http.Header) {
	for name, values := range h {
		for i := range values {
			values[i] = s.String(values[i])
		}
		for _, spelling := range s {
			if len(spelling) >= minPart && len(spelling) <= len(name) &&
				strings.Contains(strings.ToLower(name), strings.ToLower(string(spelling))) {
				delete(h, name)
			}
		}
	}
}

// replace appends data[:limit] to out, scrubbed. A secret that starts before limit is taken whole, so
// more than limit bytes may be used.
func (s Set) replace(out *bytes.Buffer, data []byte, limit int, keepLength bool) (used int) {
	next := make([]int, len(s)) // where each spelling next occurs, so that none is sought twice
	for i, spelling := range s {
		next[i] = indexFrom(data, spelling, 0)
	}
	for {
		start, length := limit, 0
		for i, spelling := range s {
			if next[i] < used {
				next[i] = indexFrom(data, spelling, used)
			}
			if next[i] < start {
				start, length = next[i], len(spelling)
			}
		}
		if length == 0 {
			limit = max(limit, used)
			out.Write(data[used:limit])
			return limit
		}
		out.Write(data[used:start])
		if keepLength {
			out.WriteString((Mark + strings.Repeat("*", length))[:length])
		} else {
			out.WriteString(Mark)
		}
		used = start + length
	}
}

// indexFrom returns where spelling next occurs, or len(data). bytes.Index stops at each occurrence of its
// needle's first byte, so the needle starts at a letter that is rare in text.
func indexFrom(data, spelling []byte, from int) int {
	rare := max(0, bytes.IndexAny(spelling, "QZXJKVY"))
	for ; from+len(spelling) <= len(data); from++ {
		i := bytes.Index(data[from+rare:], spelling[rare:])
		if i < 0 {
			break
		}
		if from += i; bytes.HasPrefix(data[from:], spelling) {
			return from
		}
	}
	return len(data)
}

// settled returns how much of data can be judged without the bytes that follow it.
func (s Set) settled(data []byte) int {
	limit := len(data)
	for _, spelling := range s {
		for i := max(0, len(data)-len(spelling)+1); i < limit; i++ {
			if data[i] == spelling[0] && bytes.HasPrefix(spelling, data[i:]) {
				limit = i
			}
		}
	}
	return limit
}

// Reader scrubs a stream. If the stream breaks off, what was held back is dropped: it may be half a secret.
type Reader struct {
	From io.Reader
	Set  Set
	// KeepLength pads or cuts Mark to the length of what it replaces, for a body of a promised length.
	KeepLength bool

	held  []byte
	clean bytes.Buffer
	err   error
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.Set) == 0 {
		return r.From.Read(p)
	}
	for r.clean.Len() == 0 && r.err == nil && len(p) > 0 {
		var n int
		n, r.err = r.From.Read(p)
		r.held = append(r.held, p[:n]...)
		limit := len(r.held)
		if !errors.Is(r.err, io.EOF) {
			limit = r.Set.settled(r.held)
		}
		used := r.Set.replace(&r.clean, r.held, limit, r.KeepLength)
		r.held = r.held[:copy(r.held, r.held[used:])]
	}
	if r.clean.Len() == 0 {
		return 0, r.err
	}
	return r.clean.Read(p)
}
