package files

import (
	"cmp"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
)

type transfer struct {
	*gnu.Program
	operands        map[string]string
	flags           map[string]bool // as "conv=notrunc"
	inSize, outSize int64
	read, written   [2]int64 // whole and partial records
	bytes           int64
}

// Dd is dd.
func Dd(p *gnu.Program) {
	t := newTransfer(p)
	in := p.Input("standard input", p.Stdin)
	if name, ok := t.operands["if"]; ok {
		file, err := p.Open(name, os.O_RDONLY, 0)
		p.Must(err, "failed to open %s", name)
		defer func() { _ = file.Close() }()
		in = p.Input(name, file)
	}
	out := p.Stdout
	seek := t.offset("seek", t.outSize, "oflag=seek_bytes")
	if name, ok := t.operands["of"]; ok {
		out = t.openOutput(name, seek)
		defer p.Redirect(out)()
	}
	if seek > 0 {
		_, err := out.Seek(seek, io.SeekCurrent)
		p.Must(err, "cannot seek")
	}
	start := time.Now()
	in.Skip(t.offset("skip", t.inSize, "iflag=skip_bytes"))
	t.copy(in)
	p.Out.Flush()
	p.Check(in.Err, "error reading %s", in.Name)
	if info, err := out.Stat(); err == nil && info.Mode().IsRegular() && (t.flags["conv=fsync"] || t.flags["conv=fdatasync"]) {
		t.sync(t.operands["of"])
	}
	t.report(time.Since(start))
}

func newTransfer(p *gnu.Program) *transfer {
	_, args := p.Parse("")
	t := &transfer{Program: p, operands: map[string]string{}, flags: map[string]bool{}}
	known := map[string]string{
		"conv": "notrunc ucase lcase sync fsync fdatasync excl nocreat", "status": "none noxfer progress",
		"iflag": "fullblock count_bytes skip_bytes", "oflag": "append seek_bytes",
	}
	for _, arg := range args {
		key, value, ok := strings.Cut(arg, "=")
		if !ok || known[key] == "" && !slices.Contains(strings.Fields("if of bs ibs obs count skip seek"), key) {
			p.Usagef("unrecognized operand %s", p.Cite(arg))
		}
		t.operands[key] = value
		for word := range strings.SplitSeq(value, ",") {
			if t.flags[key+"="+word] = true; known[key] != "" && !slices.Contains(strings.Fields(known[key]), word) {
				p.Usagef("unsupported value for %s: %s", key, p.Cite(word))
			}
		}
	}
	t.inSize, t.outSize = t.number("bs", t.number("ibs", 512)), t.number("bs", t.number("obs", 512))
	if t.inSize == 0 || t.outSize == 0 {
		p.Fatalf("invalid number: %s", p.Cite("0"))
	}
	p.Hold(int(t.inSize), "a block")
	return t
}

func (t *transfer) number(key string, otherwise int64) int64 {
	text, ok := t.operands[key]
	if !ok {
		return otherwise
	}
	product := 1.0
	for factor := range strings.SplitSeq(text, "x") {
		product *= float64(t.Size(strings.TrimSuffix(factor, "c"), "number"))
	}
	return int64(min(product, math.MaxInt64/2))
}

func (t *transfer) offset(key string, unit int64, inBytes string) int64 {
	if t.flags[inBytes] {
		unit = 1
	}
	return min(t.number(key, 0), math.MaxInt64/unit) * unit
}

func (t *transfer) openOutput(name string, seek int64) command.Stream {
	flag := os.O_WRONLY | os.O_CREATE
	for word, bit := range map[string]int{"conv=nocreat": os.O_CREATE, "conv=excl": os.O_EXCL, "oflag=append": os.O_APPEND} {
		if t.flags[word] {
			flag ^= bit
		}
	}
	if seek == 0 && !t.flags["conv=notrunc"] {
		flag |= os.O_TRUNC
	}
	file, err := t.Open(name, flag, 0o666)
	t.Must(err, "failed to open %s", name)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && seek > 0 && !t.flags["conv=notrunc"] {
		t.Check(t.Files.Truncate(name, seek), "failed to truncate %s", name)
	}
	return file
}

func (t *transfer) copy(in *gnu.Input) {
	var source io.Reader = in
	count := t.number("count", math.MaxInt64)
	if t.flags["iflag=count_bytes"] {
		source, count = io.LimitReader(in, count), math.MaxInt64
	}
	least := 1
	if t.flags["iflag=fullblock"] {
		least = int(t.inSize)
	}
	block := make([]byte, t.inSize)
	for ; count > 0; count-- {
		n, _ := io.ReadAtLeast(source, block, least)
		if n == 0 {
			break
		}
		t.read[min(1, len(block)-n)]++
		if t.flags["conv=sync"] {
			clear(block[n:])
			n = len(block)
		}
		for i := 0; i < n && (t.flags["conv=ucase"] || t.flags["conv=lcase"]); i++ {
			if gnu.IsLetter(block[i]) {
				if block[i] |= 0x20; t.flags["conv=ucase"] {
					block[i] &^= 0x20
				}
			}
		}
		t.Out.Bytes(block[:n])
		t.written[min(1, len(block)-n)]++
		t.bytes += int64(n)
	}
	if _, sameBlocks := t.operands["bs"]; !sameBlocks {
		t.written = [2]int64{t.bytes / t.outSize, min(1, t.bytes%t.outSize)}
	}
}

func (t *transfer) sync(name string) {
	if name == "" {
		t.Fatalf("conv=fsync needs of=FILE")
	}
	file, err := t.Files.OpenFile(name, os.O_WRONLY, 0)
	if err == nil {
		err = cmp.Or(file.Sync(), file.Close())
	}
	t.Check(err, "fsync failed for %s", name)
}

func (t *transfer) report(elapsed time.Duration) {
	if t.flags["status=none"] {
		return
	}
	t.Notef("%d+%d records in\n%d+%d records out\n", t.read[0], t.read[1], t.written[0], t.written[1])
	if t.flags["status=noxfer"] {
		return
	}
	spell := func(n, base float64, units ...string) string {
		for ; n >= base && len(units) > 1; units = units[1:] {
			n /= base
		}
		if n < 10 {
			return gnu.Sprintf("%.1f %s", n, units[0])
		}
		return gnu.Sprintf("%.0f %s", n, units[0])
	}
	size, n := gnu.Sprintf("%d bytes", t.bytes), float64(t.bytes)
	switch {
	case n == 1:
		size = "1 byte"
	case n >= 1024:
		size += " (" + spell(n/1000, 1000, "kB", "MB", "GB") + ", " + spell(n/1024, 1024, "KiB", "MiB", "GiB") + ")"
	case n >= 1000:
		size += " (1.0 kB)"
	}
	t.Notef("%s copied, %.6g s, %s/s\n", size, elapsed.Seconds(), spell(n/1000/elapsed.Seconds(), 1000, "kB", "MB", "GB"))
}
