// Package awk is awk, with the extensions of gawk that are in common use. It
// compiles a program to closures. It is written here because the interpreters
// that Go has open files and start commands themselves, with no way to put the
// file gate and the shell in between.
package awk

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

type awk struct {
	*gnu.Program
	actions map[string][]statement
	globals map[string]*value

	// The variables that the interpreter reads or sets all the time.
	fieldSeparator, recordSeparator, outputSeparator, outputEnding  *value
	convFormat, outputFormat, ignoreCase, fieldPattern, fieldWidths *value
	records, fileRecords, terminator                                *value

	current      record
	locals       []value
	stack        []value // the arguments of built-in functions
	returned     value
	depth, ticks int
	status       int
	grower       gnu.Grower[byte]
	bookmarks    bookmarks
	regexps      map[string]*regex.Regexp
	random       rand.PCG
	seed         float64

	argument            int // the index in ARGV of the current file
	hadFile             bool
	file                *gnu.Input
	lines               *gnu.Lines
	streams             map[string]*stream
	opened              int
	errors              *gnu.Writer
	inPlace, onTerminal bool
	draft               *gnu.Draft
	standardOut         *gnu.Writer // while Out goes to the draft
}

// Awk is awk.
func Awk(p *gnu.Program) {
	p.Trouble = 2
	options, operands := p.Parse("+ F|field-separator: v|assign: f|file: e|source: i|include:")
	a := newAwk(p)
	defer a.closeAll()
	source := ""
	for _, o := range options {
		switch o.Name {
		case "F":
			*a.fieldSeparator = str(unescape(o.Value))
		case "v":
			if !a.assign(o.Value) {
				p.Usagef("`%s' argument to `-v' not in `var=value' form", o.Value)
			}
		case "e":
			source += o.Value + "\n"
		case "i":
			if a.inPlace = true; o.Value != "inplace" {
				p.Fatalf("fatal: the only library that -i has is inplace")
			}
		case "f":
			data, err := p.ReadAll(o.Value)
			if err != nil {
				p.Fatalf("fatal: cannot open source file `%s' for reading: %v", o.Value, err)
			}
			source += strings.TrimPrefix(string(data), "\ufeff") + "\n"
		}
	}
	if !options.Has("e", "f") {
		if len(operands) == 0 {
			p.Usagef("no program given")
		}
		source, operands = operands[0], operands[1:]
	}
	for i, arg := range append([]string{p.Name}, operands...) {
		*a.cell(a.arrayIn(a.global("ARGV")), strconv.Itoa(i)) = input(arg)
	}
	*a.global("ARGC") = whole(1 + len(operands))
	a.actions = a.parse(source)
	a.run()
	p.Status = a.status
}

func newAwk(p *gnu.Program) *awk {
	a := &awk{Program: p, globals: map[string]*value{}, regexps: map[string]*regex.Regexp{}, streams: map[string]*stream{}, errors: p.NewWriter(p.Stderr)}
	a.onTerminal = p.Stdout.IsTerminal()
	set := func(name string, v value) *value {
		*a.global(name) = v
		return a.global(name)
	}
	a.fieldSeparator, a.recordSeparator = set("FS", str(" ")), set("RS", str("\n"))
	a.outputSeparator, a.outputEnding = set("OFS", str(" ")), set("ORS", str("\n"))
	a.convFormat, a.outputFormat = set("CONVFMT", str("%.6g")), set("OFMT", str("%.6g"))
	a.records, a.fileRecords, a.ignoreCase = set("NR", num(0)), set("FNR", num(0)), set("IGNORECASE", num(0))
	a.fieldPattern, a.fieldWidths, a.terminator = a.global("FPAT"), a.global("FIELDWIDTHS"), a.global("RT")
	set("SUBSEP", str("\x1c"))
	set("RSTART", num(0))
	set("RLENGTH", num(-1))
	for _, pair := range p.Env {
		name, text, _ := strings.Cut(pair, "=")
		*a.cell(a.arrayIn(a.global("ENVIRON")), name) = input(text)
	}
	return a
}

func (a *awk) global(name string) *value {
	if a.globals[name] == nil {
		a.globals[name] = &value{}
	}
	return a.globals[name]
}

func (a *awk) fail(format string, args ...any) {
	where := ""
	if a.file != nil {
		where = gnu.Sprintf("(FILENAME=%s FNR=%d) ", a.file.Name, a.fileRecords.integer())
	}
	a.Fatalf("cmd. line:1: %sfatal: %s", where, gnu.Sprintf(format, args...))
}

func (a *awk) tick() {
	if a.ticks++; a.ticks%4096 == 0 {
		a.CheckAlive()
	}
}

// guarded runs a statement, and takes a next or an exit in a function as its own.
func (a *awk) guarded(s statement) (ending flow) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case skipping:
			ending, a.locals, a.depth, a.stack = flow(problem), nil, 0, nil
		default:
			panic(problem)
		}
	}()
	return s()
}

func (a *awk) run() {
	ending, rules := a.guarded(sequence(a.actions["BEGIN"])), sequence(a.actions[""])
	delete(a.actions, "BEGIN")
	for ending != flowExit && len(a.actions) > 0 {
		ending = a.guarded(func() flow {
			if ending == flowNextFile && a.file != nil {
				a.endFile()
			}
			for {
				text, ok := a.nextRecord()
				if !ok {
					return flowExit
				}
				a.setRecord(text)
				if ending := rules(); ending > flowNext {
					return ending
				}
			}
		})
	}
	if a.draft != nil {
		a.guarded(func() flow {
			a.endFile()
			return flowOn
		})
	}
	a.guarded(sequence(a.actions["END"]))
}
