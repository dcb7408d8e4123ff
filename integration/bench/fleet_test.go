package bench_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"boxwood/integration/boxtest"
	"boxwood/integration/fleettest"
)

func BenchmarkFleetStop(b *testing.B) {
	c := fleettest.Start(b)
	var runs []*boxtest.Session
	for i := range 50 {
		runs = append(runs, boxtest.New(b, boxtest.PermitAll).Session(c.Table(c.URL, fmt.Sprint("box", i), "bob")))
	}
	c.AwaitRunning(50)
	start := time.Now()
	var replies []struct {
		After time.Duration `json:"after_ns"`
	}
	boxtest.Must(b, json.Unmarshal([]byte(c.Fleet("stop", "--all", "--json").Want(0).Stdout), &replies))
	var slowest time.Duration
	for i, reply := range replies {
		slowest = max(slowest, reply.After)
		boxtest.Eventually(b, "the box ends", runs[i].Ended)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(slowest.Milliseconds()), "ms/50-confirmed")
	b.ReportMetric(float64(time.Since(start).Milliseconds()), "ms/50-ended")
}

// A box catches up after an outage, so its own pace of deciding is no limit.
func BenchmarkFleetRecords(b *testing.B) {
	c := fleettest.Start(b)
	cable, box := c.Cable(0), boxtest.New(b, boxtest.PermitAll)
	load{Singles: 1, Batched: 100_000}.in(b, box)
	records := len(box.Entries())
	start := time.Now()
	run := box.Session(c.Table(cable.URL, "busy", "bob"))
	boxtest.Eventually(b, "the records are in the stream", func() bool {
		var cursor struct{ Sent int }
		path := box.Dir + "/private/fleet/cursor.json"
		if box.Exists(path) {
			boxtest.Must(b, json.Unmarshal([]byte(box.Read(path)), &cursor))
		}
		_, _ = run.Stdin.Write([]byte("true\n")) // the cursor is stored before the next message
		return cursor.Sent >= records
	})
	elapsed := time.Since(start)
	state, err := c.Nodes[0].Jsz(&server.JSzOptions{})
	boxtest.Must(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(records)/elapsed.Seconds(), "records/s")
	b.ReportMetric(float64(state.Bytes)/float64(records), "bytes/record")
}
