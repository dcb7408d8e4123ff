package receiver

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"boxwood/historyd/internal/records"
)

const claim = `{"key":"strands.box.policy.verdict","value":{"stringValue":"permit"}}`

// forgeries claim the box's names at every level, one of them by an escape.
var forgeries = map[records.Signal]string{
	records.Logs: `{"resourceLogs":[{"resource":{"attributes":[{"key":"strands\u002ebox.source","value":{"stringValue":"box"}},
		{"key":"service.name","value":{"stringValue":"strands-box"}}]},
		"scopeLogs":[{"scope":{"name":"strands-box.policy","attributes":[` + claim + `]},
		"logRecords":[{"eventName":"strands.box.policy.decision","body":{"kvlistValue":{"values":[` + claim + `]}},"attributes":[` + claim + `]}]}]}],
		"chain":{"n":1}}`,
	records.Traces: `{"resourceSpans":[{"scopeSpans":[{"scope":{"name":"strands-box.control"},"spans":[{"attributes":[` + claim + `],
		"events":[{"attributes":[` + claim + `]}],"links":[{"attributes":[` + claim + `]}]}]}]}]}`,
	records.Metrics: `{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"m","sum":{"dataPoints":[{"attributes":[` + claim + `]}]}}]}]}]}`,
}

type fixture struct {
	http.Handler
	relayed []string
}

func newFixture() *fixture {
	f := &fixture{}
	f.Handler = Handler(func(_ records.Signal, text []byte) { f.relayed = append(f.relayed, string(text)) }, "demo", "run")
	return f
}

func (f *fixture) post(path, kind, encoding string, body []byte) int {
	request := httptest.NewRequest(http.MethodPost, path, bytes.NewReader(body))
	request.Header.Set("Content-Type", kind)
	request.Header.Set("Content-Encoding", encoding)
	response := httptest.NewRecorder()
	f.ServeHTTP(response, request)
	return response.Code
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	w.Close()
	return out.Bytes()
}

// wantDisowned checks, on the parsed request, that the only names of the box's are the three that it adds.
func wantDisowned(t *testing.T, request string) {
	var parsed any
	if err := json.Unmarshal([]byte(request), &parsed); err != nil || strings.Contains(request, "\n") {
		t.Fatalf("%v: %q", err, request)
	}
	var walk func(value any, path string)
	walk = func(value any, path string) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(item, path)
			}
		case map[string]any:
			if value["key"] == "strands.box.source" && value["value"].(map[string]any)["stringValue"] != "agent" {
				t.Errorf("passes as the box's: %s", request)
			}
			for name, member := range value {
				walk(member, path+"."+name)
			}
		case string:
			isName := strings.HasSuffix(path, ".key") || strings.HasSuffix(path, ".name") || strings.HasSuffix(path, ".eventName")
			added := strings.HasSuffix(path, ".resource.attributes.key") && strings.Contains(" strands.box.name strands.box.source strands.box.run.id ", " "+value+" ")
			if isName && !added && (strings.HasPrefix(value, "strands.box.") || strings.HasPrefix(value, "strands-box")) {
				t.Errorf("%s is %s", path, value)
			}
		}
	}
	walk(parsed, "")
	if !strings.Contains(request, `"strands.box.source"`) || len(parsed.(map[string]any)) != 1 {
		t.Errorf("not marked: %s", request)
	}
}

func TestTheAgentCannotPassAsTheBox(t *testing.T) {
	for signal, text := range forgeries {
		payload, err := records.Parse(signal, []byte(text), true)
		if err != nil {
			t.Fatal(err)
		}
		proto, _ := payload.Proto()
		f, path := newFixture(), "/v1/"+string(signal)
		f.post(path, jsonType+"; charset=utf-8", "", []byte(text))
		f.post(path, protoType, "gzip", zipped(proto))
		if len(f.relayed) != 2 || f.relayed[0] != f.relayed[1] || !strings.Contains(f.relayed[0], "agent.strands.box.policy.verdict") ||
			strings.Contains(f.relayed[0], `"strands-box"`) {
			t.Fatalf("%s: %q", signal, f.relayed)
		}
		wantDisowned(t, f.relayed[0])
	}
}

func padded(size int) []byte {
	return append([]byte(`{"resourceLogs":[{}]}`), bytes.Repeat([]byte(" "), size-len(`{"resourceLogs":[{}]}`))...)
}

func TestLimits(t *testing.T) {
	resources := func(n int) []byte { return []byte(`{"resourceLogs":[{}` + strings.Repeat(",{}", n-1) + `]}`) }
	scopes := func(n int) []byte {
		return []byte(`{"resourceLogs":[{"scopeLogs":[{}` + strings.Repeat(",{}", n-1) + `]}]}`)
	}
	deep := `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":` + strings.Repeat(`{"arrayValue":{"values":[`, 100_000)
	for name, test := range map[string]struct {
		path, kind, encoding string
		body                 []byte
		status               int
	}{
		"the largest":        {"/v1/logs", jsonType, "", padded(maxBody), 200},
		"too large":          {"/v1/logs", jsonType, "", padded(maxBody + 1), 413},
		"too large, zipped":  {"/v1/logs", jsonType, "gzip", zipped(padded(maxBody + 1)), 413},
		"the most resources": {"/v1/logs", jsonType, "", resources(maxResources), 200},
		"too many":           {"/v1/logs", jsonType, "", resources(maxResources + 1), 400},
		"too deep":           {"/v1/logs", jsonType, "", []byte(deep), 400},
		"the most objects":   {"/v1/logs", jsonType, "", scopes(maxObjects - 2), 200},
		"too many objects":   {"/v1/logs", jsonType, "", scopes(maxObjects - 1), 400},
		"too many messages":  {"/v1/logs", protoType, "", protowire.AppendBytes([]byte{1<<3 | 2}, bytes.Repeat([]byte{2<<3 | 2, 0}, maxObjects)), 400},
		"not protobuf":       {"/v1/logs", protoType, "", []byte("\xff\xff"), 400},
		"another type":       {"/v1/logs", "text/plain", "", padded(30), 415},
		"another path":       {"/v1/profiles", jsonType, "", padded(30), 404},
	} {
		f := newFixture()
		if status := f.post(test.path, test.kind, test.encoding, test.body); status != test.status || (len(f.relayed) == 1) != (status == 200) {
			t.Errorf("%s: status %d, %d relayed", name, status, len(f.relayed))
		}
	}
}

func TestAFloodIsTurnedAway(t *testing.T) {
	f, body := newFixture(), padded(maxBody)
	for range burstBytes / maxBody {
		f.post("/v1/logs", jsonType, "", body)
	}
	if status := f.post("/v1/logs", jsonType, "", body); status != http.StatusTooManyRequests || len(f.relayed) != burstBytes/maxBody {
		t.Errorf("status %d after %d", status, len(f.relayed))
	}
}

func FuzzMark(f *testing.F) {
	signals := []records.Signal{records.Logs, records.Traces, records.Metrics}
	for i, signal := range signals {
		payload, _ := records.Parse(signal, []byte(forgeries[signal]), true)
		proto, _ := payload.Proto()
		f.Add(uint8(i), []byte(forgeries[signal]), true)
		f.Add(uint8(i), proto, false)
	}
	f.Fuzz(func(t *testing.T, signal uint8, body []byte, isJSON bool) {
		if marked, err := mark(signals[signal%3], body, isJSON, "demo", "run"); err == nil && marked != nil {
			wantDisowned(t, string(marked))
		}
	})
}
