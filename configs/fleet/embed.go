// Package fleet holds the cluster configuration that `box fleet init` writes.
package fleet

import _ "embed"

// Server is the configuration of one node.
//
//go:embed nats.conf
var Server []byte

// Permissions maps each role to its subjects. The server puts the credential's
// name for {{name()}}.
//
//go:embed permissions.json
var Permissions []byte
