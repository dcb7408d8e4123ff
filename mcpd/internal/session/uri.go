package session

import (
	"slices"
	"strings"
)

// asServersRead undoes the spellings of a dot and a slash that URL parsers accept, and drops what they drop.
var asServersRead = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "?", "/", "#", "/", "\t", "", "\n", "", "\r", "")

// climbs reports whether a URI could name something outside its own prefix, which is what a rule tests.
func climbs(uri string) bool {
	return slices.Contains(strings.Split(strings.TrimSpace(asServersRead.Replace(strings.ToLower(uri))), "/"), "..")
}
