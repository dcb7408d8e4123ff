// Package sed is sed, with GNU's commands and escapes.
package sed

import (
	"os"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

const specification = "n|quiet|silent e|expression: f|file: E|r|regexp-extended i|in-place? l|line-length: " +
	"s|separate u|unbuffered z|null-data|zero-terminated follow-symlinks b|binary"

type editor struct {
	*gnu.Program
	code              []instruction
	quiet, unbuffered bool
	separator         byte
	width             int

	source  source
	out     *output
	outputs map[string]*output
	readers map[string]*gnu.Lines
	opened  []func()

	pattern, held, spare []byte
	ended, heldEnded     bool // the line had a separator
	number               int64
	replaced             bool
	appends              []*instruction
	lastRegexp           *regex.Regexp
	quitting             bool
	exitStatus           int
	spoiled              bool // some input could not be read
}

// Sed is sed.
func Sed(p *gnu.Program) {
	options, names := p.Parse(specification)
	e := &editor{
		Program: p, separator: options.Separator("z"), width: p.Count(options.Value("l", "70"), 0, "line length"),
		outputs: map[string]*output{}, readers: map[string]*gnu.Lines{}, heldEnded: true, unbuffered: options.Has("u"),
	}
	defer e.closeAll()
	names = e.load(options, names)
	e.out, p.Trouble = e.outputTo("/dev/stdout"), 4
	switch {
	case options.Has("i") && len(names) == 0:
		p.Warnf("no input files")
		p.Exit(4)
	case !options.Has("i", "s") || len(names) == 0:
		e.source.waiting, names = gnu.OrStdin(names), nil
		e.edit()
	}
	for i := 0; i < len(names) && !e.quitting; i++ {
		if e.source.waiting = names[i : i+1]; options.Has("i") {
			e.editInPlace(names[i], options)
		} else {
			e.edit()
		}
	}
	if p.Status == 0 {
		p.Status = e.exitStatus
	}
}

// load reads the script, and returns the operands that are left.
func (e *editor) load(options gnu.Options, operands []string) []string {
	p := &parser{editor: e, how: regex.Options{Dialect: regex.Sed, UTF8: e.UTF8}}
	if options.Has("E") {
		p.how.Syntax = regex.Extended
	}
	if !options.Has("e", "f") {
		if len(operands) == 0 {
			e.Notef("Usage: sed [OPTION]... {script-only-if-no-other-script} [input-file]...\n")
			e.Exit(1)
		}
		options, operands = append(options, gnu.Option{Name: "e", Value: operands[0]}), operands[1:]
	}
	for _, o := range options {
		if o.Name != "e" && o.Name != "f" {
			continue
		}
		if len(p.pieces) > 0 {
			p.script += "\n"
		}
		next := piece{start: len(p.script)}
		if o.Name == "f" {
			data, err := e.ReadAll(o.Value)
			if err != nil {
				e.Warnf("couldn't open file %s: %v", o.Value, err)
				e.Exit(4)
			}
			next.file, o.Value = o.Value, strings.TrimSuffix(string(data), "\n")
		}
		p.script, p.pieces = p.script+o.Value, append(p.pieces, next)
	}
	e.quiet = options.Has("n") || strings.HasPrefix(p.script, "#n\n")
	e.code = p.parse()
	return operands
}

func (e *editor) editInPlace(name string, options gnu.Options) {
	info, err := e.Files.Stat(name)
	if err == nil && options.Has("follow-symlinks") {
		name, err = e.Files.Realpath(name, true)
	}
	if err != nil {
		e.cannotRead(name, err)
		return
	}
	if !info.Mode().IsRegular() {
		e.Fatalf("couldn't edit %s: not a regular file", name)
	}
	draft := e.NewDraft(name, info.Mode())
	defer draft.Discard()
	e.out, e.spoiled = &output{Writer: e.NewWriter(draft), separator: e.separator}, false
	e.edit()
	if e.out.Flush(); e.spoiled {
		return
	}
	if suffix := options.Value("i", ""); suffix != "" {
		e.backUp(name, suffix, info.Mode())
	}
	if err := draft.Commit(); err != nil {
		e.Fatalf("couldn't write %s: %v", name, err)
	}
}

func (e *editor) backUp(name, suffix string, mode os.FileMode) {
	backup := name + suffix
	if strings.Contains(suffix, "*") {
		if backup = strings.ReplaceAll(suffix, "*", gnu.Base(name)); backup[0] != '/' {
			backup = filegate.Join(gnu.Dir(name), backup)
		}
	}
	original, err := e.Files.Open(name)
	if err == nil {
		defer func() { _ = original.Close() }()
		err = e.Save(backup, mode, original)
	}
	if err != nil {
		e.Fatalf("cannot rename %s: %v", name, err)
	}
}

// Substitute applies a script of s commands to a text, as tar --transform does.
func Substitute(program *gnu.Program, script, text string) string {
	e := &editor{Program: program, pattern: []byte(text), outputs: map[string]*output{}}
	defer e.closeAll()
	e.out = e.outputTo("/dev/stdout")
	p := &parser{editor: e, script: script, pieces: []piece{{}}, how: regex.Options{Dialect: regex.Sed, UTF8: e.UTF8}}
	for _, in := range p.parse() {
		if in.name != 's' {
			e.Fatalf("Invalid transform expression")
		}
		e.substitute(in.substitution)
	}
	return string(e.pattern)
}
