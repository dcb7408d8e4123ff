// Package script turns text into syntax trees and back, in bash's manner.
package script

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// MaxSize bounds a script.
	MaxSize = 16 << 20
	// maxFrames is room for about 1,000 levels of nesting. The parser recurses,
	// and a Go stack that overflows takes the whole daemon with it.
	maxFrames = 8000
)

// Error is a syntax error.
type Error struct {
	Line int
	Text string
	// Incomplete says that more input could cure it.
	Incomplete bool
	offset     int
}

func (e *Error) Error() string { return "syntax error: " + e.Text }

// Line is the statements that bash reads before it runs any of them.
type Line []*syntax.Stmt

// Parse returns the lines before the first error, and that error. The text of
// a script that is still arriving is not final.
func Parse(text string, final bool) (lines []Line, problem *Error) {
	// A function in the environment is parsed before any shell can contain a fault.
	defer func() {
		if cause := recover(); cause != nil {
			lines, problem = nil, &Error{Line: 1, Text: fmt.Sprint("internal error: ", cause)}
		}
	}()
	if len(text) > MaxSize {
		return nil, &Error{Line: 1, Text: fmt.Sprintf("the script is over the limit of %d MiB", MaxSize>>20)}
	}
	text, disguised := disguise(text)
	text, statements, err := parseAsBash(text, final)
	for i, statement := range statements {
		if disguised {
			undisguise(statement)
		}
		if i == 0 || !continues(text, statements[i-1], statement.Pos()) {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], statement)
	}
	if err != nil && len(lines) > 0 && !endsLine(text, statements[len(statements)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines, err
}

// parseAsBash respells the text until the parser reads it as bash does.
func parseAsBash(text string, final bool) (respelled string, statements []*syntax.Stmt, err *Error) {
	for budget := maxRepairBytes; ; budget -= len(text) {
		if text = settleBackslashes(text, &budget); budget < 0 {
			return text, nil, &Error{Line: 1, Text: "the script has too many unusual constructs for its length; split it"}
		}
		statements, err = parse(text)
		next, sound, problem := misreadDocument(text, statements)
		if problem != nil {
			return text, statements[:sound], problem
		}
		if next == "" && err != nil && (final || !err.Incomplete) {
			next = repair(text, err, final)
		}
		if next == "" {
			return text, statements, err
		}
		text = next
	}
}

func continues(text string, previous *syntax.Stmt, next syntax.Pos) bool {
	start, end := previous.End().Offset(), next.Offset()
	return previous.Semicolon.IsValid() && (start > end || !strings.Contains(text[start:end], "\n"))
}

func endsLine(text string, statement *syntax.Stmt) bool {
	return startsBlankLine(text[min(int(statement.End().Offset()), len(text)):])
}

func parse(text string) (statements []*syntax.Stmt, problem *Error) {
	// The parser goes on yielding after an error, so this loop never breaks.
	for statement, err := range syntax.NewParser().StmtsSeq(guard(text)) {
		if err != nil && problem == nil {
			problem = describe(err)
		} else if problem == nil {
			statements = append(statements, statement)
		}
	}
	if strings.Contains(text, "\\`") {
		for _, statement := range statements {
			reparseBackquotes(text, statement)
		}
	}
	return statements, problem
}

func describe(err error) *Error {
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		// The parser does not count a quoted here-document that is still open.
		incomplete := e.Incomplete || strings.HasPrefix(e.Text, unclosedDocument)
		return &Error{Line: int(e.Pos.Line()), Text: e.Text, Incomplete: incomplete, offset: int(e.Pos.Offset())}
	}
	if e, ok := errors.AsType[syntax.LangError](err); ok {
		return &Error{Line: int(e.Pos.Line()), Text: e.Feature + " are not bash", offset: int(e.Pos.Offset())}
	}
	return &Error{Line: 1, Text: err.Error()}
}

// Document parses text as the body of a here-document. Empty text gives nil.
func Document(text string) (*syntax.Word, error) {
	text, disguised := disguise(text)
	word, err := syntax.NewParser().Document(guard(text))
	if err != nil {
		return nil, describe(err)
	}
	if disguised {
		undisguise(word)
	}
	return word, nil
}

// shallowReader fails once the parser that reads from it has recursed too far.
type shallowReader struct {
	io.Reader
	limit int
}

// guard lets a text through that is too short to nest deeply.
func guard(text string) io.Reader {
	if len(text) < 1000 {
		return strings.NewReader(text)
	}
	depth := 64
	for deeperThan(depth) {
		depth += depth / 8
	}
	return shallowReader{strings.NewReader(text), depth + maxFrames}
}

func deeperThan(frames int) bool { return runtime.Callers(frames, make([]uintptr, 1)) > 0 }

func (r shallowReader) Read(p []byte) (int, error) {
	if deeperThan(r.limit) {
		return 0, errors.New("nested too deeply")
	}
	return r.Reader.Read(p)
}
