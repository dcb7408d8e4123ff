package text

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// Nl is nl.
func Nl(p *gnu.Program) {
	options, names := p.Parse("b|body-numbering: f|footer-numbering: h|header-numbering: i|line-increment: n|number-format: " +
		"p|no-renumber s|number-separator: v|starting-line-number: w|number-width:")
	format, ok := map[string]string{"ln": "%-*d", "rn": "%*d", "rz": "%0*d"}[options.Value("n", "rn")]
	if !ok {
		p.Usagef("invalid line numbering format: %s", p.Cite(options.Value("n", "")))
	}
	width, separator := p.Count(options.Value("w", "6"), 1, "line number field width"), options.Value("s", "\t")
	first, step := p.Count(options.Value("v", "1"), math.MinInt, "starting line number"), p.Count(options.Value("i", "1"), math.MinInt, "line number increment")
	sections := map[string]func([]byte) bool{
		`\:\:\:`: numbering(p, options.Value("h", "n"), "header"), `\:\:`: numbering(p, options.Value("b", "t"), "body"), `\:`: numbering(p, options.Value("f", "n"), "footer"),
	}
	number, numbered, renumbers := first, sections[`\:\:`], !options.Has("p")
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		for line := range in.Lines('\n').All {
			switch section := sections[string(line)]; {
			case section != nil:
				if numbered, line = section, nil; renumbers {
					number = first
				}
			case numbered(line):
				p.Out.Printf(format+"%s", width, number, separator)
				number += step
			default:
				p.Out.Repeat(' ', width+len(separator))
			}
			p.Out.Line(line, '\n')
		}
	})
}

func numbering(p *gnu.Program, style, section string) func([]byte) bool {
	if pattern, ok := strings.CutPrefix(style, "p"); ok {
		re, err := p.Compile(regex.Options{UTF8: p.UTF8}, pattern)
		if err != nil {
			p.Fatalf("%s", err.Error())
		}
		return re.Match
	}
	if style != "a" && style != "t" && style != "n" {
		p.Usagef("invalid %s numbering style: %s", section, p.Cite(style))
	}
	return func(line []byte) bool { return style == "a" || style == "t" && len(line) > 0 }
}

// eachLine calls use with each line, and copies the newline after it.
func eachLine(p *gnu.Program, names []string, use func(line []byte)) {
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		lines := in.Lines('\n')
		for line := range lines.All {
			if use(line); !lines.Unended {
				p.Out.Byte('\n')
			}
		}
	})
}

// advance returns the column after the first character of text, and its size.
func advance(p *gnu.Program, column int, text []byte) (_, size int) {
	switch c := text[0]; {
	case c == '\t':
		return column + 8 - column%8, 1
	case c == '\b':
		return max(0, column-1), 1
	case c == '\r':
		return 0, 1
	case c < utf8.RuneSelf || !p.UTF8:
		return column + 1, 1
	}
	_, size = utf8.DecodeRune(text)
	return column + p.Columns(string(text[:size])), size
}

// Fold is fold.
func Fold(p *gnu.Program) {
	options, names := p.Parse("b|bytes s|spaces w|width: #")
	width := p.Count(options.Value(options.Last("w", "#"), "80"), 1, "number of columns")
	countsBytes, atSpaces := options.Has("b"), options.Has("s")
	eachLine(p, names, func(line []byte) {
		for at, column := 0, 0; at < len(line); {
			next, size := advance(p, column, line[at:])
			if countsBytes {
				next, size = column+1, 1
			}
			if next <= width || at == 0 {
				at, column = at+size, next
				continue
			}
			if atSpaces {
				at = cmp.Or(bytes.LastIndexAny(line[:at], " \t")+1, at)
			}
			p.Out.Line(line[:at], '\n')
			line, at, column = line[at:], 0, 0
		}
		p.Out.Bytes(line)
	})
}

// tabStops reads -t, and returns a function that gives the next stop after a column, or 0.
func tabStops(p *gnu.Program, options gnu.Options) func(column int) int {
	var stops []int
	for word := range strings.FieldsSeq(strings.ReplaceAll(options.Value(options.Last("t", "#"), "8"), ",", " ")) {
		stops = append(stops, p.Count(word, 1, "tab size"))
	}
	return func(column int) int {
		for _, stop := range stops {
			if len(stops) == 1 {
				return column + stop - column%stop
			} else if stop > column {
				return stop
			}
		}
		return 0
	}
}

// Expand is expand.
func Expand(p *gnu.Program) {
	options, names := p.Parse("i|initial t|tabs: #")
	nextStop, initial := tabStops(p, options), options.Has("i")
	eachLine(p, names, func(line []byte) {
		for column := 0; len(line) > 0 && (!initial || gnu.IsBlank(line[0])); {
			next, size := advance(p, column, line)
			if line[0] == '\t' {
				next = max(nextStop(column), column+1)
				p.Out.Repeat(' ', next-column)
			} else {
				p.Out.Bytes(line[:size])
			}
			line, column = line[size:], next
		}
		p.Out.Bytes(line)
	})
}

// Unexpand is unexpand.
func Unexpand(p *gnu.Program) {
	options, names := p.Parse("a|all first-only t|tabs: #")
	nextStop, all := tabStops(p, options), options.Has("a", "t") && !options.Has("first-only")
	eachLine(p, names, func(line []byte) {
		for column := 0; len(line) > 0 && (all || column == 0); {
			end, size := column, skipBlanks(line, 0)
			for _, c := range line[:size] {
				if end++; c == '\t' {
					end = max(end, nextStop(end-1))
				}
			}
			for stop := nextStop(column); stop > 0 && stop <= end && (size > 1 || line[0] == '\t'); stop = nextStop(stop) {
				p.Out.Byte('\t')
				column = stop
			}
			if p.Out.Repeat(' ', end-column); size == 0 {
				end, size = advance(p, column, line)
				p.Out.Bytes(line[:size])
			}
			line, column = line[size:], end
		}
		p.Out.Bytes(line)
	})
}
