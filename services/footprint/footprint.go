// Package footprint gives back the memory that a long-lived process used only to start.
package footprint

import (
	"runtime/debug"
	"time"
)

// settled is long enough that a short run never pays for this.
const settled = 500 * time.Millisecond

// ReleaseSoon frees start-up's garbage, and unmaps the program's pages. Those still in use come back from
// the page cache, which holds one copy for every box; the rest are the first that the kernel reclaims.
func ReleaseSoon() {
	time.AfterFunc(settled, func() {
		debug.FreeOSMemory()
		unmapProgram()
	})
}
