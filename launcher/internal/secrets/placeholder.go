package secrets

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"boxwood/services/config"
)

// Variables reads the env:// secrets, and refuses to go on without one.
func Variables(c *config.Config) (map[string]string, error) {
	values := map[string]string{}
	for _, source := range c.SecretSources() {
		if source.Scheme != config.FromEnv {
			continue
		}
		text, set := os.LookupEnv(source.Name)
		value, err := Value(text)
		if !set {
			err = errors.New("the variable is not set; export it before you start the box")
		}
		if err != nil {
			return nil, c.Refuse(source.Key, fmt.Sprintf("%s: %v", source, err))
		}
		values[source.Name] = value
	}
	return values, nil
}

// Placeholders returns what stands in each secret's variable. They say nothing of the secrets, and stay
// the same from run to run, since agents remember which key the user has approved.
func Placeholders(routes []config.Egress, dir string) (map[string]string, error) {
	placeholders := map[string]string{}
	var seed []byte
	for _, route := range routes {
		secret := route.Secret
		if secret.Variable == "" || placeholders[secret.Variable] != "" {
			continue
		}
		if len(seed) == 0 {
			var err error
			if seed, err = readSeed(filepath.Join(dir, "placeholder-seed")); err != nil {
				return nil, err
			}
		}
		placeholders[secret.Variable] = fmt.Sprintf("%s%x", secret.PhantomPrefix, sha256.Sum256(fmt.Append(nil, seed, secret.Variable)))
	}
	return placeholders, nil
}

func readSeed(path string) ([]byte, error) {
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(seed) == 0 {
		seed = []byte(rand.Text())
		err = os.WriteFile(path, seed, 0o600)
	}
	return seed, err
}
