package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

// startingBox has a policy with plain and temporal rules, a grant and a secret, as a real one has.
func startingBox(b *testing.B) *boxtest.Box {
	box := boxtest.New(b, temporalPolicy("count", 10)+boxtest.NoRequestAfterCustomerData)
	box.Env = append(box.Env, "TOKEN=secret")
	box.Configure(`command = ["true"]
filesystem.read = ["."]
filesystem.write = ["."]
[egress.model]
destinations = ["model.test"]
secret.ref = "env://TOKEN"
[telemetry.records]
kind = "file"
destination = "~/records.jsonl"`)
	return box
}

// startingPeers returns the command line of each peer that is installed.
func startingPeers(b *testing.B, box *boxtest.Box) map[string][]string {
	tools := filepath.Join(os.Getenv("BOXWOOD_TOOLS"), "node_modules")
	codex, _ := filepath.Glob(tools + "/@openai/codex-*/vendor/*/*/codex")
	box.Write(box.Home+"/srt.json", `{"network":{"allowedDomains":["origin.test"],"deniedDomains":[],"tlsTerminate":{}},`+
		`"filesystem":{"denyRead":[],"allowWrite":["."],"denyWrite":[]}}`)
	peers := map[string][]string{
		"bubblewrap": {"bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "true"},
		"codex":      {append(codex, tools+"/codex")[0], "sandbox", "-c", "sandbox_mode=workspace-write", "--", "true"},
		"srt":        {tools + "/.bin/srt", "--settings", box.Home + "/srt.json", "--", "true"},
	}
	for name, args := range peers {
		if _, err := timeStart(box, args); err != nil {
			b.Logf("%s is skipped: %v", name, err)
			delete(peers, name)
		}
	}
	return peers
}

func timeStart(box *boxtest.Box, args []string) (time.Duration, error) {
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env = box.Workspace, box.Env
	start := time.Now()
	err := command.Run()
	return time.Since(start), err
}

// compareStarts takes turns among the commands, so that a change in the machine's load falls on them all.
func compareStarts(b *testing.B, box *boxtest.Box, peers map[string][]string) {
	own := []string{boxtest.Bin(b, "box-launch"), box.Config}
	times := map[string][]time.Duration{}
	take := func(name string, args []string) {
		took, err := timeStart(box, args)
		boxtest.Must(b, err)
		times[name] = append(times[name], took)
	}
	for b.Loop() {
		for round := range 21 {
			take("box", own)
			for name, args := range peers {
				if name != "srt" || round%4 == 0 {
					take(name, args)
				}
			}
		}
	}
	median := func(name string) float64 {
		slices.Sort(times[name])
		return times[name][len(times[name])/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median("box"), "ms")
	for name := range peers {
		b.ReportMetric(median(name), name+"-ms")
		b.ReportMetric(median("box")/median(name), "x-"+name)
	}
}

// BenchmarkStart times a whole box around `true`, from start to exit.
func BenchmarkStart(b *testing.B) {
	b.Run("new", func(b *testing.B) {
		box := startingBox(b)
		compareStarts(b, box, startingPeers(b, box))
	})
	b.Run("million-events", func(b *testing.B) {
		box := startingBox(b)
		box.Run().Want(0)
		w := historytest.Open(b, history.In(box.Dir), history.Options{})
		w.Step = time.Microsecond
		w.Fill(1_000_000)
		w.Finish()
		// This run replays what was added behind the box's back, and takes the snapshot that a box would have.
		box.Write(box.Config, strings.Replace(box.Read(box.Config), "kind = ", "include = [\"trace\"]\nkind = ", 1))
		box.Run().Want(0)
		peers := startingPeers(b, box)
		delete(peers, "srt")
		compareStarts(b, box, peers)
	})
}

// BenchmarkIdleMemory adds up the proportional memory of a box's own processes. Most of one box's is program
// text, of which all boxes share a copy, so it also gives the figure for each of ten.
func BenchmarkIdleMemory(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("only Linux reports proportional memory")
	}
	for b.Loop() {
		var sessions []*boxtest.Session
		report := func(stage string) {
			time.Sleep(1500 * time.Millisecond)
			total, anonymous := treeMemory(sessions[0].Cmd.Process.Pid)
			b.ReportMetric(total, stage+"-MiB")
			b.ReportMetric(anonymous, stage+"-anonymous-MiB")
		}
		for i := range 10 {
			box := boxtest.New(b, boxtest.PermitAll)
			sessions = append(sessions, box.Session("[mcp.idle]\ntype = \"stdio\"\ncommand = [\"true\"]"))
			sessions[i].Do("ls").Want(0)
			for _, name := range []string{"pyd", "egressd", "mcpd", "fsd"} {
				box.CLI("restart", name).Want(0)
			}
			if i == 0 {
				report("alone")
			}
		}
		report("one-of-ten")
		for _, session := range sessions {
			session.Wait().Want(0)
		}
	}
	b.ReportMetric(0, "ns/op")
}

// treeMemory leaves out the agent, which is the session's perl.
func treeMemory(pid int) (total, anonymous float64) {
	dir := "/proc/" + strconv.Itoa(pid)
	if name, _ := os.ReadFile(dir + "/comm"); string(name) == "perl\n" {
		return 0, 0
	}
	rollup, _ := os.ReadFile(dir + "/smaps_rollup")
	for line := range strings.Lines(string(rollup)) {
		var field string
		var size float64
		if _, _ = fmt.Sscan(line, &field, &size); field == "Pss:" {
			total = size / 1024
		} else if field == "Pss_Anon:" {
			anonymous = size / 1024
		}
	}
	lists, _ := filepath.Glob(dir + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			number, _ := strconv.Atoi(child)
			childTotal, childAnonymous := treeMemory(number)
			total, anonymous = total+childTotal, anonymous+childAnonymous
		}
	}
	return total, anonymous
}
