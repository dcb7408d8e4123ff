package encode

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

const maxRow = 1 << 16

// rowSize reads how many bytes a row shows.
func rowSize(p *gnu.Program, text string, least int, what string) int {
	size := p.Count(text, least, what)
	if size > maxRow {
		p.Fatalf("a row is longer than the limit of %d bytes", maxRow)
	}
	return size
}

// A dump reads operands as one stream, in rows.
type dump struct {
	width         int
	skip, limit   int64
	keepsRepeats  bool
	row           func(offset int64, data []byte)
	missedTheData bool // the input ended before skip did
}

// run prints the rows, and returns the offset after the last.
func (d *dump) run(p *gnu.Program, names []string) (offset int64) {
	var previous []byte
	row, starred := make([]byte, 0, d.width), false
	flush := func() {
		repeats := !d.keepsRepeats && bytes.Equal(row, previous)
		if !repeats {
			d.row(offset, row)
		} else if !starred {
			p.Out.Text("*\n")
		}
		offset += int64(len(row))
		previous, row, starred = append(previous[:0], row...), row[:0], repeats
	}
	left := d.limit
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		if offset < d.skip {
			offset += in.Skip(d.skip - offset)
		}
		for source := bufio.NewReader(io.LimitReader(in, left)); ; flush() {
			n, err := io.ReadFull(source, row[len(row):d.width])
			if row, left = row[:len(row)+n], left-int64(n); err != nil {
				return
			}
		}
	})
	if d.missedTheData = offset < d.skip; len(row) > 0 {
		flush()
	}
	return offset
}

// A unit is one -t of od.
type unit struct {
	letter    byte
	size      int
	width     int // of one item
	showsText bool
}

// Od is od.
func Od(p *gnu.Program) {
	options, names := p.Parse("A|address-radix: j|skip-bytes: N|read-bytes: t|format: v|output-duplicates w|width? a b c d i l o s x")
	var units []unit
	for _, o := range options {
		text := map[string]string{"a": "a", "b": "o1", "c": "c", "d": "u2", "i": "d4", "l": "d8", "o": "o2", "s": "d2", "x": "x2", "t": o.Value}[o.Name]
		units = append(units, parseUnits(p, text)...)
	}
	if len(units) == 0 {
		units = parseUnits(p, "o2")
	}
	address, ok := map[string]string{"o": "%07o", "d": "%07d", "x": "%06x", "n": ""}[options.Value("A", "o")]
	if !ok {
		p.Fatalf("invalid output address radix '%s'; it must be one character from [doxn]", options.Value("A", ""))
	}
	d := dump{
		width: rowSize(p, options.Value("w", map[bool]string{true: "32", false: "16"}[options.Has("w")]), 1, "-w argument"), keepsRepeats: options.Has("v"),
		skip: p.Size(decimalOf(options.Value("j", "0")), "-j argument"), limit: p.Size(decimalOf(options.Value("N", "8E")), "-N argument"),
	}
	rowWidth := 0
	for _, u := range units {
		if rowWidth = max(rowWidth, (u.width+1)*(d.width/u.size)); d.width%u.size != 0 {
			p.Fatalf("invalid width %d for items of %d bytes", d.width, u.size)
		}
	}
	d.row = func(offset int64, data []byte) {
		label := ""
		if address != "" {
			label = gnu.Sprintf(address, offset)
		}
		for _, u := range units {
			p.Out.TextLine(label+u.spell(data, d.width/u.size, rowWidth), '\n')
			label = strings.Repeat(" ", len(label))
		}
	}
	end := d.run(p, names)
	if d.missedTheData {
		p.Fatalf("cannot skip past end of combined input")
	}
	if address != "" && (p.Status == 0 || end > 0) {
		p.Out.Printf(address+"\n", end)
	}
}

// decimalOf rewrites a hexadecimal or octal count.
func decimalOf(text string) string {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	return text
}

func parseUnits(p *gnu.Program, text string) (units []unit) {
	for rest := text; rest != ""; {
		u := unit{letter: rest[0], size: 1, width: 3}
		if rest = rest[1:]; u.letter != 'a' && u.letter != 'c' {
			var digits string
			if digits, rest = gnu.CutDigits(rest); digits == "" && strings.IndexAny(rest, "CSIL") == 0 {
				digits, rest = map[byte]string{'C': "1", 'S': "2", 'I': "4", 'L': "8"}[rest[0]], rest[1:]
			}
			u.size, _ = strconv.Atoi(cmp.Or(digits, "4"))
			u.width = map[byte]map[int]int{
				'd': {1: 4, 2: 6, 4: 11, 8: 20}, 'u': {1: 3, 2: 5, 4: 10, 8: 20}, 'o': {1: 3, 2: 6, 4: 11, 8: 22}, 'x': {1: 2, 2: 4, 4: 8, 8: 16},
			}[u.letter][u.size]
		}
		if u.width == 0 {
			p.Fatalf("invalid type string %s", p.Cite(text))
		}
		rest, u.showsText = strings.CutPrefix(rest, "z")
		units = append(units, u)
	}
	return units
}

// spell spreads a row's items, of which a full row has count, over width columns.
func (u unit) spell(data []byte, count, width int) string {
	var line []byte
	for i := 0; i*u.size < len(data); i++ {
		var word [8]byte
		copy(word[:u.size], data[i*u.size:])
		item := u.item(binary.LittleEndian.Uint64(word[:]))
		line = append(append(line, strings.Repeat(" ", width-width*(count-i-1)/count-len(line)-len(item))...), item...)
	}
	if u.showsText {
		return gnu.Sprintf("%-*s  >%s<", width, line, printable(data))
	}
	return string(line)
}

func (u unit) item(n uint64) string {
	switch b := byte(n); u.letter {
	case 'a':
		names := strings.Fields("nul soh stx etx eot enq ack bel bs ht nl vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us sp del")
		if b &= math.MaxInt8; b <= ' ' || b == math.MaxInt8 {
			return names[min(b, ' '+1)]
		}
		return string(b)
	case 'c':
		escaped := gnu.EscapeByte(b)
		switch {
		case b == 0:
			return `\0`
		case b >= ' ' && b <= '~':
			return string(b)
		case len(escaped) == 2:
			return escaped
		}
		return escaped[1:]
	case 'd':
		unused := 64 - 8*u.size
		return strconv.FormatInt(int64(n<<unused)>>unused, 10)
	case 'u':
		return strconv.FormatUint(n, 10)
	}
	return gnu.Sprintf("%0*"+string(u.letter), u.width, n)
}

func printable(data []byte) []byte {
	text := bytes.Clone(data)
	for i, b := range text {
		if b < ' ' || b > '~' {
			text[i] = '.'
		}
	}
	return text
}
