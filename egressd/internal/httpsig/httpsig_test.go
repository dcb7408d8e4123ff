package httpsig

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"testing"

	"boxwood/services/identity"
)

// The key, the request and the signature are those of RFC 9421, B.1.4 and B.2.6.
func TestPublishedSignature(t *testing.T) {
	seed, _ := base64.RawURLEncoding.DecodeString("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU")
	key := ed25519.NewKeyFromSeed(seed)
	r, _ := http.NewRequest(http.MethodPost, "https://example.com/foo?param=Value&Pet=dog", nil)
	r.Header = http.Header{"Date": {"Tue, 20 Apr 2021 02:07:55 GMT"}, "Content-Type": {"application/json"}, "Content-Length": {"18"}}

	sign(r, key, "sig-b26", []string{"date", "@method", "@path", "@authority", "content-type", "content-length"}, `;created=1618884473;keyid="test-key-ed25519"`)

	if got := r.Header.Get("Signature"); got != "sig-b26=:wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==:" {
		t.Error(got)
	}
	// Web Bot Auth's examples name the same key by its thumbprint.
	if got := identity.KeyID(key); got != "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U" {
		t.Error(got)
	}
}
