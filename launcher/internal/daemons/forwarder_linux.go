package daemons

import "boxwood/services/sandbox"

func forwarderFolder(*Box) string { return sandbox.Inside + "/bin" }

func prepareForwarders(*Box) error { return nil }

// furnishForwarders mounts the forwarder over the system's shells too.
func furnishForwarders(b *Box, s *Sandbox) {
	folder := forwarderFolder(b)
	for _, at := range append([]string{folder + "/bash"}, systemShells...) {
		s.Profile.Grants = append(s.Profile.Grants, sandbox.Grant{Path: forwarderProgram(b), Access: sandbox.Exec, At: at})
	}
	for _, name := range forwarderNames(b.Config) {
		if name != "bash" {
			s.Profile.Links = append(s.Profile.Links, sandbox.Link{Path: folder + "/" + name, Target: "bash"})
		}
	}
}
