// Command policyd holds a box's rules and their state, and decides each request.
package main

import (
	"boxwood/bus"
	"boxwood/policyd/internal/decider"
)

func main() { bus.Main(decider.Run) }
