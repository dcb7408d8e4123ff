package daemons

import (
	"os"
	"path/filepath"

	"boxwood/services/sandbox"
)

func forwarderFolder(b *Box) string { return filepath.Join(b.Config.BoxDir, "bin") }

// prepareForwarders replaces the last run's links, whose aliases may have gone.
func prepareForwarders(b *Box) error {
	folder := forwarderFolder(b)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for _, name := range forwarderNames(b.Config) {
		if err := os.Symlink(forwarderProgram(b), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// furnishForwarders denies the system's shells, since nothing can be mounted over them.
func furnishForwarders(b *Box, s *Sandbox) {
	s.Profile.Grants = append(s.Profile.Grants,
		sandbox.Grant{Path: forwarderFolder(b), Access: sandbox.Read}, sandbox.Grant{Path: forwarderProgram(b), Access: sandbox.Exec})
	for _, shell := range append([]string{"/bin/zsh", "/bin/dash", "/bin/ksh", "/bin/csh", "/bin/tcsh"}, systemShells...) {
		s.Profile.Masks = append(s.Profile.Masks, sandbox.Mask{Path: shell})
	}
}
