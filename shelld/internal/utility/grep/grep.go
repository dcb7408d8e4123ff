// Package grep holds grep and rg.
package grep

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

const specification = "E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp e|regexp: f|file: i|y|ignore-case " +
	"no-ignore-case w|word-regexp x|line-regexp z|null-data s|no-messages v|invert-match m|max-count: b|byte-offset " +
	"n|line-number line-buffered H|with-filename h|no-filename label: o|only-matching q|quiet|silent binary-files: a|text I " +
	"d|directories: D|devices: r|recursive R|dereference-recursive include: exclude: exclude-from: exclude-dir: " +
	"L|files-without-match l|files-with-matches c|count Z|null B|before-context: A|after-context: C|context: # " +
	"group-separator: no-group-separator color|colour? U|binary"

// A matcher is a compiled set of patterns; see regex.Regexp.
type matcher interface {
	FindLine(text []byte, separator byte) (start, end int)
	Find(line []byte, from int) (start, end int)
	Width(text []byte) int
}

type grep struct {
	*gnu.Program
	matcher
	options gnu.Options

	ending                   byte
	limit                    int64
	before, after            int
	groupSeparator           string // with its newline; empty for none
	binaryFiles              string
	summary                  string // q, l, L or c: what is printed instead of lines
	invert, only             bool
	numbers, offsets, colors bool
	nulAfterName             bool
	ripgrep                  bool

	selected, printed bool // in any file so far
}

// With returns grep with an option before all others, as egrep is grep -E.
func With(option string) func(*gnu.Program) {
	return func(p *gnu.Program) {
		p.Name, p.Args = "grep", slices.Insert(slices.Clone(p.Args), 1, option)
		Grep(p)
	}
}

// Grep is grep.
func Grep(p *gnu.Program) {
	p.Trouble = 2
	options, operands := p.Parse(specification)
	patterns, names := patternsOf(p, options, operands)
	g := newGrep(p, options, compile(p, options, patterns))
	if g.limit > 0 || g.summary == "L" {
		g.searchAll(names)
	}
	g.finish()
}

func newGrep(p *gnu.Program, options gnu.Options, patterns matcher) *grep {
	g := &grep{
		Program: p, options: options, matcher: patterns, ending: options.Separator("z"),
		invert: options.Has("v"), only: options.Has("o"), numbers: options.Has("n"), offsets: options.Has("b"),
		colors: p.Colors(options), nulAfterName: options.Has("Z"), limit: math.MaxInt64,
	}
	g.readOptions()
	return g
}

func (g *grep) finish() {
	if !g.selected && g.Status == 0 {
		g.Status = 1
	}
}

func patternsOf(p *gnu.Program, options gnu.Options, operands []string) (patterns, names []string) {
	if !options.Has("e", "f") {
		if len(operands) == 0 {
			p.Notef("Usage: %s [OPTION]... PATTERNS [FILE]...\nTry '%[1]s --help' for more information.\n", p.Name)
			p.Exit(2)
		}
		return strings.Split(operands[0], "\n"), operands[1:]
	}
	for _, text := range options.Values("e") {
		patterns = append(patterns, strings.Split(text, "\n")...)
	}
	for _, name := range options.Values("f") {
		patterns = append(patterns, linesOf(p, name)...)
	}
	return patterns, operands
}

func linesOf(p *gnu.Program, name string) []string {
	data, err := p.ReadAll(name)
	if err != nil {
		p.Fatalf("%s: %v", name, err)
	}
	return gnu.SplitLines(data, '\n')
}

func compile(p *gnu.Program, options gnu.Options, patterns []string) matcher {
	syntax := options.Last("E", "F", "G", "P")
	for _, other := range []string{"E", "F", "G", "P"} {
		if other != syntax && options.Has(other) {
			p.Fatalf("conflicting matchers specified")
		}
	}
	how := regex.Options{
		Syntax:     map[string]regex.Syntax{"E": regex.Extended, "F": regex.Fixed}[syntax],
		IgnoreCase: options.Last("i", "no-ignore-case") == "i", UTF8: p.UTF8, Word: options.Has("w"), Whole: options.Has("x"),
	}
	if syntax == "P" && len(patterns) > 0 {
		return compilePerl(p, how, patterns)
	}
	re, err := p.Compile(how, patterns...)
	if err != nil {
		p.Fatalf("%s", err.Error())
	}
	return re
}

func (g *grep) readOptions() {
	options := g.options
	for _, name := range []string{options.Last("c"), options.Last("l", "L"), options.Last("q")} {
		if name != "" {
			g.summary = name
		}
	}
	if n, err := strconv.ParseInt(options.Value("m", "-1"), 10, 64); err != nil {
		g.Fatalf("invalid max count")
	} else if n >= 0 {
		g.limit = n
	}
	around := options.Value(options.Last("C", "#"), "0")
	length := func(name string) int {
		n, err := strconv.ParseUint(options.Value(name, around), 10, 62)
		if err != nil {
			g.Fatalf("%s: invalid context length argument", options.Value(name, around))
		}
		return int(n)
	}
	if g.before, g.after = length("B"), length("A"); g.summary != "" {
		g.before, g.after = 0, 0
	}
	if options.Has("A", "B", "C", "#") && options.Last("group-separator", "no-group-separator") != "no-group-separator" {
		g.groupSeparator = g.paint(colorSeparator, options.Value("group-separator", "--")) + "\n"
	}
	switch options.Last("a", "I", "binary-files") {
	case "a":
		g.binaryFiles = "text"
	case "I":
		g.binaryFiles = "without-match"
	default:
		g.binaryFiles = g.Choose("--binary-files", options.Value("binary-files", "binary"), "binary", "text", "without-match")
	}
}
