package session

// mountOf has one answer, since the sandboxes share their mounts.
func mountOf(int) (uint64, error) { return 0, nil }
