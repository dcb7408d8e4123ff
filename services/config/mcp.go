package config

import (
	"path/filepath"
	"slices"
	"time"

	"boxwood/services/vocabulary"
)

// Server is an [mcp.NAME] table. A stdio server has Process and Alias; an HTTP server has Route.
type Server struct {
	Name    string
	Process *Process
	Alias   string // the name on the agent's PATH that starts the server: its program's base name
	// Timeout is how long the server may stay silent about a request.
	Timeout time.Duration
	Route   *Egress // named "mcp.NAME"; Secret.Scheme is empty when it has no secret
}

// interpreters are the names on the agent's PATH that the box's shell and Python already have.
var interpreters = []string{"sh", "bash", "zsh", "python", "python3"}

func readServers(root *table) []Server {
	var servers []Server
	owners := map[string]string{"Box": "the box itself", "__dogwood": "the box itself"}
	for _, t := range root.tables("mcp") {
		namespace := vocabulary.Namespace(t.label())
		if owner, taken := owners[namespace]; taken {
			t.fail("", "needs the namespace %s in rules, and so does %s; rename the server", namespace, owner)
		}
		owners[namespace] = "[" + t.key.String() + "]"
		t.require("type", `"stdio" or "http"`)
		kind := t.choice("type", "stdio", "http")
		server := Server{Name: t.label(), Timeout: t.duration("timeout", 5*time.Minute)}
		if kind == "http" || !t.has("command") && t.has("destinations") {
			t.forbid(`is for type = "stdio"`, "command", "workspace", "env", "inherit_env", "filesystem", "network", "alias")
			route := readRoute(t, "mcp."+server.Name)
			server.Route = &route
		} else {
			t.forbid(`is for type = "http"`, "destinations", "secret")
			process := readProcess(t, roleServer, nil)
			server.Process, server.Alias = &process, readAlias(t, process, servers)
		}
		servers = append(servers, server)
	}
	return servers
}

// readAlias names the program that starts a server. Servers may share one, such as npx, when their
// arguments tell them apart.
func readAlias(t *table, process Process, others []Server) string {
	alias := t.label()
	if process.Command == nil {
		return t.string("alias", alias)
	}
	if program := filepath.Base(process.Command[0]); !slices.Contains(interpreters, program) {
		alias = program
	}
	alias = t.string("alias", alias)
	if alias == "" || alias[0] == '.' || !madeOf(alias, "._-") || slices.Contains(interpreters, alias) {
		t.fail("alias", "%q cannot be the server's name on the agent's PATH; set alias to another, of letters, digits and . _ -", alias)
	}
	for _, other := range others {
		if other.Alias == alias && other.Process.Command != nil && slices.Equal(other.Process.Command[1:], process.Command[1:]) {
			t.fail("command", "is also the command of [mcp.%s]; give one of them an alias of its own", other.Name)
		}
	}
	return alias
}
