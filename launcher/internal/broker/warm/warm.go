// Package warm takes 2 ms off the start of the bus. The NATS server makes itself a key, for which the
// standard library first builds a table. This package has that done on another processor while the
// program's other packages, the server's among them, are still being initialised.
package warm

import "crypto/ed25519"

func init() { go ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) }
