package spawn

import (
	"boxwood/launcher/internal/daemons"
	"boxwood/services/call"
)

// narrow has nothing to do: on macOS, /dev/fd only duplicates a descriptor.
func (s *Service) narrow(*daemons.Job, *call.Call) (settle func(), err error) { return func() {}, nil }
