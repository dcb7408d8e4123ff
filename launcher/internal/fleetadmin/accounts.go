package fleetadmin

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	cluster "boxwood/configs/fleet"
	"boxwood/services/fleet"
)

const keysFile = "keys.json"

// keys are the seeds that a fleet's administrator keeps.
type keys struct {
	Operator string                `json:"operator"`
	System   string                `json:"system"`
	Account  string                `json:"account"`
	Roles    map[fleet.Role]string `json:"roles"` // a user signed by one gets that role's permissions, and no others
}

// Init writes a new fleet's server configuration and keys to dir.
func Init(dir string) error {
	var permissions map[fleet.Role]jwt.Permissions
	if err := json.Unmarshal(cluster.Permissions, &permissions); err != nil {
		return err
	}
	var maker keyMaker
	operator, system, account := maker.make(nkeys.PrefixByteOperator), maker.make(nkeys.PrefixByteAccount), maker.make(nkeys.PrefixByteAccount)
	seeds := keys{Operator: operator.seed, System: system.seed, Account: account.seed, Roles: map[fleet.Role]string{}}
	roles := map[fleet.Role]key{fleet.Box: maker.make(nkeys.PrefixByteAccount), fleet.Person: maker.make(nkeys.PrefixByteAccount)}
	if maker.err != nil {
		return maker.err
	}
	operatorClaims, systemClaims, accountClaims := jwt.NewOperatorClaims(operator.public), jwt.NewAccountClaims(system.public), jwt.NewAccountClaims(account.public)
	operatorClaims.Name, systemClaims.Name, accountClaims.Name = "boxwood", "SYS", "BOXWOOD"
	accountClaims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, MemoryStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	for role, signer := range roles {
		scope := jwt.NewUserScope()
		scope.Key, scope.Role, scope.Template.Permissions = signer.public, string(role), permissions[role]
		accountClaims.SigningKeys.AddScopedSigner(scope)
		seeds.Roles[role] = signer.seed
	}
	accounts := fmt.Sprintf("operator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload: {\n  %s: %q\n  %s: %q\n}\n",
		maker.sign(operatorClaims, operator), system.public,
		system.public, maker.sign(systemClaims, operator), account.public, maker.sign(accountClaims, operator))
	secrets, err := json.MarshalIndent(seeds, "", "  ")
	if err := errors.Join(maker.err, err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if err := create(filepath.Join(dir, keysFile), secrets, 0o600); err != nil {
		return err
	}
	return errors.Join(create(filepath.Join(dir, "accounts.conf"), []byte(accounts), 0o644), create(filepath.Join(dir, "nats.conf"), cluster.Server, 0o644))
}

// Issue returns a NATS credentials file for a box or a person of the fleet whose keys are in dir.
func Issue(dir string, role fleet.Role, name string) ([]byte, error) {
	if err := fleet.CheckName(name); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(dir, keysFile))
	if err != nil {
		return nil, fmt.Errorf("%w; give --dir the folder that `box fleet init` wrote", err)
	}
	var seeds keys
	if err := json.Unmarshal(text, &seeds); err != nil {
		return nil, fmt.Errorf("%s: %w", keysFile, err)
	}
	if seeds.Roles[role] == "" {
		return nil, fmt.Errorf("%q is no role; write %s or %s", role, fleet.Box, fleet.Person)
	}
	var maker keyMaker
	user, account, signer := maker.make(nkeys.PrefixByteUser), maker.load(seeds.Account), maker.load(seeds.Roles[role])
	if maker.err != nil {
		return nil, maker.err
	}
	token, err := jwt.IssueUserJWT(signer.pair, account.public, user.public, name, 0)
	if err != nil {
		return nil, err
	}
	return jwt.FormatUserConfig(token, []byte(user.seed))
}

func create(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("%w; give a new folder", err)
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

type key struct {
	pair         nkeys.KeyPair
	public, seed string
}

// A keyMaker gathers the errors of its steps.
type keyMaker struct{ err error }

func (m *keyMaker) make(kind nkeys.PrefixByte) key { return m.describe(nkeys.CreatePair(kind)) }

func (m *keyMaker) load(seed string) key { return m.describe(nkeys.FromSeed([]byte(seed))) }

func (m *keyMaker) describe(pair nkeys.KeyPair, err error) key {
	if err != nil {
		m.err = errors.Join(m.err, err)
		return key{}
	}
	public, publicErr := pair.PublicKey()
	seed, seedErr := pair.Seed()
	m.err = errors.Join(m.err, publicErr, seedErr)
	return key{pair, public, string(seed)}
}

func (m *keyMaker) sign(claims jwt.Claims, signer key) string {
	token, err := claims.Encode(signer.pair)
	m.err = errors.Join(m.err, err)
	return token
}
