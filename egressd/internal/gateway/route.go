package gateway

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"boxwood/bus"
	"boxwood/egressd/internal/scrub"
	"boxwood/egressd/internal/secret"
	"boxwood/services/canonical"
	"boxwood/services/config"
)

// route is an [egress] table, or an HTTP MCP server's.
type route struct {
	config.Egress
	secret *secret.Binding // nil without one
	server string          // the MCP server's name, if it is one
}

// noRoute is the route of a request that no table names.
var noRoute = &route{}

func newRoutes(setup *bus.EgressdSetup, issuers *secret.Issuers) (routes []*route) {
	add := func(table config.Egress, server string) {
		r := &route{Egress: table, server: server}
		routes = append(routes, r)
		if table.Secret.Scheme == "" {
			return
		}
		store := issuers.Inputs
		if table.Secret.OAuth != nil {
			store = issuers.Store(table.Secret.OAuth)
		}
		if r.secret = secret.Bind(table.Secret, setup.Placeholders[table.Secret.Variable], store); !r.secret.Rotates() {
			// It is scrubbed from the start. A fault in it is told to the request that needs it.
			_, _ = r.secret.Current(context.Background(), "")
		}
	}
	for _, table := range setup.Routes {
		add(table, "")
	}
	for name, table := range setup.Servers {
		add(table, name)
	}
	return routes
}

// routeOf finds a request's table. It refuses a path that misses a table only by its spelling, since
// the server may not tell the two apart and the table's fields would go unread. An MCP server may answer
// at any path of its host, so mcpd decides those too, though they get no secret.
func (g *Gateway) routeOf(target canonical.Target, exact string) (*route, error) {
	var nearly error
	otherwise := noRoute
	for _, r := range g.routes {
		for _, d := range r.Destinations {
			if !d.Serves(target.Host, target.Port) {
				continue
			}
			if d.Covers(exact) {
				return r, nil
			}
			if r.server != "" {
				otherwise = &route{server: r.server}
			}
			d.Prefix, d.Suffix = loosely(d.Prefix), loosely(d.Suffix)
			if len(r.Fields) > 0 && d.Covers(loosely(exact)) {
				nearly = fmt.Errorf("the path could be taken for %s; spell it that way", d.Text)
			}
		}
	}
	return otherwise, nearly
}

var pathParameters = regexp.MustCompile(`;[^/]*`)

// loosely reads a path as the most lenient server would.
func loosely(exact string) string {
	decoded, _ := url.PathUnescape(exact)
	decoded = pathParameters.ReplaceAllString(strings.ReplaceAll(decoded, `\`, "/"), "")
	return strings.TrimSuffix(path.Clean("/"+strings.ToLower(decoded)), "/")
}

// secretsOf returns the secrets that a server is given. It may echo one at any of its paths.
func (g *Gateway) secretsOf(target canonical.Target) (all secrets) {
	for _, r := range g.routes {
		if r.secret != nil && slices.ContainsFunc(r.Destinations, func(d config.Destination) bool { return d.Serves(target.Host, target.Port) }) {
			all = append(all, r.secret)
		}
	}
	return all
}

type secrets []*secret.Binding

func (all secrets) spellings() (set scrub.Set) {
	if len(all) == 1 {
		return all[0].Spellings()
	}
	for _, binding := range all {
		set = set.Union(binding.Spellings())
	}
	return set
}
