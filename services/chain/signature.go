package chain

import (
	"crypto/ed25519"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"

	circl "github.com/cloudflare/circl/sign/ed25519"
)

// The arithmetic is CIRCL's because its tables are compiled in. The standard library builds its own on
// first use, which would add over two milliseconds to every start of a box.

// NewKey makes a signing key.
func NewKey() ed25519.PrivateKey {
	_, key, _ := circl.GenerateKey(nil) // the system's generator cannot fail
	return ed25519.PrivateKey(key)
}

func sign(key ed25519.PrivateKey, text []byte) []byte { return circl.Sign(circl.PrivateKey(key), text) }

func signedBy(key ed25519.PublicKey, text, signature []byte) bool {
	return len(key) == ed25519.PublicKeySize && circl.Verify(circl.PublicKey(key), text, signature)
}

// parsePrivateKey is x509.ParsePKCS8PrivateKey for Ed25519 (RFC 8410), without those tables.
func parsePrivateKey(der []byte) (any, error) {
	var info struct {
		Version   int
		Algorithm pkix.AlgorithmIdentifier
		Key       []byte
	}
	var seed []byte
	_, err := asn1.Unmarshal(der, &info)
	if err == nil {
		_, err = asn1.Unmarshal(info.Key, &seed)
	}
	if err != nil || !info.Algorithm.Algorithm.Equal(asn1.ObjectIdentifier{1, 3, 101, 112}) || len(seed) != ed25519.SeedSize {
		return nil, errors.New("not an Ed25519 private key")
	}
	return ed25519.PrivateKey(circl.NewKeyFromSeed(seed)), nil
}
