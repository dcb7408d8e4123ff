package files

import (
	"os"
	"strconv"
	"syscall"

	"boxwood/shelld/internal/utility/gnu"
)

// Df is df. The box's shell sees no mount table, so each row names its operand in place of a mount point.
func Df(p *gnu.Program) {
	options, names := p.Parse("h|human-readable H|si i|inodes k m P|portability")
	if len(names) == 0 {
		names = []string{"."}
	}
	unit := options.Last("h", "H", "k", "m")
	heading := map[string]string{"h": "Size", "H": "Size", "m": "1M-blocks", "k": "1K-blocks", "": "1K-blocks"}[unit]
	const row = "%-10s %12s %12s %12s %5s %s\n"
	if options.Has("i") {
		p.Out.Printf(row, "Filesystem", "Inodes", "IUsed", "IFree", "IUse%", "Mounted on")
	} else {
		p.Out.Printf(row, "Filesystem", heading, "Used", "Available", "Use%", "Mounted on")
	}
	for _, name := range names {
		stat, err := p.Files.Statfs(name)
		if err != nil {
			p.Failf("%s: %v", p.QuoteIfNeeded(name), err)
			continue
		}
		total, used, free := stat.Blocks, stat.Blocks-stat.Bfree, stat.Bavail
		size, divisor := uint64(stat.Bsize), map[bool]uint64{true: 1 << 20, false: 1 << 10}[unit == "m"]
		if options.Has("i") {
			total, used, free, size, divisor = stat.Files, stat.Files-stat.Ffree, stat.Ffree, 1, 1
		}
		spell := func(count uint64) string {
			if base, human := map[string]float64{"h": 1024, "H": 1000}[unit]; human {
				return gnu.HumanSize(int64(count*size), base)
			}
			return strconv.FormatUint((count*size+divisor-1)/divisor, 10)
		}
		share := "-"
		if usable := used + free; usable > 0 {
			share = strconv.FormatUint((100*used+usable-1)/usable, 10) + "%"
		}
		p.Out.Printf(row, "-", spell(total), spell(used), spell(free), share, name)
	}
}

// Sync is sync.
func Sync(p *gnu.Program) {
	_, names := p.Parse("d|data")
	if len(names) == 0 {
		syscall.Sync()
	}
	for _, name := range names {
		if p.IsDir(name) {
			p.Check(p.Files.SyncDir(name), "error syncing %s", name)
		} else if file, err := p.Files.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); p.Check(err, "error opening %s", name) {
			p.Check(file.Sync(), "error syncing %s", name)
			_ = file.Close() // nothing was written through it
		}
	}
}
