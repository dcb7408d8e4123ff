package call

import (
	"encoding/base64"
	"strings"
)

// A Word is an argument or a path. It travels as base64, because JSON cannot
// hold bytes that are not UTF-8.
type Word string

// MarshalText implements encoding.TextMarshaler.
func (w Word) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(w)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Word) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	*w = Word(raw)
	return err
}

// Words travel as one Word, with a NUL after each.
type Words []string

// MarshalText implements encoding.TextMarshaler. As in exec, a word ends at
// its first NUL, so that one word never arrives as two.
func (w Words) MarshalText() ([]byte, error) {
	var joined strings.Builder
	for _, word := range w {
		word, _, _ = strings.Cut(word, "\x00")
		joined.WriteString(word)
		joined.WriteByte(0)
	}
	return Word(joined.String()).MarshalText()
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Words) UnmarshalText(text []byte) error {
	var joined Word
	err := joined.UnmarshalText(text)
	words := strings.Split(string(joined), "\x00")
	*w = words[:len(words)-1]
	return err
}
