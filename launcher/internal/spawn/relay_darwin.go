package spawn

import "boxwood/launcher/internal/daemons"

// narrow has nothing to do: on macOS, /dev/fd only duplicates a descriptor.
func (s *Service) narrow(*daemons.Job) (settle func(), err error) { return func() {}, nil }
