package config

import (
	"slices"
)

// Egress is an [egress.NAME] table: a secret and the destinations that receive it.
type Egress struct {
	Name         string
	Destinations []Destination
	Secret       Secret
	Callers      []string // the processes that may use the secret; empty means all
}

// readEgress reads the [egress] tables. The tools and servers have been read already.
func readEgress(root *table) []Egress {
	var routes []Egress
	for _, t := range root.tables("egress") {
		if !t.has("secret") {
			t.fail("secret", `is missing; add secret.ref = "env://NAME", or remove the table: the policy alone opens a host`)
		}
		t.choice("protocol", "http")
		route := readRoute(t, t.label())
		route.Callers = readCallers(t)
		routes = append(routes, route)
	}
	return routes
}

// readRoute reads what an [egress] table and an HTTP MCP server have in common.
func readRoute(t *table, name string) Egress {
	route := Egress{Name: name, Destinations: readDestinations(t)}
	if secret := t.table("secret"); t.has("secret") {
		route.Secret = readSecret(secret)
	}
	return route
}

func readCallers(t *table) []string {
	callers := t.strings("callers")
	if t.has("callers") && len(callers) == 0 {
		t.fail("callers", "is empty; name a process, or remove the key to allow them all")
	}
	for _, caller := range callers {
		if !slices.Contains(t.callers, caller) {
			t.failEntry("callers", caller, "%q is not a process of this box; use one of %q", caller, t.callers)
		}
	}
	return callers
}
