package policy

import (
	"os"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
	"boxwood/services/vocabulary"
)

// Each history is from an earlier boot, and has spent an hour's budget of one read.
func TestAWrongDateNeverReopensABudget(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		clock, date time.Duration // of the read, from now, by the box and by the machine
		status      int
	}{
		"the hour has passed":             {-2 * time.Hour, -2 * time.Hour, 0},
		"the hour has not passed":         {-time.Minute, -time.Minute, 1},
		"the date has since gone back":    {400 * day, 400 * day, 1},
		"the date went back in the run":   {-time.Minute, -400 * day, 1},
		"a slow date was set right":       {-4 * day, -time.Minute, 1},
		"and the hour has since gone too": {-4 * day, -2 * time.Hour, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := boxtest.New(t, boxtest.PermitAll+`@id("one") forbid (principal, action == Box::Action::"fs:read", resource)
				when { context.input.path == "./a" && rate_limit(1, 1h, Box::Action::"fs:read"::response{ input.path: "./a" }) };`)
			b.Write("a", "")
			b.Sh("true").Want(0)
			boxtest.Must(t, os.RemoveAll(string(history.In(b.Dir))))
			boxtest.Must(t, os.RemoveAll(b.Dir+"/private/telemetry"))
			w := historytest.Open(t, history.In(b.Dir), history.Options{})
			read := historytest.Read("~/project/a", "")
			read.ID = "shelld.old.1.0"
			w.Now = time.Now().Add(c.clock)
			w.Add(historytest.Start("old"), read, bus.Entry{Kind: bus.KindOutcome, ID: read.ID, Ending: vocabulary.Response, Wall: time.Now().Add(c.date).UnixNano()})
			w.Finish()
			b.CLI("policy", "explain", "fs:read", "a").Want(0, []string{"permit (all)", "deny (one)"}[c.status])
			b.Sh(": < a").Want(c.status)
			b.Sh(": < a").Want(1, "[policy: one]")
		})
	}
}
