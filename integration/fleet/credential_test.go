package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/integration/fleettest"
	"boxwood/services/fleet"
)

// A rogue has a box's credential, and a NATS client of its own.
type rogue struct {
	*fleet.Conn
	t           *testing.T
	credentials string
	refusals    chan error
}

func newRogue(t *testing.T, c *fleettest.Cluster) *rogue {
	r := &rogue{t: t, credentials: c.Issue("box", "rogue"), refusals: make(chan error, 1)}
	access := bus.FleetAccess{URL: c.URL, Credentials: []byte(boxtest.New(t, "").Read(r.credentials))}
	var err error
	r.Conn, err = fleet.Connect(access, fleet.Box, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { r.refusals <- err }))
	boxtest.Must(t, err)
	t.Cleanup(r.Close)
	return r
}

func (r *rogue) wantRefused(subject string, err error) {
	r.t.Helper()
	boxtest.Must(r.t, err)
	select {
	case refusal := <-r.refusals:
		if !strings.Contains(refusal.Error(), subject) {
			r.t.Fatalf("%s: %v", subject, refusal)
		}
	case <-time.After(boxtest.Deadline):
		r.t.Fatalf("%s was not refused", subject)
	}
}

func TestOneBoxCannotWriteStopOrReadAnother(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	b := boxtest.New(t, strings.Replace(sharedBudget, "100", "2", 1))
	var served atomic.Int64
	spend := "curl -s " + b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) })).URL + "/spend"
	s := b.Session(c.Table(c.URL, "victim", "bob"))
	c.AwaitRunning(1)
	var boxes []struct{ ID string }
	boxtest.Must(t, json.Unmarshal([]byte(c.Fleet("ls", "--json").Want(0).Stdout), &boxes))
	victim, r := boxes[0].ID, newRogue(t, c)
	c.Fleet("stop", "--all", "--credentials", r.credentials).Want(1, "a person's credentials")

	ctx, cancel := context.WithTimeout(t.Context(), boxtest.Deadline)
	defer cancel()
	s.Do(spend).Want(0)
	tallies, err := r.Stream(ctx, fleet.SpendStream)
	boxtest.Must(t, err)
	tally, err := tallies.GetLastMsgForSubject(ctx, fleet.Spend+"*.victim")
	boxtest.Must(t, err)

	for _, subject := range []string{
		fleet.Log + victim, fleet.Seen + victim, fleet.Reply + victim + ".x", fleet.Order + "rogue", fleet.Order + "alice",
		fleet.AskSync + "x", fleet.Answers + victim + ".alice.x", tally.Subject,
		"$JS.API.STREAM.MSG.GET." + fleet.LogStream, "$JS.API.CONSUMER.CREATE." + fleet.LogStream, "$JS.API.STREAM.PURGE." + fleet.SpendStream,
	} {
		r.wantRefused(subject, r.PublishMsg(fleet.Message(subject, []byte("{}"))))
		// Nor will the server write there for it, as an answer or as a trace.
		r.wantRefused(subject, r.PublishRequest(fleet.Log+"rogue.x", subject, nil))
		r.wantRefused(subject, r.PublishRequest("$JS.API.STREAM.INFO."+fleet.OrdersStream, subject, nil))
		r.wantRefused(subject, r.PublishMsg(&nats.Msg{Subject: fleet.Log + "rogue.x", Header: nats.Header{"Nats-Trace-Dest": {subject}}}))
	}
	for _, subject := range []string{">", fleet.Log + ">", fleet.Reply + ">", fleet.Answers + "victim.>", "boxwood.inbox.box.victim.>"} {
		_, err := r.SubscribeSync(subject)
		r.wantRefused(subject, err)
	}

	// It may write its own tally, which frees nothing that another has spent.
	own := strings.TrimSuffix(tally.Subject, "victim") + "rogue"
	for _, text := range []string{`{"slots":[]}`, strings.Replace(string(tally.Data), `"amount":1`, `"amount":-50`, 1)} {
		_, err = r.JetStream.PublishMsg(ctx, fleet.Message(own, []byte(text)))
		boxtest.Must(t, err)
	}
	rollup := fleet.Message(own, []byte("{}"))
	rollup.Header.Set(jetstream.MsgRollup, jetstream.MsgRollupAll)
	if _, err := r.JetStream.PublishMsg(ctx, rollup); err == nil {
		t.Error("a box replaced every tally")
	}
	if _, err := r.JetStream.Publish(ctx, own, make([]byte, 32<<10+1)); err == nil {
		t.Error("a box stored a tally of over 32 KiB")
	}
	s.Do(spend+"; "+spend).Want(0, "[policy: shared]")
	if served.Load() != 2 {
		t.Errorf("a budget of 2 served %d", served.Load())
	}
	s.Wait().Want(0)
	wantWholeLog(t, c, b, "victim")

	c.Fleet("revoke", "nobody", "--dir", c.Dir).Want(1, `no credential has been issued to "nobody"`)
	c.Fleet("revoke", "rogue", "--dir", c.Dir).Want(0, "1 credential of rogue")
	c.Reload()
	boxtest.Eventually(t, "the revoked credential is cut off", func() bool { return !r.IsConnected() })
	c.Fleet("ls", "--credentials", r.credentials).Want(1, "Authorization Violation")
	c.Fleet("ls").Want(0, victim)
	b.Configure(bash + fmt.Sprintf("[fleet]\nurl = %q\ncredentials = %q\nowner = \"bob\"", c.URL, r.credentials))
	inTouch(b, "-c", "true").Want(1, "cannot join its fleet", "Authorization Violation")
	newRogue(t, c) // the name can be issued again
}
