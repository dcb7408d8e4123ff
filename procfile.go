// Package boxwood holds the Procfile, which is built into the launcher.
package boxwood

import _ "embed"

// Procfile names the command of each daemon.
//
//go:embed Procfile
var Procfile string
