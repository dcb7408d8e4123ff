// Package soak_test keeps every mediator busy while processes are killed, starved
// and frozen. `make soak` runs it at length.
package soak_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// The test program is also the agent and the MCP server.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "agent":
		agent(os.Args[2])
	case len(os.Args) > 1 && os.Args[1] == "server":
		mcpServer(os.Args[2])
	default:
		os.Exit(m.Run())
	}
}

// agent tries effects through every mediator until its stdin ends. Each has a
// name of its own, which begins with free, capped or banned.
func agent(url string) {
	ctx, stop := context.WithCancel(context.Background())
	var client mcpClient
	var workers sync.WaitGroup
	for _, try := range []func(name string){
		func(name string) { _ = exec.Command("bash", "-c", "mkdir shell/"+name).Run() },
		func(name string) { _ = exec.Command("python3", "-c", "open('python/"+name+"', 'w')").Run() },
		func(name string) { _ = os.Mkdir("native/"+name, 0o755) },
		func(name string) { get(url + "/" + name) },
		func(name string) { get(url + "/" + name) },
		client.call,
	} {
		workers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				try([]string{"free", "capped", "banned"}[i%3] + rand.Text())
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	fmt.Println("working")
	_, _ = io.Copy(io.Discard, os.Stdin)
	stop()
	workers.Wait()
}

func get(url string) {
	// Unlike a GET, a POST is never sent again by the client itself.
	if reply, err := http.Post(url, "text/plain", nil); err == nil {
		_, _ = io.Copy(io.Discard, reply.Body)
		reply.Body.Close()
	}
}

type mcpClient struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Scanner
	id      int
}

func (c *mcpClient) call(name string) {
	if c.process == nil {
		c.process = exec.Command("maker")
		c.in, _ = c.process.StdinPipe()
		out, _ := c.process.StdoutPipe()
		c.out = bufio.NewScanner(out)
		if c.process.Start() != nil {
			c.process = nil
			return
		}
		c.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"soak","version":"1"}}`)
		fmt.Fprintln(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	if !c.request("tools/call", fmt.Sprintf(`{"name":"make","arguments":{"name":%q}}`, name)) {
		c.in.Close()
		_ = c.process.Wait()
		c.process = nil
	}
}

func (c *mcpClient) request(method, params string) bool {
	c.id++
	fmt.Fprintf(c.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.id, method, params)
	return c.out.Scan()
}

func mcpServer(dir string) {
	s := server.NewMCPServer("maker", "1")
	s.AddTool(mcp.NewTool("make", mcp.WithString("name", mcp.Required())), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("made"), os.WriteFile(filepath.Join(dir, call.GetString("name", "")), nil, 0o644)
	})
	_ = server.ServeStdio(s)
}
