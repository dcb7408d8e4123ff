package catalog

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"boxwood/mcpd/internal/frame"
)

// Tool is one entry of tools/list.
type Tool struct {
	Name  string
	Entry jsontext.Value // as the server wrote it
	// Definition is what a model reads of the tool, in canonical JSON.
	Definition jsontext.Value

	InputSchema, OutputSchema jsontext.Value

	Withheld bool // it has changed, and the operator has not accepted the change
	Hidden   bool // the policy can never permit it

	schema map[string]any
}

// Page reads the tools of one tools/list result.
func Page(result frame.Object) ([]Tool, error) {
	var entries []jsontext.Value
	if err := json.Unmarshal(result["tools"], &entries, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, errors.New("its tools/list result has no array of tools")
	}
	if err := result.Spelled("tools"); err != nil {
		return nil, err
	}
	tools := make([]Tool, len(entries))
	seen := map[string]bool{}
	for i, entry := range entries {
		members := frame.ObjectOf(entry)
		tool := Tool{Name: members.String("name"), Entry: entry}
		if tool.Name == "" || seen[tool.Name] {
			return nil, fmt.Errorf("its tools/list result has a tool with no name, or two named %.64q", tool.Name)
		}
		seen[tool.Name] = true
		// Icons and _meta are for the client's display, and some servers vary them.
		delete(members, "icons")
		delete(members, "_meta")
		tool.Definition = frame.Marshal(members)
		if err := tool.Definition.Canonicalize(jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, fmt.Errorf("its tool %.64q: %w", tool.Name, err)
		}
		canonical := frame.ObjectOf(tool.Definition)
		tool.InputSchema, tool.OutputSchema = canonical["inputSchema"], canonical["outputSchema"]
		_ = json.Unmarshal(tool.InputSchema, &tool.schema) // a schema that is no object declares no names
		tools[i] = tool
	}
	return tools, nil
}
