package cpython

import "boxwood/services/sandbox"

// PrivateFolder is where the interpreter keeps shared memory and sockets.
func PrivateFolder(string) string { return "/dev/shm" }

// GrantPrivateFolder has nothing to do: a sandbox that may fork has that folder to itself.
func GrantPrivateFolder(*sandbox.Profile, string) error { return nil }
