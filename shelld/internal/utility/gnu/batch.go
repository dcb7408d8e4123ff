package gnu

import (
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"boxwood/services/filegate"
)

// BatchSize is how many files a utility asks the gate about at once. A request costs as much as a few
// dozen of the decisions in it.
const BatchSize = 256

// Files that are opened ahead of their use may take a quarter of the descriptors, which all commands share.
var (
	reserved        atomic.Int64
	descriptorShare = sync.OnceValue(func() int64 {
		var limit syscall.Rlimit
		_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // with no answer, files are opened one by one
		return int64(limit.Cur / 4)
	})
)

// Reserve sets descriptors aside for files to be opened ahead, and reports whether that many are to spare.
// Either way they are to be released.
func Reserve(n int) bool { return reserved.Add(int64(n)) < descriptorShare() }

// Release undoes Reserve.
func Release(n int) { reserved.Add(-int64(n)) }

// Together hands the items to work in runs, each so short that it may hold two descriptors for every item.
func Together[T any](items []T, work func([]T)) {
	for len(items) > 0 {
		n := min(len(items), BatchSize)
		for !Reserve(2*n) && n > 1 {
			Release(2 * n)
			n /= 2
		}
		func() {
			defer Release(2 * n)
			work(items[:n])
		}()
		items = items[n:]
	}
}

// Map gives what a function makes of each item.
func Map[T, U any](items []T, of func(T) U) []U {
	made := make([]U, len(items))
	for i, item := range items {
		made[i] = of(item)
	}
	return made
}

// CloseEach closes what is still open of a batch.
func CloseEach(results []filegate.Result[*os.File]) {
	for _, result := range results {
		if result.Err == nil {
			_ = result.Value.Close() // whoever wrote to it has closed it already, and heard the error
		}
	}
}

// forGate gives the names with "", which leads nowhere, in place of those that the shell serves itself.
func (p *Program) forGate(names []string) []string {
	return Map(names, func(name string) string {
		if _, served := p.Device(name); served || name == "-" {
			return ""
		}
		return name
	})
}

// OpenAll is OpenInput of each operand in turn, in few requests. It closes each input after use.
func (p *Program) OpenAll(names []string, use func(name string, in *Input, err error)) {
	Together(names, func(names []string) {
		results := []filegate.Result[*os.File]{{Err: filegate.ErrAlone}}
		if len(names) > 1 {
			results = p.Files.OpenEach(p.forGate(names))
		}
		defer CloseEach(results)
		for i, name := range names {
			func() {
				in, err := p.Adopt(name, results[i], p.OpenInput)
				if err == nil {
					defer in.Close()
				}
				use(name, in, err)
			}()
		}
	})
}

// StatEach is Stat of many names, in one request.
func (p *Program) StatEach(names []string, follow bool) []filegate.Result[fs.FileInfo] {
	statEach := p.Files.LstatEach
	if follow {
		statEach = p.Files.StatEach
	}
	results := make([]filegate.Result[fs.FileInfo], len(names))
	var files []int
	for i, name := range names {
		var served bool
		if results[i].Value, served = p.Device(name); !served {
			files = append(files, i)
		}
	}
	for i, result := range statEach(Map(files, func(i int) string { return names[i] })) {
		results[files[i]] = result
	}
	return results
}
