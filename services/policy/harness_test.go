package policy

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"boxwood/services/vocabulary"
)

const (
	permitAll  = `permit (principal, action, resource);` + "\n"
	forbidHTTP = ` forbid (principal, action == Box::Action::"http:request", resource) `
	forbidRead = `forbid (principal, action == Box::Action::"fs:read", resource) `
	permitRead = `permit (principal, action == Box::Action::"fs:read", resource) `
	httpOK     = `Box::Action::"http:request"::response{ output.status: 200 }`
)

func testOptions() Options {
	return Options{
		Home: "/home/ada", Workspace: "/home/ada/my project", Servers: []string{"bank", "git-hub"},
		Folders: map[string]string{"BOX_DATA": "/var/data", "BOX_GIT_DIR": ""},
		Fields:  map[string]string{"amount": "long", "channel": "string"},
	}
}

func load(t testing.TB, text string, options Options) *Rules {
	t.Helper()
	rules, err := Load([]Source{{Name: "policy.dw", Text: text}}, options)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// box drives an engine with a clock of its own.
type box struct {
	*Engine
	t   testing.TB
	now int64
	ids int
}

func newBox(t testing.TB, text string) *box { return newBoxWith(t, text, testOptions()) }

func newBoxWith(t testing.TB, text string, options Options) *box {
	t.Helper()
	return &box{Engine: load(t, text, options).NewEngine(), t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano()}
}

func (b *box) tick() int64 {
	b.now++
	return b.now
}

func (b *box) wait(d time.Duration) { b.now += int64(d) }

func (b *box) decide(act *vocabulary.Act, mode Mode) Decision {
	b.ids++
	d := b.Decide(b.tick(), strconv.Itoa(b.ids), act, mode)
	d.Verdict.ID = strconv.Itoa(b.ids)
	return d
}

func summary(d Decision) string {
	words := []string{string(d.Verdict.Cause)}
	if d.Status != Decided {
		words[0] = map[Status]string{Hangs: "hangs", Ask: "ask"}[d.Status]
	}
	if !d.Verdict.Permit {
		words = append(words, d.Verdict.Rules...)
	}
	return strings.Join(words, " ")
}

// expect decides an act, and checks its cause or status and the rules against it.
func (b *box) expect(want string, act *vocabulary.Act, modes ...Mode) vocabulary.Verdict {
	b.t.Helper()
	d := b.decide(act, append(modes, 0)[0])
	if got := summary(d); got != want {
		b.t.Fatalf("%s %s %s: got %q (%s), want %q", act.Action, act.Resource(), act.Input.Fields, got, d.Verdict.Description, want)
	}
	return d.Verdict
}

func (b *box) end(v vocabulary.Verdict, ending vocabulary.Ending, output vocabulary.Output) {
	b.Settle(b.tick(), v.ID, Outcome{ending, output})
}

// do makes an act that must be permitted, and reports that it succeeded.
func (b *box) do(act *vocabulary.Act) {
	b.t.Helper()
	output := vocabulary.Output{Result: vocabulary.Completed, Reply: "result"}
	if act.Action == vocabulary.HTTPRequest {
		output.Status = 200
	}
	b.end(b.expect("permitted", act), vocabulary.Response, output)
}

func (b *box) restart() {
	b.t.Helper()
	var err error
	if b.Engine, err = b.rules.Restore(b.Snapshot()); err != nil {
		b.t.Fatal(err)
	}
}

func act(action string, input vocabulary.Input) *vocabulary.Act {
	return &vocabulary.Act{Action: action, Caller: vocabulary.Agent, Input: input}
}

func read(path string) *vocabulary.Act {
	return act(vocabulary.FsRead, vocabulary.Input{Path: path, Operation: vocabulary.ReadContent})
}

func post(host, fields string) *vocabulary.Act {
	return act(vocabulary.HTTPRequest, vocabulary.Input{Host: host, Port: 443, Method: "POST", Path: "/", Fields: append([]byte(nil), fields...)})
}

func spawn(words ...string) *vocabulary.Act {
	return act(vocabulary.ShellSpawn, vocabulary.Input{Program: words[0], Args: words[1:], Command: strings.Join(words, " ")})
}

func tool(server, name, arguments string) *vocabulary.Act {
	return act(vocabulary.MCPTool, vocabulary.Input{Server: server, Tool: name, Fields: append([]byte(nil), arguments...)})
}
