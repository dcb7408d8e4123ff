package soak_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

var (
	kills = flag.Int("kills", 40, "how many processes to kill")
	seed  = flag.Uint64("seed", 1, "picks the victims and the pauses")
)

// A tree holds the children of each process.
type tree map[int][]int

func processTree(t testing.TB) tree {
	out, err := exec.Command(boxtest.Program(t, "ps"), "-A", "-o", "pid=", "-o", "ppid=").Output()
	boxtest.Must(t, err)
	children := tree{}
	for line := range strings.Lines(string(out)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// family lists a process and its descendants.
func (children tree) family(root int) []int {
	pids := []int{root}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

func TestRandomKills(t *testing.T) {
	w, random := newWorkshop(t), rand.New(rand.NewPCG(*seed, 0))
	for left := *kills; left > 0; {
		run := w.begin()
		for round := 0; round < 10 && left > 0 && !run.Ended(); round++ {
			pids := processTree(t).family(run.Process.Pid)
			if round == 9 {
				pids = pids[:1]
			}
			if !run.Ended() && syscall.Kill(pids[random.IntN(len(pids))], syscall.SIGKILL) == nil {
				left--
			}
			time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
		}
		run.Wait()
	}
	w.finish(w.begin())
}
