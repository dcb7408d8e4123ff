package text

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

// The counts of wc, in the order in which it prints them.
const (
	countLines = iota
	countWords
	countChars
	countBytes
	countWidth
	countKinds
)

// Wc is wc.
func Wc(p *gnu.Program) {
	options, names := p.Parse("l|lines w|words m|chars c|bytes L|max-line-length files0-from:")
	wanted := [countKinds]bool{options.Has("l"), options.Has("w"), options.Has("m"), options.Has("c"), options.Has("L")}
	if wanted == [countKinds]bool{} {
		wanted = [countKinds]bool{countLines: true, countWords: true, countBytes: true}
	}
	list := options.Value("files0-from", "")
	if list != "" {
		data, err := p.ReadAll(list)
		p.Must(err, "cannot open %s for reading", list)
		if names = gnu.SplitLines(data, 0); len(names) == 0 {
			return
		}
	}
	width := 1
	if list != "-" {
		width = countColumns(p, gnu.OrStdin(names), wanted)
	}
	report := func(counts [countKinds]int64, name string) {
		gap := ""
		for kind, n := range counts {
			if wanted[kind] {
				p.Out.Text(gap)
				p.Out.Number(n, width)
				gap = " "
			}
		}
		if len(names) > 0 {
			p.Out.Text(" " + name)
		}
		p.Out.Byte('\n')
	}
	var total [countKinds]int64
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		counts := count(in, wanted, p.UTF8)
		if in.Err != nil {
			p.Failf("%s: %v", p.QuoteIfNeeded(in.Name), in.Err)
			in.Err = nil
		}
		report(counts, in.Name)
		for kind := range countWidth {
			total[kind] += counts[kind]
		}
		total[countWidth] = max(total[countWidth], counts[countWidth])
	})
	if len(names) > 1 {
		report(total, "total")
	}
}

// countColumns returns a width that holds any count of these files.
func countColumns(p *gnu.Program, names []string, wanted [countKinds]bool) int {
	numbers := 0
	for _, shown := range wanted {
		if shown {
			numbers += len(names)
		}
	}
	if numbers == 1 {
		return 1
	}
	width, total := 1, int64(0)
	results := p.StatEach(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "-" }), true)
	if len(results) < len(names) {
		info, err := p.Stdin.Stat()
		results = append(results, filegate.Result[fs.FileInfo]{Value: info, Err: err})
	}
	for _, result := range results {
		if result.Err == nil && result.Value.Mode().IsRegular() {
			total += result.Value.Size()
		} else if result.Err == nil {
			width = 7
		}
	}
	return max(width, len(strconv.FormatInt(total, 10)))
}

func count(in *gnu.Input, wanted [countKinds]bool, wide bool) [countKinds]int64 {
	var c counter
	if size, _ := in.Size(); size > gnu.ReadSize && wanted == [countKinds]bool{countBytes: true} {
		c.counts[countBytes] = in.Skip(size)
	}
	for block := range in.Blocks {
		c.counts[countBytes] += int64(len(block))
		c.counts[countLines] += int64(bytes.Count(block, []byte{'\n'}))
		switch {
		case wanted[countWidth] || wide && (wanted[countChars] || wanted[countWords]) && (len(c.partial) > 0 || !isASCII(block)):
			c.scan(block, wide)
		case wanted[countWords]:
			c.words(block)
			fallthrough
		default:
			c.counts[countChars] += int64(len(block))
		}
	}
	return c.counts
}

func isASCII(block []byte) bool {
	var all uint64
	for ; len(block) >= 8; block = block[8:] {
		all |= binary.LittleEndian.Uint64(block)
	}
	for _, b := range block {
		all |= uint64(b)
	}
	return all&0x8080808080808080 == 0
}

type counter struct {
	counts  [countKinds]int64
	inWord  uint8
	column  int64
	partial []byte // the start of a character that the last block cut
}

// words counts without a branch. An unprintable byte neither starts a word nor ends one.
func (c *counter) words(block []byte) {
	var starts, keeps [256]uint8
	for b := range 256 {
		if b > ' ' && b <= '~' {
			starts[b] = 1
		} else if !gnu.IsSpace(byte(b)) {
			keeps[b] = 1
		}
	}
	inWord, words := c.inWord, int64(0)
	for _, b := range block {
		words += int64(starts[b] &^ inWord)
		inWord = starts[b] | inWord&keeps[b]
	}
	c.inWord = inWord
	c.counts[countWords] += words
}

func (c *counter) scan(block []byte, wide bool) {
	if len(c.partial) > 0 {
		block, c.partial = append(c.partial, block...), nil
	}
	for len(block) > 0 {
		r, size := rune(block[0]), 1
		if r >= utf8.RuneSelf && wide {
			if !utf8.FullRune(block) {
				c.partial = bytes.Clone(block)
				return
			}
			r, size = utf8.DecodeRune(block)
		}
		block = block[size:]
		if r >= utf8.RuneSelf && size == 1 {
			if !wide {
				c.counts[countChars]++
			}
			continue
		}
		c.counts[countChars]++
		switch {
		case r == '\n' || r == '\r' || r == '\f':
			c.column, c.inWord = 0, 0
		case r == '\t':
			c.column, c.inWord = c.column+8-c.column%8, 0
		case unicode.IsSpace(r):
			c.column, c.inWord = c.column+int64(runewidth.RuneWidth(r)), 0
		case !unicode.IsControl(r):
			c.counts[countWords] += int64(1 - c.inWord)
			c.column, c.inWord = c.column+int64(runewidth.RuneWidth(r)), 1
		}
		c.counts[countWidth] = max(c.counts[countWidth], c.column)
	}
}
