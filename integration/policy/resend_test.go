package policy

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// The test program stands in for pyd.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "repeater":
		fmt.Println(repeater())
	case "unwieldy":
		bus.Main(unwieldy)
	default:
		m.Run()
	}
}

func withStandIn(t *testing.T, b *boxtest.Box, role string) *boxtest.Process {
	b.Write(b.Home+"/Procfile", fmt.Sprintf("pyd: %q %s\n", boxtest.Self(t), role))
	return boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config, "--", "-c", "read end; true"))
}

func reads(count int, path string) (acts []vocabulary.Act) {
	for range count {
		acts = append(acts, vocabulary.Act{Action: vocabulary.FsRead, Caller: vocabulary.Agent, Input: vocabulary.Input{Path: path, Operation: vocabulary.ReadContent}})
	}
	return acts
}

type socket struct{ net.Conn }

func (s socket) Dial(string, string) (net.Conn, error) { return s.Conn, nil }

// repeater sends one batch over and over, as if no reply ever reached it.
func repeater() error {
	launcher, err := link.FromFile(os.NewFile(bus.LinkDescriptor, "link"))
	if err != nil {
		return err
	}
	raw, err := link.FromFile(os.NewFile(bus.BusDescriptor, "bus"))
	if err != nil {
		return err
	}
	conn, err := nats.Connect("bus", nats.SetCustomDialer(socket{raw}), nats.SkipHostLookup())
	if err != nil {
		return err
	}
	const inbox = "inbox.pyd.nonce.1"
	if _, err := conn.Subscribe(inbox, func(reply *nats.Msg) {
		if len(reply.Data) > 0 && string(reply.Data) != bus.Holding {
			fmt.Printf("<%d permits>\n", strings.Count(string(reply.Data), `"permit":true`))
		}
	}); err != nil {
		return err
	}
	ask, _ := bus.Marshal(bus.Ask{Acts: reads(24, "/counted")})
	go func() {
		for range time.Tick(50 * time.Millisecond) {
			_ = conn.PublishRequest(bus.Pyd.Subject(bus.VerbAsk), inbox, ask)
		}
	}()
	for err = launcher.Send(bus.Notice{Ready: true}); err == nil; {
		_, err = launcher.Receive(&struct{}{})
	}
	return err
}

func TestARequestThatIsSentAgainIsDecidedOnce(t *testing.T) {
	t.Parallel()
	policy := func(window string) string {
		return boxtest.PermitAll + `@id("five") @description("Five reads of this file are enough for anyone.")
			forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path == "/counted" &&
			rate_limit(5, ` + window + `, Box::Action::"fs:read"::request{ input.path: "/counted" }) };`
	}
	b := boxtest.New(t, policy("1h"))
	box := withStandIn(t, b, "repeater")
	replies := func() int { return strings.Count(box.Output().Stderr, " permits>") }
	for _, upset := range []func(){
		func() {},
		func() { b.Signal("policyd", syscall.SIGKILL) },
		func() { b.Signal("historyd", syscall.SIGKILL) },
		func() { b.SetPolicy(policy("2h")); b.CLI("reload").Want(0) },
	} {
		upset()
		before := replies()
		boxtest.Eventually(t, "more replies come", func() bool { return replies() > before+3 })
	}
	if text := box.Wait().Want(0).Stderr; strings.Count(text, "<5 permits>") != strings.Count(text, " permits>") {
		t.Errorf("the replies differ:\n%s", text)
	}
	decisions := 0
	for _, entry := range b.Entries() {
		if entry.Act != nil && entry.Act.Input.Path == "/counted" {
			decisions++
		}
	}
	if decisions != 24 {
		t.Errorf("24 acts have %d decisions", decisions)
	}
}

// unwieldy asks about more than one message holds, and reports three outputs that no message can.
func unwieldy(d *bus.Daemon, _ *struct{}) error {
	verdicts, denied := d.Mediator().AskAll(context.Background(), reads(6, "/"+strings.Repeat("a", 1<<20)))
	var outcomes []bus.Outcome
	for _, verdict := range verdicts {
		outcomes = append(outcomes, bus.Happened(verdict, vocabulary.Output{Result: vocabulary.Completed}))
	}
	if denied < 0 {
		outcomes[1].Output.Structured, outcomes[3].Output.Reply = []byte(`{"a":1,"a":2}`), strings.Repeat("a", bus.MaxMessage/4)
		outcomes[4].Output.Structured = []byte(strings.Repeat("[", 9999) + strings.Repeat("]", 9999))
		fmt.Println("reported:", d.Mediator().Report(outcomes...))
	}
	fmt.Println("denied:", denied)
	err := d.Ready()
	<-d.Done()
	return err
}

func TestWhatFitsNoMessageHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`forbid (principal, action, resource) when { rate_limit(99, 1h, Box::Action::"fs:read"::response{}) };`)
	box := withStandIn(t, b, "unwieldy")
	box.Await("denied: ")
	box.Wait().Want(0, "reported: <nil>", "denied: -1")
	var endings []vocabulary.Ending
	for _, entry := range b.Entries() {
		if entry.Kind == bus.KindOutcome && strings.HasPrefix(entry.ID, "pyd.") {
			endings = append(endings, entry.Ending)
		}
	}
	if got := fmt.Sprint(endings); got != "[response unknown response unknown unknown response]" {
		t.Errorf("the outcomes are %s", got)
	}
}
