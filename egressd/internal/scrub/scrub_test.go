package scrub

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

const secret = `sk/9f+3a"Zq-77&x`

func TestSpellings(t *testing.T) {
	set := Set{}.With(secret)
	for _, echo := range []string{secret, `sk%2F9f%2B3a%22Zq-77%26x`, `sk/9f+3a\"Zq-77&x`, `sk\/9f+3a\"Zq-77\u0026x`, base64.StdEncoding.EncodeToString([]byte(secret))} {
		if got := set.String("<" + echo + ">"); got != "<"+Mark+">" {
			t.Errorf("%s became %s", echo, got)
		}
	}
	for _, before := range []string{"a", "ab", "Bearer: "} {
		if echo := base64.StdEncoding.EncodeToString([]byte(before + secret + "!")); !strings.Contains(set.String(echo), Mark) {
			t.Errorf("after %q, %s was left", before, echo)
		}
	}
}

func TestHeader(t *testing.T) {
	header := http.Header{"Location": {"/?key=tok-12345678"}, "X-Tok-12345678": {"1"}, "Other": {"tok"}}
	Set{}.With("tok-12345678").Header(header)
	if len(header) != 2 || header.Get("Location") != "/?key="+Mark || header.Get("Other") != "tok" {
		t.Error(header)
	}
}

// pieces returns its text in random lengths.
type pieces struct {
	io.Reader
	random *rand.Rand
}

func (p pieces) Read(b []byte) (int, error) {
	return p.Reader.Read(b[:min(len(b), 1+p.random.IntN(9))])
}

func checkStream(t *testing.T, set Set, text []byte, random *rand.Rand) {
	t.Helper()
	got, err := io.ReadAll(&Reader{From: pieces{bytes.NewReader(text), random}, Set: set})
	if want := set.String(string(text)); string(got) != want || err != nil {
		t.Fatalf("%q with %q: in pieces %q (%v), whole %q", text, set, got, err, want)
	}
	same, _ := io.ReadAll(&Reader{From: pieces{bytes.NewReader(text), random}, Set: set, KeepLength: true})
	if len(same) != len(text) {
		t.Fatalf("%q changed its length: %q", text, same)
	}
}

func TestChunkBordersChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(n int) string {
		letters := make([]byte, n)
		for i := range letters {
			letters[i] = "aZ"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 3000 {
		first, text := word(2+random.IntN(5)), word(random.IntN(60))
		if got, want := (Set{}).With(first).String(text), strings.ReplaceAll(text, first, Mark); got != want {
			t.Fatalf("%q without %q is %q, want %q", text, first, got, want)
		}
		checkStream(t, Set{}.With(first).With(word(2+random.IntN(5))), []byte(text), random)
	}
}

func TestABrokenStreamDropsHalfASecret(t *testing.T) {
	broken := errors.New("broken")
	got, err := io.ReadAll(&Reader{From: io.MultiReader(strings.NewReader("key="+secret[:12]), iotest.ErrReader(broken)), Set: Set{}.With(secret)})
	if string(got) != "key=" || !errors.Is(err, broken) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("abab", []byte("abababab aba"), uint64(1))
	f.Fuzz(func(t *testing.T, secret string, text []byte, seed uint64) {
		checkStream(t, Set{}.With(secret), text, rand.New(rand.NewPCG(seed, 0)))
	})
}
