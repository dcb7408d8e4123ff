package config

import (
	"net/url"
	"slices"
	"strings"
)

// Egress is an [egress.NAME] table: what the gateway does to requests for some destinations.
type Egress struct {
	Name         string
	Destinations []Destination
	Secret       Secret   // Scheme is empty when there is none
	Callers      []string // the processes that may use the secret and the signature; empty means all
	Fields       []Field

	Sign           bool   // sign each request as this agent (RFC 9421)
	SignatureAgent string // where the agent's key is published; may be empty
}

// Allows reports whether a process may use the table's secret.
func (e *Egress) Allows(caller string) bool {
	return len(e.Callers) == 0 || slices.Contains(e.Callers, caller)
}

// Routes returns the [egress] tables and those of the HTTP MCP servers.
func (c *Config) Routes() []Egress {
	routes := slices.Clone(c.Egress)
	for _, server := range c.Servers {
		if server.Route != nil {
			routes = append(routes, *server.Route)
		}
	}
	return routes
}

// readEgress reads the [egress] tables. The tools and servers have been read already.
func readEgress(root *table) []Egress {
	var routes []Egress
	for _, t := range root.tables("egress") {
		t.choice("protocol", "http")
		route := readRoute(t, t.label())
		route.Callers = readCallers(t)
		route.Fields = readFields(t, routes)
		readSigning(t, &route)
		if !t.has("secret") && !route.Sign {
			if len(route.Fields) == 0 {
				t.fail("secret", `is missing; add secret.ref = "env://NAME", or remove the table: the policy alone opens a host`)
			}
			t.forbid("guards a secret or a signature, and this table has neither", "callers")
		}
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

func readSigning(t *table, route *Egress) {
	if route.Sign = t.bool("sign", false); !route.Sign {
		t.forbid("is for sign = true", "signature_agent")
		return
	}
	route.SignatureAgent = t.string("signature_agent", "")
	address, err := url.Parse(route.SignatureAgent)
	plain := !strings.ContainsFunc(route.SignatureAgent, func(r rune) bool { return r <= ' ' || r > '~' })
	if t.has("signature_agent") && (err != nil || address.Scheme != "https" || address.Host == "" || !plain) {
		t.fail("signature_agent", `is not an https URL in ASCII; write where the key is published, as in "https://agent.example.com"`)
	}
}
