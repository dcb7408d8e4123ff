package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Error is a refusal of a box.toml.
type Error struct {
	File    string
	Line    int
	Key     string // dotted; empty when the file does not parse
	Problem string // what is wrong, then the fix
}

func (e *Error) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s: %s", e.File, e.Line, e.Key, e.Problem)
}

// Refuse words a refusal that only another part can make, such as a kernel that lacks what a key needs.
// key is dotted, as in "tool.git.filesystem.write"; problem ends with the fix.
func (c *Config) Refuse(key, problem string) error {
	var tree map[string]any
	meta, _ := toml.Decode(c.Text, &tree)
	path := strings.Split(key, ".")
	// A label may itself hold dots.
	for _, written := range meta.Keys() {
		if strings.Join(written, ".") == key {
			path = written
		}
	}
	return c.refusal(fault{key: path, problem: problem})
}

// fault is a refusal whose line has not been looked up.
type fault struct {
	key     toml.Key
	entry   string // the array element at fault, if one is
	problem string
}

func (c *Config) refusal(f fault) *Error {
	return &Error{File: c.File, Line: lineOf(c.Text, f.key, f.entry), Key: f.key.String(), Problem: f.problem}
}

// lineOf finds the line of a key, or of the nearest table around it that the file writes out.
func lineOf(text string, key toml.Key, entry string) int {
	var top map[string]toml.Primitive
	meta, _ := toml.Decode(text, &top)
	for depth := len(key); depth > 0; depth-- {
		for _, written := range meta.Keys() {
			if len(written) >= depth && slices.Equal(written[:depth], key[:depth]) {
				return entryLine(text, position(&meta, top, written), entry)
			}
		}
	}
	return 1
}

// locator fails to decode, since the TOML library tells a key's position only in an error.
type locator struct{}

func (*locator) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func position(meta *toml.MetaData, level map[string]toml.Primitive, key toml.Key) int {
	value := level[key[0]]
	for _, name := range key[1:] {
		var inner map[string]toml.Primitive
		if meta.PrimitiveDecode(value, &inner) != nil || inner == nil {
			break
		}
		value = inner[name]
	}
	located, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &locator{}))
	return max(located.Position.Line, 1)
}

// entryLine moves from the line on which an array starts to the line that holds one of its strings.
func entryLine(text string, start int, entry string) int {
	if entry == "" {
		return start
	}
	for i, line := range strings.Split(text, "\n")[start-1:] {
		if strings.Contains(line, `"`+entry+`"`) || strings.Contains(line, "'"+entry+"'") {
			return start + i
		}
	}
	return start
}
