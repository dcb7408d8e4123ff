package soak_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// newMaker is an MCP server whose one tool makes a folder in dir, unless the name tells it to misbehave.
func newMaker(dir string) *server.MCPServer {
	s := server.NewMCPServer("maker", "1")
	s.AddTool(mcp.NewTool("make", mcp.WithString("name", mcp.Required())), func(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		name := call.GetString("name", "")
		switch name {
		case "fail":
			return mcp.NewToolResultError("no"), nil
		case "large":
			return mcp.NewToolResultText(strings.Repeat("x", largeReply)), os.Mkdir(filepath.Join(dir, ".large"+rand.Text()), 0o755)
		case "exit":
			os.Exit(1)
		case "hang":
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return mcp.NewToolResultText("made"), os.Mkdir(filepath.Join(dir, name), 0o755)
	})
	return s
}

// serveMaker is silent, since the client takes any other line for the alias's last words.
func serveMaker(dir string) {
	_ = server.ServeStdio(newMaker(dir), server.WithErrorLogger(log.New(io.Discard, "", 0)))
}

var lastID atomic.Int64

func makeCall(name string) string { return makeCallAs(lastID.Add(1), name) }

func makeCallAs(id int64, name string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"make","arguments":{"name":%q}}}`, id, name)
}

// An mcpClient starts the stdio server whenever it has none.
type mcpClient struct {
	process *exec.Cmd
	in      io.Writer
	out     *bufio.Scanner
}

func (c *mcpClient) start() error {
	process := exec.Command("maker")
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	process.Stderr = process.Stdout
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return err
	}
	*c = mcpClient{process, in, bufio.NewScanner(out)}
	const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"soak","version":"1"}}}`
	if err := c.call(initialize, "serverInfo"); err != nil {
		c.end()
		return err
	}
	return c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func (c *mcpClient) send(frame string) error {
	if c.process == nil {
		if err := c.start(); err != nil {
			return err
		}
	}
	fmt.Fprintln(c.in, frame) // if the alias has gone, its output says why
	return nil
}

// call wants a text in the next frame.
func (c *mcpClient) call(frame, want string) error {
	if err := c.send(frame); err != nil {
		return err
	}
	if !c.out.Scan() || !strings.HasPrefix(c.out.Text(), "{") {
		return fmt.Errorf("the alias ended with %q and %v", c.out.Text(), c.end())
	}
	return expect(c.out.Text(), want)
}

// cancel withdraws a call, and wants the session to go on.
func (c *mcpClient) cancel() error {
	id := lastID.Add(1)
	err := errors.Join(
		c.send(makeCallAs(id, "hang")),
		c.call(makeCall("fail"), "isError"), // by now the first is with the server
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)),
		c.call(makeCall("fail"), "isError"))
	if err != nil {
		c.end() // a reply may still be on its way
	}
	return err
}

func (c *mcpClient) end() *os.ProcessState {
	process := c.process
	if c.process = nil; process == nil {
		return nil
	}
	_ = process.Process.Kill()
	_ = process.Wait()
	return process.ProcessState
}
