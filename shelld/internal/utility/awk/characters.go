package awk

import (
	"unicode/utf8"
	"unsafe"
)

// longText is the size from which a walk along a string's characters is worth remembering.
const longText = 256

// A bookmark is what is known of a long string's characters. A loop over them would otherwise start from the
// first at each turn.
type bookmark struct {
	text          string
	count         int // 0 until they have been counted
	index, offset int
}

type bookmarks struct {
	recent [4]bookmark
	next   int
}

func (b *bookmarks) of(text string) *bookmark {
	for i := range b.recent {
		if m := &b.recent[i]; len(m.text) == len(text) && unsafe.StringData(m.text) == unsafe.StringData(text) {
			return m
		}
	}
	b.next = (b.next + 1) % len(b.recent)
	b.recent[b.next] = bookmark{text: text}
	return &b.recent[b.next]
}

func (a *awk) length(text string) int {
	switch {
	case !a.UTF8:
		return len(text)
	case len(text) < longText:
		return utf8.RuneCountInString(text)
	}
	m := a.bookmarks.of(text)
	if m.count == 0 {
		m.count = utf8.RuneCountInString(text)
	}
	return m.count
}

// offset returns the size of the first n characters of text.
func (a *awk) offset(text string, n int) int {
	if !a.UTF8 {
		return max(0, min(n, len(text)))
	}
	for at := range text {
		if n--; n < 0 {
			return at
		}
	}
	return len(text)
}

// seek is offset for a place that may be far into the text.
func (a *awk) seek(text string, n int) int {
	if !a.UTF8 || n < longText {
		return a.offset(text, n)
	}
	m := a.bookmarks.of(text)
	for ; m.index < n && m.offset < len(text); m.index++ {
		_, size := utf8.DecodeRuneInString(text[m.offset:])
		m.offset += size
	}
	for ; m.index > n; m.index-- {
		_, size := utf8.DecodeLastRuneInString(text[:m.offset])
		m.offset -= size
	}
	return m.offset
}
