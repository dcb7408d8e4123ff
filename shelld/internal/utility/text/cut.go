package text

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
)

// A span is the positions from start up to but not including end, counted from 0.
type span struct{ start, end int }

// Cut is cut.
func Cut(p *gnu.Program) {
	options, names := p.Parse("b|bytes: c|characters: d|delimiter: f|fields: n complement s|only-delimited output-delimiter: z|zero-terminated")
	unit := options.Last("b", "c", "f")
	delimiter := cmp.Or(options.Value("d", "\t"), "\x00")
	switch lists := len(options.Values("b")) + len(options.Values("c")) + len(options.Values("f")); {
	case lists == 0:
		p.Usagef("you must specify a list of bytes, characters, or fields")
	case lists > 1:
		p.Usagef("only one list may be specified")
	case len(delimiter) > 1 && (!p.UTF8 || utf8.RuneCountInString(delimiter) > 1):
		p.Usagef("the delimiter must be a single character")
	case unit != "f" && options.Has("d"):
		p.Usagef("an input delimiter may be specified only when operating on fields")
	case unit != "f" && options.Has("s"):
		p.Usagef("suppressing non-delimited lines makes sense\n\tonly when operating on fields")
	}
	c := cutter{out: p.Out, spans: parseSpans(p, options.Value(unit, ""), unit == "f"), delimiter: []byte(delimiter), ending: options.Separator("z")}
	if options.Has("complement") {
		c.spans = complement(c.spans)
	}
	if unit != "f" {
		delimiter = ""
	}
	c.joint, c.onlyDelimited = options.Value("output-delimiter", delimiter), options.Has("s")
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		if unit == "f" && delimiter == string(c.ending) { // the lines are the fields
			c.fields(bytes.TrimSuffix(in.All(), c.delimiter))
			return
		}
		for line := range in.Lines(c.ending).All {
			if unit == "f" {
				c.fields(line)
			} else {
				c.positions(line, unit == "c" && p.UTF8 && !isASCII(line))
			}
		}
	})
}

func parseSpans(p *gnu.Program, list string, fields bool) []span {
	invalid, zero := "invalid byte/character position", "byte/character positions are numbered from 1"
	if fields {
		invalid, zero = "invalid field value", "fields are numbered from 1"
	}
	position := func(text string, otherwise int) int {
		if _, rest := gnu.CutDigits(text); rest != "" {
			p.Usagef("%s %s", invalid, p.Cite(rest))
		}
		n, _ := strconv.Atoi(cmp.Or(text, strconv.Itoa(otherwise)))
		if n == 0 {
			p.Usagef("%s", zero)
		}
		return n
	}
	var spans []span
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ","), ",") {
		first, last, isRange := strings.Cut(item, "-")
		if item == "-" {
			p.Usagef("invalid range with no endpoint: -")
		}
		if !isRange {
			last = cmp.Or(first, "0")
		}
		s := span{position(first, 1) - 1, position(last, math.MaxInt)}
		if s.end <= s.start {
			p.Usagef("invalid decreasing range")
		}
		spans = append(spans, s)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:1]
	for _, s := range spans[1:] {
		if last := &merged[len(merged)-1]; s.start < last.end {
			last.end = max(last.end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func complement(spans []span) (gaps []span) {
	from := 0
	for _, s := range append(spans, span{math.MaxInt, math.MaxInt}) {
		if s.start > from {
			gaps = append(gaps, span{from, s.start})
		}
		from = s.end
	}
	return gaps
}

type cutter struct {
	out           *gnu.Writer
	spans         []span
	delimiter     []byte
	joint         string
	ending        byte
	onlyDelimited bool
}

func (c *cutter) positions(line []byte, wide bool) {
	chars, offset := 0, 0
	reach := func(position int) int {
		if !wide {
			return min(position, len(line))
		}
		for ; chars < position && offset < len(line); chars++ {
			_, size := utf8.DecodeRune(line[offset:])
			offset += size
		}
		return offset
	}
	for i, s := range c.spans {
		start := reach(s.start)
		if start == len(line) {
			break
		}
		if i > 0 {
			c.out.Text(c.joint)
		}
		c.out.Bytes(line[start:reach(s.end)])
	}
	c.out.Byte(c.ending)
}

func (c *cutter) fields(line []byte) {
	spans, joint := c.spans, ""
	for index, more := 0, true; more && (len(spans) > 0 || index == 0); index++ {
		var field []byte
		if field, line, more = bytes.Cut(line, c.delimiter); index == 0 && !more {
			if !c.onlyDelimited {
				c.out.Line(field, c.ending)
			}
			return
		}
		if len(spans) > 0 && index >= spans[0].start {
			c.out.Text(joint)
			c.out.Bytes(field)
			if joint = c.joint; index+1 == spans[0].end {
				spans = spans[1:]
			}
		}
	}
	c.out.Byte(c.ending)
}
