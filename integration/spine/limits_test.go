package spine_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/vocabulary"
)

// The test program stands in for pyd.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "at-the-limits" {
		bus.Main(askAtTheLimits)
		return
	}
	m.Run()
}

func reads(count int, path string) []vocabulary.Act {
	input := vocabulary.Input{Path: path, Operation: vocabulary.ReadContent}
	return slices.Repeat([]vocabulary.Act{{Action: vocabulary.FsRead, Caller: vocabulary.Agent, Input: input}}, count)
}

func askAtTheLimits(d *bus.Daemon, _ *struct{}) error {
	ask := func(name string, request bus.Ask) {
		var verdicts []vocabulary.Verdict
		err := d.Call(context.Background(), bus.VerbAsk, request, &verdicts)
		fmt.Printf("%s: %d verdicts, %v\n", name, len(verdicts), err)
	}
	frame, _ := bus.Marshal(bus.Ask{Acts: reads(1, "/")})
	longest := "/" + strings.Repeat("a", 4<<20-len(frame))
	ask("the most acts", bus.Ask{Acts: reads(1024, "/most")})
	ask("one act more", bus.Ask{Acts: reads(1025, "/refused")})
	ask("the most bytes", bus.Ask{Acts: reads(1, longest)})
	ask("one byte more", bus.Ask{Acts: reads(1, longest+"a")})
	ask("a repeat", bus.Ask{Acts: reads(1, "/refused"), Repeats: []vocabulary.Repeat{vocabulary.Again}})
	for range 65 {
		go func() {
			fmt.Println("held:", d.Mediator().Ask(context.Background(), reads(1, "/asked")[0]).Description)
		}()
	}
	err := d.Ready()
	<-d.Done()
	return err
}

func TestTheLimitsOfARequest(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("asked") @ask("May it?")
		forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path == "/asked" };`)
	b.Write(b.Home+"/Procfile", fmt.Sprintf("pyd: %q at-the-limits\n", boxtest.Self(t)))
	box := boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config, "--", "-c", "read end; true"))
	box.Await("64 requests already wait for approval.")
	if pending := b.CLI("pending", "--json").Want(0).Stdout; strings.Count(pending, `"May it?"`) != 64 {
		t.Errorf("these wait: %s", pending)
	}
	box.Wait().Want(0,
		"the most acts: 1024 verdicts, <nil>", "one act more: 0 verdicts, a request holds 1 to 1024 acts",
		"the most bytes: 1 verdicts, <nil>", "one byte more: 0 verdicts, the request is over the limit of 4 MiB",
		"a repeat: 0 verdicts, pyd may not repeat an act")
	for _, entry := range b.Entries() {
		if entry.Act != nil && entry.Act.Input.Path == "/refused" {
			t.Fatal("a request that was refused whole has a decision")
		}
	}
}
