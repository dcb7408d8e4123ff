package fleetadmin

import (
	"errors"

	"github.com/nats-io/nkeys"
)

// A key is a NATS key pair, which is stored as its seed.
type key struct {
	pair   nkeys.KeyPair
	public string
	seed   []byte
}

// newKey cannot fail for a kind that exists, since crypto/rand does not.
func newKey(kind nkeys.PrefixByte) key {
	pair, err := nkeys.CreatePair(kind)
	if err != nil {
		panic(err)
	}
	k, _ := describe(pair)
	return k
}

func describe(pair nkeys.KeyPair) (key, error) {
	public, publicErr := pair.PublicKey()
	seed, seedErr := pair.Seed()
	return key{pair, public, seed}, errors.Join(publicErr, seedErr)
}

func (k key) MarshalText() ([]byte, error) { return k.seed, nil }

func (k *key) UnmarshalText(seed []byte) error {
	pair, err := nkeys.FromSeed(seed)
	if err == nil {
		*k, err = describe(pair)
	}
	return err
}
