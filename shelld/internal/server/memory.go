package server

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"boxwood/shelld/internal/process"
)

const (
	// MaxMemory bounds what all commands together hold in shelld.
	MaxMemory      = 1 << 30
	sampleInterval = 20 * time.Millisecond
	// releaseTime is how long a killed call has to let go of its memory. Its processes have endTime to end.
	releaseTime = time.Second
	endTime     = 5 * time.Second
)

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}

// watchMemory samples for as long as any command runs.
func (s *Server) watchMemory() {
	if s.watching.Swap(true) {
		return
	}
	go func() {
		for {
			time.Sleep(sampleInterval)
			if memoryInUse() > MaxMemory {
				s.relieve()
			}
			if s.processes.Len() == 0 {
				s.watching.Store(false)
				// A call that began just now has left the watching to this goroutine.
				if s.processes.Len() == 0 || s.watching.Swap(true) {
					return
				}
			}
		}
	}()
}

// relieve ends the likeliest holder of the memory. Go cannot say whose an
// allocation is, so that is the call that has taken in the most, or the newest.
func (s *Server) relieve() {
	if debug.FreeOSMemory(); memoryInUse() <= MaxMemory {
		return
	}
	suspects := slices.DeleteFunc(s.processes.List(), func(p *process.Process) bool {
		_, killed := p.Group.Killed()
		return killed || p.OnlyWaits()
	})
	if len(suspects) == 0 {
		time.Sleep(releaseTime)
		if debug.FreeOSMemory(); memoryInUse() <= MaxMemory {
			return
		}
		// Nothing is left to kill. The launcher starts a new shelld for the next command.
		fmt.Fprintf(os.Stderr, "shelld: a killed command still holds over %d MiB\n", MaxMemory>>20)
		os.Exit(1)
	}
	victim := slices.MaxFunc(suspects, func(a, b *process.Process) int {
		const significant = 16 << 20
		return cmp.Or(cmp.Compare(a.Group.Charge.Load()/significant, b.Group.Charge.Load()/significant), a.PID-b.PID)
	})
	victim.Group.Kill(fmt.Sprintf("the shell's memory is over the limit of %d GiB", MaxMemory>>30))
	// Until all of them have ended, the next in line would be blamed for their memory.
	late := time.After(endTime)
	for _, p := range s.processes.List() {
		if p.Group == victim.Group {
			select {
			case <-p.Done():
			case <-late:
				return
			}
		}
	}
	time.Sleep(5 * sampleInterval)
}
