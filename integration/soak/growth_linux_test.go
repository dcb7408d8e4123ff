package soak_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/integration/boxtest"
)

var load = flag.Duration("load", 0, "how long to watch a busy box for growth; heaps take a few minutes to settle")

// TestNoGrowthUnderLoad compares memory, descriptors and processes early and late in a long run.
// Counting goroutines ends a process, so those at its end are compared with a short run's.
func TestNoGrowthUnderLoad(t *testing.T) {
	if *load == 0 {
		t.Skip("`make soak` sets -load")
	}
	w := newWorkshop(t)
	run := w.begin()
	time.Sleep(min(*load/8, 30*time.Second))
	short := w.goroutines(run)

	run = w.begin()
	pids := w.pids(run)
	w.work(*load / 4)
	early := w.leastUsage(run, *load/8)
	w.work(*load / 2)
	late := w.leastUsage(run, *load/8)
	if now := w.pids(run); !maps.Equal(now, pids) {
		t.Errorf("a daemon ended: %v became %v", pids, now)
	}
	for _, pid := range slices.Sorted(maps.Keys(early)) {
		early, late := early[pid], late[pid]
		if late.name == "" {
			continue
		}
		t.Logf("%-11s %6d to %6d KiB, %3d to %3d descriptors, %2d to %2d processes", late.name, early.kibibytes, late.kibibytes,
			early.descriptors, late.descriptors, early.processes, late.processes)
		if late.kibibytes > early.kibibytes*11/10+1024 || late.descriptors > early.descriptors+8 || late.processes > early.processes+4 {
			t.Errorf("%s grew", late.name)
		}
	}
	long := w.goroutines(run)
	for _, name := range slices.Sorted(maps.Keys(pids)) {
		t.Logf("%-11s %3d to %3d goroutines", name, len(short[name]), len(long[name]))
		if len(long[name]) > len(short[name])+4 {
			t.Errorf("%s had goroutines from %v, and then from %v", name, tally(short[name]), tally(long[name]))
		}
	}
	w.audit()
}

// work lets the agent work. The kernel holds on to each name in a mediated tree, so the effects must not pile up.
func (w *workshop) work(stretch time.Duration) {
	for end := time.Now().Add(stretch); time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		for folder := range w.folders {
			for _, name := range w.effects(folder) {
				// The audit judges the others, and a fresh one may still be in use.
				if info, err := os.Lstat(w.Path(folder + "/" + name)); err == nil && strings.HasPrefix(name, "free") && time.Since(info.ModTime()) > bus.Patience {
					boxtest.Must(w.T, os.Remove(w.Path(folder+"/"+name)))
				}
			}
		}
	}
}

// A usage is what a process holds. Its processes are itself and its descendants.
type usage struct {
	name                              string
	kibibytes, descriptors, processes int
}

var nameAndMemory = regexp.MustCompile(`(?s)Name:\s+(\S+).*RssAnon:\s+(\d+)`)

// usages has every process of the box, by its number.
func (w *workshop) usages(run *boxtest.Process) map[int]usage {
	usages, children := map[int]usage{}, processTree(w.T)
	for _, pid := range children.family(run.Process.Pid) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		if match := nameAndMemory.FindStringSubmatch(string(status)); err == nil && match != nil { // or else it has ended
			kibibytes, _ := strconv.Atoi(match[2])
			usages[pid] = usage{match[1], kibibytes, len(descriptors), len(children.family(pid))}
		}
	}
	return usages
}

// leastUsage leaves out what lasts only for an errand: a process, or what one holds.
func (w *workshop) leastUsage(run *boxtest.Process, stretch time.Duration) map[int]usage {
	least := w.usages(run)
	for end := time.Now().Add(stretch); time.Now().Before(end); {
		w.work(stretch / 100)
		usages := w.usages(run)
		for pid, was := range least {
			if now, lasts := usages[pid]; lasts {
				least[pid] = usage{now.name, min(was.kibibytes, now.kibibytes), min(was.descriptors, now.descriptors), min(was.processes, now.processes)}
			} else {
				delete(least, pid)
			}
		}
	}
	return least
}

// creator matches a line of a goroutine dump: the launcher's own, or one that it relays.
var creator = regexp.MustCompile(`(?m)^(?:box: (\w+): )?created by (\S+)`)

// goroutines rests the agent, and ends the run with the signal at which Go's runtime prints its
// goroutines. It returns the function that started each, by process.
func (w *workshop) goroutines(run *boxtest.Process) map[string][]string {
	order(run, "rest")
	w.T.Log(regexp.MustCompile("errands done.*").FindString(run.Output().Stdout))
	w.wantFailuresOnly(run)
	time.Sleep(bus.Patience + 5*time.Second) // the gateway waits this long for the reply to a cancelled request
	pids := w.pids(run)
	for _, daemon := range w.daemons {
		boxtest.Must(w.T, syscall.Kill(pids[daemon], syscall.SIGABRT))
	}
	for _, daemon := range w.daemons {
		run.Await("box: " + daemon + " ended")
		run.Until(daemon+"'s dump is over", func() bool {
			return regexp.MustCompile(`box: ` + daemon + `: (gs|fault) +0x`).MatchString(run.Output().Stderr) // the last register
		})
	}
	// The launcher has goroutines for each daemon, so all must be back.
	w.pids(run)
	time.Sleep(3 * time.Second)
	boxtest.Must(w.T, run.Process.Signal(syscall.SIGABRT))
	run.Until("the launcher ends", run.Ended)
	creators := map[string][]string{}
	for _, match := range creator.FindAllStringSubmatch(run.Output().Stderr, -1) {
		if name := cmp.Or(match[1], "launcher"); !strings.HasPrefix(match[2], "runtime.") {
			creators[name] = append(creators[name], match[2])
		}
	}
	for name := range pids {
		if len(creators[name]) == 0 {
			w.T.Fatalf("%s showed no goroutines: %v", name, run.Output())
		}
	}
	return creators
}

func tally(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}
