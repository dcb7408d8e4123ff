package sandbox

import "os"

// Inside is the folder in which a Linux sandbox finds the box's own files.
const Inside = "/run/box"

// SocketsVariable names the folder of the agent's service sockets, where that is not Inside.
const SocketsVariable = "BOX_SOCKETS"

// SocketPath is where the agent reaches a mediator's service.
func SocketPath(service string) string {
	dir := os.Getenv(SocketsVariable)
	if dir == "" {
		dir = Inside
	}
	return dir + "/" + service + ".sock"
}
