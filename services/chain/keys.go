package chain

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
)

// Keys are the public keys that a verifier trusts.
type Keys []ed25519.PublicKey

// Has reports whether key is one of them.
func (k Keys) Has(key ed25519.PublicKey) bool {
	return slices.ContainsFunc(k, func(trusted ed25519.PublicKey) bool { return trusted.Equal(key) })
}

// Fingerprint names a key in messages.
func Fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return fmt.Sprintf("ed25519:%x", sum[:16])
}

// ReadKeys reads every public key in the PEM files.
func ReadKeys(paths ...string) (Keys, error) {
	var keys Keys
	for _, path := range paths {
		found, err := readPEM[ed25519.PublicKey](path, x509.ParsePKIXPublicKey)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no Ed25519 public key in PEM form; `box verify --print-key` prints a box's", path)
		}
		keys = append(keys, found...)
	}
	return keys, nil
}

// ReadPrivateKey reads a signing key from a PEM file.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	found, err := readPEM[ed25519.PrivateKey](path, parsePrivateKey)
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s must hold one unencrypted Ed25519 private key in PKCS #8 PEM form; "+
			"`openssl genpkey -algorithm ed25519 -out FILE` makes one", path)
	}
	return found[0], nil
}

func readPEM[Key any](path string, parse func([]byte) (any, error)) ([]Key, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var keys []Key
	for block, rest := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := parse(block.Bytes) // a block of another kind is not a key of this one
		if key, ok := parsed.(Key); ok {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// PEM returns the keys as ReadKeys reads them.
func (k Keys) PEM() []byte {
	var text []byte
	for _, key := range k {
		der, _ := x509.MarshalPKIXPublicKey(key) // an Ed25519 key always encodes
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})...)
	}
	return text
}

// PrivatePEM returns a signing key as ReadPrivateKey reads it.
func PrivatePEM(key ed25519.PrivateKey) []byte {
	der, _ := x509.MarshalPKCS8PrivateKey(key) // an Ed25519 key always encodes
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}
