// Package catalog knows a server's tools: which exist, which the agent may see, and how their arguments
// are spelled.
package catalog

import (
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"boxwood/mcpd/internal/frame"
)

// MaxBytes bounds the definitions of one server's tools.
const MaxBytes = 8 << 20

// ErrTooLarge is a catalog past MaxBytes.
var ErrTooLarge = errors.New("its tools take more than 8 MiB to describe")

// Catalog is the tools that one server has listed since it last said that they changed.
type Catalog struct {
	mu    sync.Mutex
	tools map[string]Tool
	bytes int
}

// Lookup finds a tool by its exact name.
func (c *Catalog) Lookup(name string) (Tool, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	tool, ok := c.tools[name]
	return tool, ok
}

// Add keeps tools, in place of any with the same names. A full catalog starts afresh, since a tool that
// is missing is only listed again.
func (c *Catalog) Add(tools []Tool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tools == nil || c.bytes > MaxBytes {
		c.tools, c.bytes = map[string]Tool{}, 0
	}
	for _, tool := range tools {
		c.bytes += len(tool.Entry) - len(c.tools[tool.Name].Entry)
		c.tools[tool.Name] = tool
	}
}

// Reset forgets every tool.
func (c *Catalog) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tools = nil
}

// Visible returns a tools/list response without its withheld and hidden tools. With none of those, it
// is the server's own bytes.
func Visible(response frame.Frame, tools []Tool) []byte {
	entries := []jsontext.Value{}
	for _, tool := range tools {
		if !tool.Withheld && !tool.Hidden {
			entries = append(entries, tool.Entry)
		}
	}
	if len(entries) == len(tools) {
		return response.Bytes
	}
	envelope := frame.ObjectOf(response.Bytes)
	result := frame.ObjectOf(envelope["result"])
	result["tools"] = frame.Marshal(entries)
	envelope["result"] = frame.Marshal(result)
	return frame.Marshal(envelope)
}
