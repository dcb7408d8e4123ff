package records_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

const watched = guarded + `
@id("deletes") @ask("A delete needs a person.") forbid (principal, action == Box::Action::"fs:delete", resource);
@id("folders") forbid (principal, action == Box::Action::"shell:exec", resource)
when { context.input.program == "mkdir" }
when { rate_limit(5, 10m, Box::Action::"shell:exec"::response{input.program: "mkdir"}) };
`

// terminal is a tmux server of the test's own.
type terminal struct {
	*boxtest.Box
	tmux []string
}

func (term terminal) do(args ...string) string {
	term.T.Helper()
	command := exec.Command(term.tmux[0], append(term.tmux[1:], args...)...)
	command.Env = term.Env
	output, err := command.CombinedOutput()
	if err != nil {
		term.T.Fatalf("tmux %v: %v: %s", args, err, output)
	}
	return string(output)
}

func (term terminal) await(text string) {
	term.T.Helper()
	boxtest.Eventually(term.T, "the screen shows "+text, func() bool { return strings.Contains(term.do("capture-pane", "-p"), text) })
}

func TestWatchShowsTheBoxAndAnswersForIt(t *testing.T) {
	b := newBox(t)
	b.SetPolicy(watched)
	b.CLI("watch").Want(1, "box log --follow")
	term := terminal{b, []string{boxtest.Program(t, "tmux"), "-u", "-f", "/dev/null", "-S", filepath.Join(b.Home, "tmux")}}
	term.do("new-session", "-d", "-x", "160", "-y", "30", "sh", "-c", `"$0" --config "$1" watch; echo "ended $?"; read x`, boxtest.Bin(t, "box"), b.Config)
	defer term.do("kill-server")
	term.await("not running")

	s := b.Session("")
	b.Write("\x1b[2Jx/.env", "")
	s.Do("mkdir a; mkdir b; cat ./*x/.env").Want(1)
	term.await(`~/project/\x1b[2Jx/.env`)
	term.await("3 of 5 left per 10m  folders")

	for key, name := range map[string]string{"y": "approved", "n": "denied"} {
		b.Write(name, "")
		wait := s.Begin("rm " + name)
		term.await("left  fs:delete ~/project/" + name)
		// No single key answers: the request is shown in full first.
		term.do("send-keys", "y", "Enter")
		term.await(`{"path":"~/project/` + name + `","operation":"remove_file"}`)
		term.do("send-keys", key)
		if result := wait(); (result.Status == 0) != (key == "y") || b.Exists(name) != (key == "n") {
			t.Errorf("after %s: %s", key, result)
		}
	}
	term.await("answered by")
	s.Wait()
	term.await("not running")
	term.do("send-keys", "q")
	term.await("ended 0")
}
