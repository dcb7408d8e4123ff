// Command box is the operator's tool: it sets up, runs, inspects and steers boxes.
package main

import (
	"os"

	"boxwood/launcher/internal/cli"
)

func main() { os.Exit(cli.Main()) }
