package frame

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// Denied is the error code of a refusal by the box.
const Denied = -32001

// Error builds an error response. A nil id is null.
func Error(id jsontext.Value, code int, message string) []byte {
	if id == nil {
		id = jsontext.Value("null")
	}
	return Marshal(map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "id": id, "error": map[string]any{"code": code, "message": message}})
}

// Request builds a request, or with a nil id a notification.
func Request(id jsontext.Value, method mcp.MCPMethod, params map[string]any) []byte {
	request := map[string]any{"jsonrpc": mcp.JSONRPC_VERSION, "method": method, "params": params}
	if id != nil {
		request["id"] = id
	}
	return Marshal(request)
}

// Marshal encodes strings, numbers, maps, slices and values that were parsed before, none of which can
// fail. Parsed values keep their spelling.
func Marshal(value any) []byte {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	return data
}
