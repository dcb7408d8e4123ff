package export

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"boxwood/bus"
	"boxwood/historyd/internal/records"
	"boxwood/integration/boxtest"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

func collectorThatAnswers(t *testing.T, answer []byte) *collector {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(answer) }))
	t.Cleanup(server.Close)
	w := historytest.Open(t, history.In(t.TempDir()), history.Options{})
	t.Cleanup(w.Finish)
	c, err := openCollector(w.Store, bus.Target{Name: "test", URL: server.URL})
	boxtest.Must(t, err)
	return c
}

func TestRecordsThatACollectorTakesOnlyInPartAreReported(t *testing.T) {
	partly := func(fields string) []byte { return protowire.AppendString([]byte{1<<3 | 2}, fields) }
	const warning, twoRejected = "\x12\x04slow", "\x08\x02"
	for _, test := range []struct {
		answer []byte
		want   error
	}{
		{nil, nil}, {[]byte("{}"), nil}, {partly(""), nil}, {partly(warning), nil},
		{partly(twoRejected), errRejected}, {partly(warning + twoRejected), errRejected},
	} {
		if err := collectorThatAnswers(t, test.answer).write(context.Background(), records.Logs, []byte("{}")); !errors.Is(err, test.want) {
			t.Errorf("the answer %q gives %v", test.answer, err)
		}
	}
}

func TestTheAgentsTelemetryWaitsWithinItsLimits(t *testing.T) {
	for size, most := range map[int]int{1: maxRelays, maxRelayBytes / 4: 4} {
		c := collectorThatAnswers(t, nil)
		target, request := newTarget("test", c.store, c, records.Options{}), make([]byte, size)
		for range most + 1 {
			target.queue(records.Logs, request)
		}
		if len(target.relays) != most || target.lost.Load() != 1 {
			t.Errorf("of %d requests of %d bytes, %d wait and %d are reported lost", most+1, size, len(target.relays), target.lost.Load())
		}
	}
}
