package bench_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

// gatewayBench has one HTTPS origin on loopback, and runs the same client through each proxy.
type gatewayBench struct {
	dir, client, port string
	paths             map[string]gatewayFigures
}

// BenchmarkGateway intercepts HTTP/1.1 with 1 KiB replies, and with large ones for MB/s. In the box every
// request is decided and recorded; the peers have no rules and no log. A ratio above 1 is in the box's favour.
func BenchmarkGateway(b *testing.B) {
	g := newGatewayBench(b)
	for _, path := range []struct {
		name    string
		prepare func(*testing.B) *exec.Cmd
	}{
		{"direct", func(*testing.B) *exec.Cmd { return g.through("") }},
		// Two settings bear on the cost of a new connection: the key of squid's CA, where RSA is the usual one, and
		// whether it first peeks at the client's hello, after which it also shakes hands with the server each time.
		{"squid", func(b *testing.B) *exec.Cmd { return g.squid(b, "rsa", "") }},
		{"squid-ecdsa", func(b *testing.B) *exec.Cmd { return g.squid(b, "ecdsa", "") }},
		{"squid-peek", func(b *testing.B) *exec.Cmd {
			return g.squid(b, "rsa", "acl hello at_step SslBump1\nssl_bump peek hello")
		}},
		{"mitmproxy", g.mitmproxy}, {"sandbox-runtime", g.sandboxRuntime}, {"box", g.box},
	} {
		b.Run(path.name, func(b *testing.B) {
			var got gatewayFigures
			boxtest.Must(b, json.Unmarshal([]byte(boxtest.Start(b, path.prepare(b)).Wait().Want(0).Stdout), &got))
			if g.paths[path.name] = got; path.name != "direct" && got.Issuer == "CN=origin" {
				b.Fatal("the proxy did not intercept")
			}
			if g.report(b, path.name); path.name == "box" {
				b.ReportMetric(oneDecision(b).Seconds()*1000, "decision-ms")
			}
		})
	}
}

func (g *gatewayBench) report(b *testing.B, name string) {
	got, direct := g.paths[name], g.paths["direct"].Request
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(got.Request-direct, "added-ms")
	b.ReportMetric(got.NewConnection, "connect-ms")
	b.ReportMetric(got.PerSecond, "req/s")
	b.ReportMetric(got.MBPerSecond, "MB/s")
	for peer, other := range g.paths {
		if name == "box" && peer != "box" && peer != "direct" {
			b.ReportMetric((other.Request-direct)/(got.Request-direct), "x-added/"+peer)
			b.ReportMetric(other.NewConnection/got.NewConnection, "x-connect/"+peer)
			b.ReportMetric(got.PerSecond/other.PerSecond, "x-req/"+peer)
			b.ReportMetric(got.MBPerSecond/other.MBPerSecond, "x-MB/"+peer)
		}
	}
}

func newGatewayBench(b *testing.B) *gatewayBench {
	g := &gatewayBench{dir: boxtest.TempDir(b), client: boxtest.Self(b), paths: map[string]gatewayFigures{}}
	// squid reads its CA as a user of its own.
	openssl := exec.Command("sh", "-ec", `chmod 755 .; curve="ec -pkeyopt ec_paramgen_curve:P-256"
		new() { openssl req -x509 -newkey $2 -nodes -keyout $1.key -out $1.pem -days 1 -subj /CN=$1 \
			-addext subjectAltName=DNS:host.box.internal,DNS:localhost,IP:127.0.0.1; }
		new origin "$curve"; new ecdsa "$curve"; new rsa rsa:2048; chmod 644 *`)
	boxtest.Program(b, "openssl")
	openssl.Dir = g.dir
	boxtest.Start(b, openssl).Wait().Want(0)
	certificate, err := tls.LoadX509KeyPair(g.dir+"/origin.pem", g.dir+"/origin.key")
	boxtest.Must(b, err)

	content := make([]byte, 32e6)
	origin := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.Path[1:])
		w.Header().Set("Content-Length", r.URL.Path[1:])
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(content[:size])
	}))
	origin.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	origin.Config.ErrorLog = log.New(io.Discard, "", 0) // a peer probes it with handshakes that it drops
	origin.StartTLS()
	b.Cleanup(origin.Close)
	_, g.port, _ = net.SplitHostPort(origin.Listener.Addr().String())
	return g
}

func (g *gatewayBench) through(proxy string) *exec.Cmd {
	client := exec.Command(g.client, "gateway-load", "https://127.0.0.1:"+g.port)
	client.Env = []string{"HTTPS_PROXY=" + proxy}
	return client
}

// startProxy runs a proxy on a free port until the benchmark ends, and returns a client of it.
func (g *gatewayBench) startProxy(b *testing.B, command func(port string) *exec.Cmd) *exec.Cmd {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(b, err)
	address := listener.Addr().String()
	listener.Close()
	proxy := command(strings.TrimPrefix(address, "127.0.0.1:"))
	running := boxtest.Start(b, proxy)
	b.Cleanup(func() {
		_ = proxy.Process.Signal(syscall.SIGTERM) // so that squid ends its helpers and frees its shared memory
		running.Wait()
	})
	boxtest.Eventually(b, "the proxy listens", func() bool {
		if running.Ended() {
			b.Fatal(running.Output())
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return g.through("http://" + address)
}

func (g *gatewayBench) squid(b *testing.B, authority, beforeBump string) *exec.Cmd {
	squid := boxtest.Program(b, "/usr/sbin/squid")
	return g.startProxy(b, func(port string) *exec.Cmd {
		settings := filepath.Join(g.dir, "squid.conf")
		boxtest.Must(b, os.WriteFile(settings, fmt.Appendf(nil, `
http_port 127.0.0.1:%s ssl-bump tls-cert=%[2]s/%[3]s.pem tls-key=%[2]s/%[3]s.key generate-host-certificates=on
sslcrtd_program /usr/lib/squid/security_file_certgen
tls_outgoing_options cafile=%[2]s/origin.pem
sslproxy_cert_error allow all
%[4]s
ssl_bump bump all
http_access allow all
cache deny all
access_log none
cache_log /dev/null
pid_filename none
pinger_enable off
sslproxy_session_cache_size 0
visible_hostname bench
dns_nameservers 127.0.0.1
shutdown_lifetime 0 seconds
`, port, g.dir, authority, beforeBump), 0o644))
		return exec.Command(squid, "-N", "-d", "1", "-n", "boxwoodbench", "-f", settings)
	})
}

func (g *gatewayBench) mitmproxy(b *testing.B) *exec.Cmd {
	mitmdump := boxtest.Program(b, "mitmdump")
	return g.startProxy(b, func(port string) *exec.Cmd {
		return exec.Command(mitmdump, "-q", "--listen-host", "127.0.0.1", "-p", port, "--ssl-insecure",
			"--set", "confdir="+boxtest.TempDir(b), "--set", "stream_large_bodies=1")
	})
}

func (g *gatewayBench) sandboxRuntime(b *testing.B) *exec.Cmd {
	settings := filepath.Join(g.dir, "srt.json")
	boxtest.Must(b, os.WriteFile(settings, []byte(`{"network":{"allowedDomains":["localhost"],"deniedDomains":[],"tlsTerminate":{}},
		"filesystem":{"denyRead":[],"allowWrite":["."],"denyWrite":[]}}`), 0o644))
	srt := exec.Command(boxtest.Tool(b, "srt"), "--settings", settings, "--", g.client, "gateway-load", "https://localhost:"+g.port)
	srt.Dir = boxtest.TempDir(b)
	srt.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + srt.Dir, "NODE_EXTRA_CA_CERTS=" + g.dir + "/origin.pem"}
	return srt
}

func (g *gatewayBench) box(b *testing.B) *exec.Cmd {
	box := boxtest.New(b, `@id("origin") permit (principal, action in [Box::Action::"net:connect", Box::Action::"http:request"], resource)
		when { context.input.host == "host.box.internal" && context.input.port == `+g.port+` };`)
	box.Env = append(box.Env, "SSL_CERT_FILE="+g.dir+"/origin.pem")
	box.Configure(fmt.Sprintf("command = [%q, 'gateway-load', 'https://host.box.internal:%s']", g.client, g.port))
	return box.Command("box-launch", box.Config)
}
