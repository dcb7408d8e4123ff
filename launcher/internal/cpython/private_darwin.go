package cpython

import (
	"os"
	"path/filepath"

	"boxwood/services/sandbox"
)

// PrivateFolder is where the interpreter keeps shared memory and sockets.
func PrivateFolder(boxDir string) string { return filepath.Join(boxDir, "run", "py") }

// GrantPrivateFolder makes that folder afresh.
func GrantPrivateFolder(profile *sandbox.Profile, boxDir string) error {
	folder := PrivateFolder(boxDir)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	profile.Grants = append(profile.Grants, sandbox.Grant{Path: folder, Access: sandbox.Read | sandbox.Write | sandbox.Connect})
	return os.Mkdir(folder, 0o700)
}
