package records_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"go.opentelemetry.io/collector/pdata/plog"

	"boxwood/integration/boxtest"
)

const (
	outerTrace = "0af7651916cd43dd8448eb211c80319c"
	innerTrace = "4bf92f3577b34da6a3ce929d0e0e4736"
	agentLog   = `{"resourceLogs":[{"resource":{"attributes":[{"key":"strands.box.source","value":{"stringValue":"box"}}]},` +
		`"scopeLogs":[{"scope":{"name":"strands-box.policy"},"logRecords":[{"attributes":[` +
		`{"key":"strands.box.policy.verdict","value":{"stringValue":"permit"}},{"key":"mine","value":{"stringValue":"yes"}}]}]}]}]}`
	agentSpan   = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"agent span"}]}]}]}`
	agentMetric = `{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"agent.tokens","sum":{"dataPoints":[{"asInt":"7"}]}}]}]}]}`
)

func TestARunIsOnRecordWhenTheLauncherExits(t *testing.T) {
	b := newBox(t)
	b.Env = append(b.Env, "TRACEPARENT=00-"+outerTrace+"-b7ad6b7169203331-01")
	b.Write("token", "s3cr3t")
	b.CLI("run", "--label", "ticket=OPS-7", "--", "-c", `cat notes .env; echo "$(cat token)" >/dev/null; exit 3`).
		Want(3, "1 request refused", "1 by no_env: fs:read ~/project/.env", "log --deny --run last")

	all := logs(t, b.Records())
	if first, last := all[0]["strands.box.control.operation"], all[len(all)-1]["strands.box.control.operation"]; first != "box_started" || last != "box_stopped" {
		t.Errorf("the records go from %v to %v", first, last)
	}
	one(t, all, "strands.box.control.operation", "policy_installed", "strands.box.label.ticket", "OPS-7",
		"strands.box.rules.text", guarded, "strands.box.config.text", b.Read(b.Config))
	one(t, all, "scope", "strands-box.policy", "service.name", "strands-box", "strands.box.name", "test", "strands.box.source", "box",
		"strands.box.policy.verdict", "deny", "strands.box.policy.rule", "no_env", "file.path", "~/project/.env", "trace", outerTrace)
	read := one(t, all, "file.path", "~/project/notes", "strands.box.policy.operation", "read_content", "strands.box.policy.caller", "agent")
	one(t, all, "scope", "strands-box.outcome", "strands.box.request.id", read["strands.box.request.id"].(string), "strands.box.outcome.ending", "response")
	one(t, all, "process.command_args", "[echo <redacted>]")
	if strings.Contains(b.Records(), "s3cr3t") {
		t.Error("a file's content is in the records")
	}
	if result := b.Sh("cat notes").Want(0); strings.Contains(result.Stderr, "refused") {
		t.Errorf("a run with no refusal: %s", result)
	}
}

func TestADecisionJoinsTheTraceOfItsCommand(t *testing.T) {
	b := newBox(t)
	b.Configure(`command = ["bash"]` + "\n" + `env.TRACEPARENT = "00-` + innerTrace + `-00f067aa0ba902b7-00"`)
	b.Sh("cat .env").Want(1)
	one(t, logs(t, b.Records()), "strands.box.policy.verdict", "deny", "trace", innerTrace, "strands.box.trace.parent_span_id", "00f067aa0ba902b7")
}

func exportingAgent(b *boxtest.Box, more string) []string {
	b.Configure("command = [" + strconv.Quote(boxtest.Self(b.T)) + ", \"" + asExporter + "\"]\n" + more)
	return []string{"/v1/logs", agentLog, "/v1/traces", agentSpan, "/v1/metrics", agentMetric, "/other", "{}"}
}

func TestTheAgentsTelemetryIsRelayedAsTheAgents(t *testing.T) {
	b := newBox(t)
	b.Run(exportingAgent(b, "")...).Want(0, "/v1/logs 200", "/v1/traces 200", "/v1/metrics 200", "/other 404")
	all := logs(t, b.Records())
	one(t, all, "mine", "yes", "strands.box.source", "agent", "strands.box.run.id", all[0]["strands.box.run.id"].(string))
	if last := all[len(all)-1]; last["strands.box.control.operation"] != "box_stopped" {
		t.Errorf("the last record is %v", last)
	}
	if forged := having(all, "scope", "strands-box.policy"); len(forged) > 0 || !strings.Contains(b.Records(), "agent span") || !strings.Contains(b.Records(), "agent.tokens") {
		t.Error(b.Records())
	}
	b.CLI("verify").Want(0)
}

func TestADeclaredFileReplacesTheDefaultAndIsTheBoxsAlone(t *testing.T) {
	b := newBox(t)
	b.Configure(`command = ["bash"]
[telemetry.refusals]
kind = "file"
destination = "~/mes journaux/refusés.jsonl"
include = ["deny"]`)
	b.Sh(`cat notes .env; echo >> "$HOME/mes journaux/refusés.jsonl"`).Want(1, "holds this box")
	file := b.Home + "/mes journaux/refusés.jsonl"
	if all := logs(t, b.Read(file)); len(all) != 2 || len(having(all, "strands.box.policy.verdict", "deny")) != 2 || b.Exists(recordsFile(b)) {
		t.Errorf("got %v", all)
	}
	b.CLI("verify").Want(0, "refusés.jsonl")
	b.Write(file, strings.Replace(b.Read(file), "deny", "permit", 1))
	b.CLI("verify").Want(1, "refusés.jsonl:1: record 1 was changed")
}

func TestTheCollectorsOwnReceiverTakesEverySignal(t *testing.T) {
	b := newBox(t)
	program := boxtest.Tool(t, "otlp-collector")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(t, err)
	listener.Close()
	collector := boxtest.Start(t, exec.Command(program, listener.Addr().String()))
	collector.Await("ready")
	table := "[telemetry.otel]\nkind = \"otlp\"\ndestination = \"http://" + listener.Addr().String() + `"`
	runUntilDelivered(b, exportingAgent(b, table)...)
	b.Configure("command = [\"bash\"]\n" + table)
	runUntilDelivered(b, "-c", "cat .env; true")
	got := collector.Wait().Want(0, "agent span", "agent.tokens", `"name":"policy fs:read"`).Stdout
	some(t, logs(t, got), "strands.box.policy.rule", "no_env")
	some(t, logs(t, got), "mine", "yes", "strands.box.source", "agent")
}

// runUntilDelivered allows for a busy machine, on which a run's last seconds may not be enough for a collector.
func runUntilDelivered(b *boxtest.Box, args ...string) {
	boxtest.Eventually(b.T, "the collector has everything", func() bool { return !strings.Contains(b.Run(args...).Want(0).Stderr, "telemetry target") })
}

// collector keeps the logs that it is sent, unless it has been told to answer otherwise.
type collector struct {
	mu     sync.Mutex
	answer http.HandlerFunc
	logs   strings.Builder
}

func (c *collector) answerWith(answer http.HandlerFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer = answer
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.mu.Lock()
	answer := c.answer
	if parsed, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body); answer == nil && err == nil &&
		r.URL.Path == "/base/v1/logs" && r.Header.Get("X-Api-Key") == "k3y-of-the-collector" {
		text, _ := (&plog.JSONMarshaler{}).MarshalLogs(parsed)
		c.logs.WriteString(string(text) + "\n")
	}
	c.mu.Unlock()
	if answer != nil {
		answer(w, r)
	}
}

func TestACollectorThatFailsDelaysNothingAndMissesNothing(t *testing.T) {
	b, c := newBox(t), &collector{}
	server := httptest.NewTLSServer(c)
	defer server.Close()
	b.Write(b.Home+"/roots.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	b.Env = append(b.Env, "SSL_CERT_FILE="+b.Home+"/roots.pem")
	table := `
[telemetry.otel]
kind = "otlp"
destination = "` + server.URL + `/base"
secret = { ref = "env://OTEL_KEY", header = "x-api-key" }`
	b.Configure(`command = ["bash"]` + table)
	b.Sh("true").Want(1, "OTEL_KEY", "not set")
	b.Env = append(b.Env, "OTEL_KEY=k3y-of-the-collector")

	stalled := make(chan bool, 100)
	c.answerWith(func(_ http.ResponseWriter, r *http.Request) { stalled <- true; <-r.Context().Done() })
	s := b.Session(table)
	<-stalled
	s.Do("touch while-stalled; env").Want(0)
	if output := s.Wait().Want(0, "telemetry target otel", "sent when the box next runs"); strings.Contains(output.String(), "k3y") {
		t.Error("the credential was shown")
	}
	b.Configure(`command = ["bash"]` + table)
	c.answerWith(http.NotFound)
	boxtest.Eventually(t, "the answer is reported", func() bool { return strings.Contains(b.Sh("touch while-refusing").Want(0).Stderr, "answered 404") })
	c.answerWith(nil)
	runUntilDelivered(b, "-c", "touch afterwards")

	c.mu.Lock()
	defer c.mu.Unlock()
	runs := map[any]bool{}
	for _, name := range []string{"while-stalled", "while-refusing", "afterwards"} {
		runs[some(t, logs(t, c.logs.String()), "process.command_args", "[touch "+name+"]")["strands.box.run.id"]] = true
	}
	if len(runs) != 3 {
		t.Errorf("the three runs are %v", runs)
	}
}

func TestABadTargetIsRefusedWithItsFix(t *testing.T) {
	b := newBox(t)
	files := func(n int) (tables string) {
		for i := range n {
			tables += fmt.Sprintf("[telemetry.f%d]\nkind = \"file\"\ndestination = \"~/logs/%[1]d\"\n", i)
		}
		return tables
	}
	boxtest.Must(t, syscall.Mkfifo(b.Home+"/pipe", 0o600))
	const file, otlp = "[telemetry.t]\nkind = \"file\"\n", "[telemetry.t]\nkind = \"otlp\"\n"
	for tables, want := range map[string]string{
		file + `destination = "~/pipe"`:                                                 "not a regular file",
		file + `destination = "~/state/private/history/history.seal"`:                   "in the box's history",
		files(1) + file + `destination = "~/logs/0"`:                                    "give each its own file",
		otlp + "destination = \"http://collector.invalid\"\nsecret.ref = \"env://KEY\"": "in the clear",
		files(32): "at most 31 file targets",
	} {
		b.Configure("command = [\"bash\"]\n" + tables)
		if b.Sh("touch ran").Want(1, "box.toml:", want); b.Exists("ran") {
			t.Fatalf("ran with %s", tables)
		}
	}
	b.Configure("command = [\"bash\"]\n" + files(31))
	b.Sh("touch ran").Want(0)
}
