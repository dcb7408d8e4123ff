// Command fleetd links a box to its fleet's NATS cluster.
package main

import (
	"boxwood/bus"
	"boxwood/fleetd/internal/uplink"
)

func main() { bus.Main(uplink.Run) }
