// Package syntax reads Dogwood source: Cedar rules with macros and temporal blocks. Parse returns rules
// with every macro expanded, or an Error that points at the text to change.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// File is a named text.
type File struct {
	Name string
	Text string
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewFile drops a byte order mark and gives every line the same ending.
func NewFile(name, text string) *File {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	return &File{Name: name, Text: text}
}

// Pos is a place in a file.
type Pos struct {
	File   *File
	Offset int
}

// Line counts from 1.
func (p Pos) Line() int { return strings.Count(p.File.Text[:p.Offset], "\n") + 1 }

// Error is a refusal or a warning, with its place.
type Error struct {
	At      Pos
	Message string
}

// Errorf makes an Error.
func Errorf(at Pos, format string, args ...any) *Error {
	return &Error{At: at, Message: fmt.Sprintf(format, args...)}
}

// Error gives the file, line and column, the message, and the line with a caret under the place.
func (e *Error) Error() string {
	const margin = 100
	text := e.At.File.Text
	before := []rune(text[strings.LastIndexByte(text[:e.At.Offset], '\n')+1 : e.At.Offset])
	after, _, _ := strings.Cut(text[e.At.Offset:], "\n")
	shown := printable(string(before[max(0, len(before)-margin):]))
	return fmt.Sprintf("%s:%d:%d: %s\n  %s%.*s\n  %s^", printable(e.At.File.Name), e.At.Line(), len(before)+1,
		printable(e.Message), shown, margin, printable(after), strings.Repeat(" ", utf8.RuneCountInString(shown)))
}

// printable keeps a file's text from steering the terminal that shows it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// Fail abandons the work in hand. The nearest deferred Catch returns the Error.
func Fail(at Pos, format string, args ...any) {
	panic(Errorf(at, format, args...))
}

// Catch turns Fail into an error. It must be deferred.
func Catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}
