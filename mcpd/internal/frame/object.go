package frame

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Object is a JSON object whose members are not decoded.
type Object map[string]jsontext.Value

// ObjectOf splits a value into its members. It is empty for anything but an object.
func ObjectOf(value []byte) Object {
	object, err := read(value, nil, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil
	}
	return object
}

// Has reports whether a member is there and not null.
func (o Object) Has(name string) bool { return o[name] != nil && o[name].Kind() != 'n' }

// String returns a member that is a string, or "".
func (o Object) String(name string) string { return text(o[name]) }

func text(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	unquoted, _ := jsontext.AppendUnquote(nil, value)
	return string(unquoted)
}

// Fold gives one spelling for all the names that some parser takes for the same: Go's encoding/json
// ignores case, and a parser in C stops at a NUL.
func Fold(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	return strings.ToLower(strings.ToUpper(name))
}

// Spelled refuses a member that is one of the known names in another spelling.
func (o Object) Spelled(known ...string) error {
	for name := range o {
		folded := Fold(name)
		for _, right := range known {
			if name != right && strings.EqualFold(folded, right) {
				return Ambiguous(name, right)
			}
		}
	}
	return nil
}

// read splits an object in one pass, and with it the members that inner names. The decoder refuses a
// repeated name at any depth. With an error, it returns the members that came before.
func read(data []byte, inner map[string]*Object, options ...jsontext.Options) (Object, error) {
	// The decoder reads a bytes.Buffer in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), options...)
	object, err := members(decoder, data, inner)
	if err != nil {
		return object, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return object, errors.New("text follows the frame")
	}
	return object, nil
}

func members(decoder *jsontext.Decoder, data []byte, inner map[string]*Object) (Object, error) {
	if open, err := decoder.ReadToken(); err != nil {
		return nil, err
	} else if open.Kind() != '{' {
		return nil, errors.New("a frame must be a JSON object")
	}
	object := Object{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return object, err
		}
		name, start := token.String(), decoder.InputOffset()
		if split := inner[name]; split != nil && decoder.PeekKind() == '{' {
			*split, err = members(decoder, data, nil)
		} else {
			_, err = decoder.ReadValue()
		}
		if err != nil {
			return object, err
		}
		object[name] = bytes.TrimLeft(data[start:decoder.InputOffset()], ": \t\r\n")
	}
	_, err := decoder.ReadToken()
	return object, err
}
