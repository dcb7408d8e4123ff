package vocabulary

import "strings"

// Namespace is the Cedar name under which an MCP server's tools are actions.
func Namespace(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	switch name {
	case "true", "false", "if", "then", "else", "in", "is", "like", "has", "__cedar":
		return name + "_"
	}
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}
