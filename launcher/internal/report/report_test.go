package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

func TestTheTimelineCountsEveryDecisionInItsBucket(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var timeline Timeline
		start := time.Unix(1e9, 0)
		offsets := append([]int64{0}, rapid.SliceOf(rapid.Int64Range(-1e9, 1e17)).Draw(t, "offsets")...)
		for _, offset := range offsets {
			timeline.add(start.Add(time.Duration(offset)), true)
		}
		want := make([]Bucket, len(timeline.Buckets))
		for _, offset := range offsets {
			want[max(offset, 0)/int64(timeline.Width)].Permitted++
		}
		if len(want) > maxBuckets || fmt.Sprint(want) != fmt.Sprint(timeline.Buckets) {
			t.Fatalf("got %v, want %v", timeline.Buckets, want)
		}
	})
}

func TestAFloodHidesNoRefusalAndIsOwnedUpTo(t *testing.T) {
	w := historytest.Open(t, history.In(t.TempDir()), history.Options{})
	w.Fill(60_000)
	w.Add(historytest.Read("~/the-last-refusal", "late"))
	w.Finish()
	r, err := Build(w.Dir(), "test", history.Range{})
	if err != nil {
		t.Fatal(err)
	}
	read := newTable("", "", "", &r.Read)
	if len(read.Rows) != maxRows || read.Omitted != 60_001-maxRows || read.Rows[600].Key != "~/the-last-refusal" || len(r.Read.Sorted()) > 11_000 {
		t.Errorf("%d rows, %d omitted", len(read.Rows), read.Omitted)
	}
	var page strings.Builder
	if err := r.Write(&page); err != nil || !strings.Contains(page.String(), "Not shown here: 101 more records") || len(r.Events) != maxEvents {
		t.Errorf("%v, with %d events", err, len(r.Events))
	}
}
