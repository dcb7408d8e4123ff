// Package identity keeps the Ed25519 key with which a box signs its requests, and describes its public half.
package identity

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"boxwood/services/durable"
)

// Load reads the key in egressd's folder, and makes it on first use.
func Load(dir string) (ed25519.PrivateKey, error) {
	path := filepath.Join(dir, "identity.pem")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = generate(path); err == nil || errors.Is(err, fs.ErrExist) {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 key in PKCS #8 PEM; replace it, or remove it to get a new key", path)
}

func generate(path string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	return durable.Create(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// KeyID is the key's JWK thumbprint (RFC 7638).
func KeyID(key ed25519.PrivateKey) string {
	sum := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + public(key) + `"}`))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Directory is the JSON Web Key Set to publish.
func Directory(key ed25519.PrivateKey) any {
	return map[string]any{"keys": []map[string]string{
		{"kty": "OKP", "crv": "Ed25519", "use": "sig", "kid": KeyID(key), "x": public(key)},
	}}
}

func public(key ed25519.PrivateKey) string {
	return base64.RawURLEncoding.EncodeToString(key[ed25519.SeedSize:])
}
