package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/call"
	"boxwood/services/vocabulary"
)

func init() {
	roles["wait"] = func([]string) { time.Sleep(time.Hour) }
	roles["answerer"] = func([]string) { bus.Main(answerer) }
	roles["refuser"] = func([]string) { bus.Main(refuser) }
	roles["spawner"] = func(args []string) {
		bus.Main(func(d *bus.Daemon, _ *struct{}) error { return spawner(d, args[0]) })
	}
}

// answerer stands in for pyd, and tries what only policyd and the other mediators may do.
func answerer(d *bus.Daemon, _ *struct{}) error {
	ctx := context.Background()
	heard, err := d.Listen(bus.VerbAsk, bus.VerbOutcome)
	if err != nil {
		return err
	}
	for _, action := range []string{vocabulary.FsRead, vocabulary.HTTPRequest, vocabulary.ShellSpawn} {
		input := vocabulary.Input{Path: "/x", Operation: vocabulary.ReadContent, Host: "origin.test", Program: "x"}
		verdict := d.Mediator().Ask(ctx, vocabulary.Act{Action: action, Caller: vocabulary.Agent, Input: input})
		fmt.Printf("%s permitted: %v\n", action, verdict.Permit)
	}
	for _, service := range []bus.Service{bus.ServiceSpawn, bus.ServiceSecrets, bus.ServiceJournal} {
		conn, err := d.Dial(service)
		if err == nil {
			_, err = conn.Read(make([]byte, 1)) // a service waits for a request
		}
		fmt.Printf("%s: %v\n", service, err)
	}
	_ = d.Send(bus.VerbHalt, []byte(`{"stopped":true}`))
	_ = d.Send(bus.VerbRules, []byte(`{"sources":[{"name":"all","text":"permit(principal,action,resource);"}]}`))
	fmt.Println("listening")
	count := 0
	for _ = d.Ready(); ; count++ {
		var request *nats.Msg
		select {
		case request = <-heard:
			_ = d.Deliver(request.Reply, bus.Result([]vocabulary.Verdict{{Permit: true}}))
		case <-d.Done():
			return fmt.Errorf("heard %d messages", count)
		}
	}
}

func TestAStandInSpeaksOnlyForItself(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("keep") forbid (principal, action == Box::Action::"fs:delete", resource);`)
	b.Write("kept", "")
	b.Write(b.Home+"/Procfile", fmt.Sprintf("\ufeff# swapped\r\npyd: '%s' answerer\r\n", self))
	box := boxtest.Start(t, b.Command("box", "run", "--config", b.Config, "--procfile", b.Home+"/Procfile", "--", "-c", "read go; touch made; rm kept"))
	box.Await("listening")
	box.Send("")
	box.Wait().Want(1, "[policy: keep]", "heard 0 messages", "fs:read permitted: true", "http:request permitted: false",
		"shell:spawn permitted: false", "spawn: EOF", "secrets: EOF", "journal: EOF")
	if !b.Exists("kept") || !b.Exists("made") {
		t.Error("the stand-in changed a verdict")
	}
}

// spawner stands in for shelld, and asks the launcher for more than its permit says.
func spawner(d *bus.Daemon, program string) error {
	ctx := context.Background()
	permit := func(action string) string {
		verdict := d.Mediator().Ask(ctx, vocabulary.Act{Action: action, Caller: vocabulary.Agent, Input: vocabulary.Input{
			Program: "touch", ProgramPath: program, Args: []string{"permitted"}, Cwd: os.Args[3],
		}})
		return verdict.ID
	}
	try := func(name, permit, program, argument string) {
		conn, _ := d.Dial(bus.ServiceSpawn)
		request := &call.Request{Permit: permit, Program: call.Word(program), Argv: []string{program, argument}, Dir: call.Word(os.Args[3])}
		status, _ := call.Run(ctx, conn, request, nil, nil)
		fmt.Printf("%s: %d\n", name, status)
	}
	try("no permit", "made.up.1", program, "unpermitted")
	try("another action", permit(vocabulary.ShellExec), program, "permitted")
	try("other arguments", permit(vocabulary.ShellSpawn), program, "unpermitted")
	try("another program", permit(vocabulary.ShellSpawn), os.Args[4], "permitted")
	once := permit(vocabulary.ShellSpawn)
	try("as permitted", once, program, "permitted")
	try("again", once, program, "permitted")
	return nil
}

func TestTheLauncherStartsOnlyWhatWasPermitted(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	const lists = "filesystem.write = [\"<WORKSPACE>\"]\n"
	b.Configure(as("wait") + "[tool.touch]\ncommand = [\"/usr/bin/touch\"]\n" + lists + "[tool.tee]\ncommand = [\"/usr/bin/tee\"]\n" + lists)
	b.Write(b.Home+"/Procfile", fmt.Sprintf("shelld: %q spawner /usr/bin/touch %q /usr/bin/tee", self, b.Workspace))
	box := boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config))
	box.Await("again: ")
	box.Output().Want(-1, "no permit: 126", "another action: 126", "other arguments: 126", "another program: 126", "as permitted: 0", "again: 126")
	if !b.Exists("permitted") || b.Exists("unpermitted") {
		t.Error("the wrong command ran")
	}
}

// refuser stands in for historyd, and gives its reason for not starting well after policyd has failed for want of it.
func refuser(d *bus.Daemon, _ *struct{}) error {
	(<-d.Accept(bus.ServiceJournal)).Close()
	time.Sleep(300 * time.Millisecond)
	return errors.New("the first cause")
}

func TestARefusedStartNamesItsFirstCause(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write(b.Home+"/Procfile", fmt.Sprintf("historyd: %q refuser", self))
	boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config)).Wait().Want(1, "box: the first cause")
}

func TestAProcfileIsChecked(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	for text, want := range map[string]string{
		"\nsheld: shelld":                "Procfile:2: \"sheld\" is not a daemon",
		"shelld: ./absent":               "Procfile:1: \"./absent\" is not a program",
		"shelld shelld":                  "write NAME: COMMAND",
		"shelld: 'shelld":                "write NAME: COMMAND",
		"shelld: shelld\nshelld: shelld": "Procfile:2: shelld has a line already",
		"policyd: /usr/bin/false":        "policyd ended with status 1",
	} {
		b.Write(b.Home+"/Procfile", text)
		boxtest.Start(t, b.Command("box-launch", "--procfile", b.Home+"/Procfile", b.Config)).Wait().Want(1, want)
	}
}
