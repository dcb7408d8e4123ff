package fleetadmin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	cluster "boxwood/configs/fleet"
	"boxwood/services/fleet"
)

// What a fleet's folder holds, beside the servers' files.
const (
	keysFile = "keys.json"
	// Each of these folders has an empty file NAME/KEY for each credential.
	issuedDir, revokedDir = "issued", "revoked"
)

// keys are the seeds that a fleet's administrator keeps.
type keys struct {
	Operator key                `json:"operator"`
	System   key                `json:"system"`
	Account  key                `json:"account"`
	Roles    map[fleet.Role]key `json:"roles"` // a user signed by one gets that role's permissions, and no others
	// OperatorJWT is signed once, since a server will not reload a configuration with another.
	OperatorJWT string `json:"operator_jwt"`
}

// Init writes a new fleet's server configuration and keys to dir.
func Init(dir string) error {
	account := func() key { return newKey(nkeys.PrefixByteAccount) }
	k := keys{
		Operator: newKey(nkeys.PrefixByteOperator), System: account(), Account: account(),
		Roles: map[fleet.Role]key{fleet.Box: account(), fleet.Person: account()},
	}
	operator := jwt.NewOperatorClaims(k.Operator.public)
	operator.Name = "boxwood"
	var err error
	if k.OperatorJWT, err = operator.Encode(k.Operator.pair); err != nil {
		return err
	}
	secrets, err := json.MarshalIndent(k, "", "  ")
	if err := errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if err := create(filepath.Join(dir, keysFile), secrets, 0o600); err != nil {
		return err
	}
	return errors.Join(k.writeAccounts(dir), create(filepath.Join(dir, "nats.conf"), cluster.Server, 0o644))
}

func readKeys(dir string) (k keys, err error) {
	text, err := os.ReadFile(filepath.Join(dir, keysFile))
	if err != nil {
		return k, fmt.Errorf("%w; give --dir the folder that `box fleet init` wrote", err)
	}
	if err = json.Unmarshal(text, &k); err == nil && (k.Operator.pair == nil || k.System.pair == nil || k.Account.pair == nil) {
		err = errors.New("a key is missing")
	}
	if err != nil {
		return k, fmt.Errorf("%s: %w", filepath.Join(dir, keysFile), err)
	}
	return k, nil
}

// writeAccounts writes what the servers include: the fleet's account, its roles and its revocations.
func (k keys) writeAccounts(dir string) error {
	var permissions map[fleet.Role]jwt.Permissions
	if err := json.Unmarshal(cluster.Permissions, &permissions); err != nil {
		return err
	}
	system, account := jwt.NewAccountClaims(k.System.public), jwt.NewAccountClaims(k.Account.public)
	system.Name, account.Name = "SYS", "BOXWOOD"
	account.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, MemoryStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	for role, signer := range k.Roles {
		scope := jwt.NewUserScope()
		scope.Key, scope.Role, scope.Template.Permissions = signer.public, string(role), permissions[role]
		account.SigningKeys.AddScopedSigner(scope)
	}
	revoked, err := fs.Glob(os.DirFS(dir), revokedDir+"/*/*")
	for _, file := range revoked {
		account.Revoke(filepath.Base(file))
	}
	sign := func(claims jwt.Claims) string {
		token, failure := claims.Encode(k.Operator.pair)
		err = errors.Join(err, failure)
		return token
	}
	text := fmt.Appendf(nil, "operator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload: {\n  %s: %q\n  %s: %q\n}\n",
		k.OperatorJWT, k.System.public, k.System.public, sign(system), k.Account.public, sign(account))
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, "accounts.conf"), text, 0o644)
}

// Issue returns a NATS credentials file for a box or a person of the fleet whose keys are in dir.
func Issue(dir string, role fleet.Role, name string) ([]byte, error) {
	if err := fleet.CheckName(name); err != nil {
		return nil, err
	}
	k, err := readKeys(dir)
	if err != nil {
		return nil, err
	}
	if k.Roles[role].pair == nil {
		return nil, fmt.Errorf("%q is no role; write %s or %s", role, fleet.Box, fleet.Person)
	}
	user := newKey(nkeys.PrefixByteUser)
	token, err := jwt.IssueUserJWT(k.Roles[role].pair, k.Account.public, user.public, name, 0)
	if err == nil {
		err = mark(dir, issuedDir, name, user.public)
	}
	if err != nil {
		return nil, err
	}
	return jwt.FormatUserConfig(token, user.seed)
}

// Revoke rewrites accounts.conf to refuse each credential that has been issued in
// a name, and returns how many those are. One that is issued later is valid.
func Revoke(dir, name string) (int, error) {
	k, err := readKeys(dir)
	if err := errors.Join(fleet.CheckName(name), err); err != nil {
		return 0, err
	}
	issued, err := os.ReadDir(filepath.Join(dir, issuedDir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("no credential has been issued to %q; %s has the names", name, filepath.Join(dir, issuedDir))
	}
	for _, file := range issued {
		err = errors.Join(err, mark(dir, revokedDir, name, file.Name()))
	}
	return len(issued), errors.Join(err, k.writeAccounts(dir))
}

func mark(dir, list, name, public string) error {
	folder := filepath.Join(dir, list, name)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, public), nil, 0o600)
}

func create(path string, content []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("%w; give a new folder", err)
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
