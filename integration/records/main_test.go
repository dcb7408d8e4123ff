// Package records_test checks, through the real binaries, what a box stores, exports and shows.
package records_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/plog"

	"boxwood/integration/boxtest"
)

const guarded = boxtest.PermitAll + `
@id("no_env") @description("The .env file holds credentials.")
forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path like "*/.env" };
`

const asExporter = "export-telemetry"

// TestMain also serves as an agent that posts its arguments, a path and a body each, to the box's receiver.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != asExporter {
		os.Exit(m.Run())
	}
	for pair := range slices.Chunk(os.Args[2:], 2) {
		response, err := http.Post(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+pair[0], "application/json", strings.NewReader(pair[1]))
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println(pair[0], response.StatusCode)
	}
}

func newBox(t *testing.T) *boxtest.Box {
	t.Parallel()
	b := boxtest.New(t, guarded)
	b.Write(".env", "hunter2")
	b.Write("notes", "hello")
	return b
}

func recordsFile(b *boxtest.Box) string {
	return filepath.Join(b.Dir, "private", "telemetry", "records.jsonl")
}

func firstSegment(b *boxtest.Box) string {
	return filepath.Join(b.Dir, "private", "history", "00000000000000000001.jsonl")
}

// record is a log record's attributes and its resource's, with "scope" and "trace".
type record map[string]any

// logs parses lines of OTLP JSON with OpenTelemetry's library.
func logs(t *testing.T, text string) (all []record) {
	t.Helper()
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, `{"resourceLogs"`) || !strings.HasSuffix(line, "\n") {
			continue
		}
		parsed, err := (&plog.JSONUnmarshaler{}).UnmarshalLogs([]byte(line))
		boxtest.Must(t, err)
		for _, resource := range parsed.ResourceLogs().All() {
			for _, scope := range resource.ScopeLogs().All() {
				for _, log := range scope.LogRecords().All() {
					r := record(log.Attributes().AsRaw())
					for key, value := range resource.Resource().Attributes().All() {
						r[key] = value.AsRaw()
					}
					r["scope"], r["trace"] = scope.Scope().Name(), log.TraceID().String()
					all = append(all, r)
				}
			}
		}
	}
	return all
}

// having returns the records that have each key, in pairs with its value.
func having(records []record, pairs ...string) []record {
	return slices.DeleteFunc(slices.Clone(records), func(r record) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if fmt.Sprint(r[pair[0]]) != pair[1] {
				return true
			}
		}
		return false
	})
}

// some returns the first of the records that have the pairs.
func some(t *testing.T, records []record, pairs ...string) record {
	t.Helper()
	found := having(records, pairs...)
	return one(t, found[:min(len(found), 1)], pairs...)
}

func one(t *testing.T, records []record, pairs ...string) record {
	t.Helper()
	found := having(records, pairs...)
	if len(found) != 1 {
		t.Fatalf("%d records have %q, among %v", len(found), pairs, records)
	}
	return found[0]
}
