package bench_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"boxwood/integration/boxtest"
	"boxwood/integration/mcp/fixture"
)

func init() { fixture.Main() }

// BenchmarkMCP times mcp-go's client calling mcp-go's server, directly and through a box. A small call
// is allowed its two decisions and two bare round trips; over HTTP, the request is a decision more.
func BenchmarkMCP(b *testing.B) {
	allowance := float64(2*oneDecision(b) + 2*bareRoundTrip(b))
	box, self := boxtest.New(b, boxtest.PermitAll), boxtest.Self(b)
	dir := box.Workspace
	origin := box.Serve(server.NewStreamableHTTPServer(fixture.NewServer(dir), server.WithDisableLocalhostProtection(true)))
	box.Configure(fmt.Sprintf(`command = [%q, "mcp-time"]
		[mcp.local]
		type = "stdio"
		alias = "local"
		command = [%[1]q, "mcp-server", %[2]q]
		filesystem.write = ["."]
		[mcp.remote]
		type = "http"
		destinations = [%[3]q]`, self, dir, origin.Host))

	for _, transport := range []struct {
		name          string
		direct, boxed []string
	}{
		{"stdio", []string{self, "mcp-server", dir}, []string{"local"}},
		{"http", []string{origin.Server.URL}, []string{origin.URL}},
	} {
		compare := func(b *testing.B, calls, bytes string) (direct, boxed float64) {
			command := exec.Command(self, append([]string{"mcp-time", calls, bytes}, transport.direct...)...)
			command.Env = box.Env
			return printedNumber(b, boxtest.Start(b, command).Wait()), printedNumber(b, box.Run(append([]string{calls, bytes}, transport.boxed...)...))
		}
		b.Run(transport.name+"/call", func(b *testing.B) {
			direct, boxed := compare(b, "1001", "10")
			b.ReportMetric(boxed, "ns/op")
			b.ReportMetric((boxed-direct)/1e3, "added-µs")
			b.ReportMetric((boxed-direct)/allowance, "x-2-decisions+2-round-trips")
		})
		b.Run(transport.name+"/10MB", func(b *testing.B) {
			direct, boxed := compare(b, "3", "10000000")
			b.ReportMetric(boxed, "ns/op")
			b.ReportMetric(boxed/direct, "x-direct")
		})
	}
}

// BenchmarkMCPBare is the 10 MB call between a client and a server in Node that check nothing, beside which
// the box's share is at its largest.
func BenchmarkMCPBare(b *testing.B) {
	node, script := boxtest.Program(b, "node"), filepath.Join(boxtest.Root, "integration", "bench", "testdata", "bare-mcp.cjs")
	keys, box := newGatewayBench(b).dir, boxtest.New(b, boxtest.PermitAll)
	box.Write("bare.cjs", box.Read(script))
	origin := boxtest.Start(b, exec.Command(node, script, "serve-https", keys+"/origin.pem", keys+"/origin.key"))
	origin.Await("listening")
	port := strings.Fields(origin.Output().Stdout)[0]
	box.Env = append(box.Env, "SSL_CERT_FILE="+keys+"/origin.pem")
	box.Configure(fmt.Sprintf(`command = [%q, "bare.cjs", "time", "21", "10000000"]
		filesystem.read = ["."]
		[mcp]
		local = { type = "stdio", alias = "local", command = [%[1]q, "<WORKSPACE>/bare.cjs", "serve"], filesystem.read = ["."] }
		remote = { type = "http", destinations = ["host.box.internal:%s"] }`, node, port))
	for _, transport := range []struct {
		name, boxed string
		direct      []string
	}{
		{"stdio", "local", []string{node, script, "serve"}},
		{"http", "https://host.box.internal:" + port, []string{"https://127.0.0.1:" + port}},
	} {
		for _, kind := range []string{"text", "base64"} {
			b.Run(transport.name+"/"+kind, func(b *testing.B) {
				client := exec.Command(node, append([]string{script, "time", "21", "10000000", kind}, transport.direct...)...)
				client.Env = []string{"NODE_EXTRA_CA_CERTS=" + keys + "/origin.pem"}
				direct, boxed := printedNumber(b, boxtest.Start(b, client).Wait()), printedNumber(b, box.Run(kind, transport.boxed))
				b.ReportMetric(boxed, "ns/op")
				b.ReportMetric(boxed/direct, "x-direct")
			})
		}
	}
}

func printedNumber(b *testing.B, result boxtest.Result) float64 {
	number, err := strconv.ParseFloat(strings.TrimSpace(result.Want(0).Stdout), 64)
	boxtest.Must(b, err)
	return number
}
