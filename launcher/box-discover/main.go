// Box-discover is the agent of a run that only learns the MCP servers' tools. It lists each server's
// through mcpd, which keeps what it sees. Its one argument is a JSON array of discovery.Target.
package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/launcher/internal/discovery"
	"boxwood/services/config"
	"boxwood/services/version"
)

func main() {
	var targets []discovery.Target
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &targets) != nil {
		fmt.Fprintln(os.Stderr, "`box policy generate-schema` starts this program.")
		os.Exit(2)
	}
	status := 0
	for _, target := range targets {
		if err := visit(target); err != nil {
			fmt.Fprintf(os.Stderr, "MCP server %q: %q\n", target.Server, err)
			status = 1
		}
	}
	os.Exit(status)
}

func visit(target discovery.Target) error {
	if target.Command != nil {
		return list(transport.NewStdio(target.Command[0], nil, target.Command[1:]...))
	}
	failures := errors.New("no address answered; give its whole path in destinations")
	for _, address := range target.URLs {
		carrier, err := remote(address, target.Secret)
		if err == nil {
			if err = list(carrier); err == nil {
				return nil
			}
		}
		failures = fmt.Errorf("%w; %s: %w", failures, address, err)
	}
	return failures
}

// remote sends the secret's placeholder where the gateway looks for it.
func remote(address string, secret config.Secret) (transport.Interface, error) {
	headers := map[string]string{}
	if placeholder := os.Getenv(secret.Variable); placeholder != "" {
		switch secret.Placement {
		case "query_param":
			address += "?" + url.Values{secret.Param: {placeholder}}.Encode()
		case "basic_auth":
			headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte("box:"+placeholder))
		default:
			headers[secret.Header] = secret.Prefix + placeholder
		}
	}
	return transport.NewStreamableHTTP(address, transport.WithHTTPHeaders(headers))
}

func list(carrier transport.Interface) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	c := client.NewClient(carrier)
	if err := c.Start(ctx); err != nil {
		return err
	}
	defer c.Close()
	greeting, err := c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ClientInfo: mcp.Implementation{Name: "boxwood", Version: version.Version},
	}})
	if err != nil || greeting.Capabilities.Tools == nil {
		return err
	}
	_, err = c.ListTools(ctx, mcp.ListToolsRequest{})
	return err
}
