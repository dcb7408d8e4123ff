package records_test

import (
	"strings"
	"testing"

	"boxwood/integration/mockmodel"
)

func TestClaudeCodesOwnTelemetryJoinsTheDecisions(t *testing.T) {
	b := newBox(t)
	mockmodel.Claude(b, &mockmodel.Model{Steps: []mockmodel.Step{mockmodel.Bash("cat .env")}}, `list = ["<WORKSPACE>"]`)
	b.Write(b.Config, strings.Replace(b.Read(b.Config), "[agent.env]", `[agent.env]
CLAUDE_CODE_ENABLE_TELEMETRY = "1"
CLAUDE_CODE_ENHANCED_TELEMETRY_BETA = "1"
CLAUDE_CODE_PROPAGATE_TRACEPARENT = "1"
CLAUDE_CODE_OTEL_SHUTDOWN_TIMEOUT_MS = "60000"
OTEL_TRACES_EXPORTER = "otlp"
OTEL_LOGS_EXPORTER = "otlp"
OTEL_METRICS_EXPORTER = "otlp"`, 1))
	b.Run().Want(0, mockmodel.Done)

	refusal := one(t, logs(t, b.Records()), "strands.box.policy.rule", "no_env")
	var relayed strings.Builder
	for line := range strings.Lines(b.Records()) {
		if strings.Contains(line, `{"key":"strands.box.source","value":{"stringValue":"agent"}}`) {
			relayed.WriteString(line)
		}
	}
	parent, _ := refusal["strands.box.trace.parent_span_id"].(string)
	for _, want := range []string{`{"resourceLogs"`, `{"resourceMetrics"`, `"spanId":"` + parent + `"`} {
		if !strings.Contains(relayed.String(), want) {
			t.Errorf("the agent's telemetry, of %d bytes, lacks %s", relayed.Len(), want)
		}
	}
	b.CLI("verify").Want(0)
}
