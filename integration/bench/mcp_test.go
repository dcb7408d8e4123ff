package bench_test

import (
	"fmt"
	"os/exec"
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

func printedNumber(b *testing.B, result boxtest.Result) float64 {
	number, err := strconv.ParseFloat(strings.TrimSpace(result.Want(0).Stdout), 64)
	boxtest.Must(b, err)
	return number
}
