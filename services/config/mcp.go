package config

// Server is an [mcp.NAME] table. A stdio server has Process and Alias; an HTTP server has Route.
type Server struct {
	Name    string
	Process *Process
	Alias   string  // the name on the agent's PATH that starts the server: its program's base name
	Route   *Egress // named "mcp.NAME"; Secret.Scheme is empty when it has no secret
}
