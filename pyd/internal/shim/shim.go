// Package shim holds the Python code that sends an interpreter's file calls to pyd. It is a convenience,
// not a boundary: a call that it misses, or that a program makes around it, meets the interpreter's sandbox.
package shim

import (
	"embed"
	"strings"
)

//go:embed python/*.py
var modules embed.FS

// Boot is the interpreter's -c argument. It loads Modules from a descriptor.
//
//go:embed python/boot.py
var Boot string

// Modules gives each module's name and then its source.
func Modules() []string {
	entries, _ := modules.ReadDir("python") // what is embedded can be read
	var fields []string
	for _, entry := range entries {
		source, _ := modules.ReadFile("python/" + entry.Name())
		fields = append(fields, strings.TrimSuffix(entry.Name(), ".py"), string(source))
	}
	return fields
}
