package awk

import (
	"bytes"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// A record is $0 and its fields. Either is worked out from the other only when it is asked for.
type record struct {
	whole     string
	fields    []value
	separator value  // FS when the record was set
	joint     string // OFS when a field was last set
	split     bool   // fields is current
	edited    bool   // whole is not
}

func (a *awk) setRecord(text string) {
	r := &a.current
	r.whole, r.separator, r.split, r.edited = text, *a.fieldSeparator, false, false
}

func (a *awk) record() string {
	if r := &a.current; r.edited {
		parts := make([]string, len(r.fields))
		size := 0
		for i, field := range r.fields {
			parts[i] = a.text(field)
			size += len(parts[i]) + len(r.joint)
		}
		a.Hold(size, "a record")
		r.whole, r.edited = strings.Join(parts, r.joint), false
	}
	return a.current.whole
}

func (a *awk) splitFields() []value {
	r := &a.current
	if r.split {
		return r.fields
	}
	switch separator := a.text(r.separator); {
	case a.fieldWidths.kind != unset:
		r.fields = a.cutWidths(r.fields[:0], r.whole)
	case a.fieldPattern.kind != unset:
		r.fields = findAll(r.fields[:0], r.whole, a.regexp(a.fieldPattern.text))
	case a.recordSeparator.text == "" && len(separator) == 1 && separator != " ":
		r.fields = a.split(r.fields[:0], strings.ReplaceAll(r.whole, "\n", separator), separator)
	default:
		r.fields = a.split(r.fields[:0], r.whole, separator)
	}
	r.split = true
	return r.fields
}

func (a *awk) field(i int) value {
	if i == 0 {
		return input(a.record())
	}
	if fields := a.splitFields(); i <= len(fields) {
		return fields[i-1]
	}
	return input("")
}

func (a *awk) resize(n int) {
	if n < 0 || n > maxElements {
		a.fail("NF set to %d, which is outside 0 to %d", n, maxElements)
	}
	r := &a.current
	for a.splitFields(); len(r.fields) < n; {
		r.fields = append(r.fields, input(""))
	}
	r.fields, r.joint, r.edited = r.fields[:n], a.text(*a.outputSeparator), true
}

func (a *awk) setField(i int, v value) {
	if i == 0 {
		a.setRecord(a.text(v))
		return
	}
	a.resize(max(i, len(a.splitFields())))
	a.current.fields[i-1] = v
}

func (a *awk) addField(fields []value, text string) []value {
	if len(fields) == maxElements {
		a.fail("there are more fields than the limit of %d", maxElements)
	}
	return append(fields, input(text))
}

// split cuts text as FS does.
func (a *awk) split(fields []value, text, separator string) []value {
	switch {
	case text == "":
	case separator == " ":
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && (text[i] > ' ' || !gnu.IsBlank(text[i]) && text[i] != '\n') {
				i++
			}
			if i > start {
				fields = a.addField(fields, text[start:i])
			}
		}
	case separator == "":
		for text != "" {
			size := a.offset(text, 1)
			fields, text = a.addField(fields, text[:size]), text[size:]
		}
	case len(separator) == 1:
		for field := range strings.SplitSeq(text, separator) {
			fields = a.addField(fields, field)
		}
	default:
		return a.splitAt(fields, text, a.regexp(separator))
	}
	return fields
}

func (a *awk) splitAt(fields []value, text string, re *regex.Regexp) []value {
	if text == "" {
		return fields
	}
	done := 0
	for start, end := range re.All(regex.View(text)) {
		if end > start {
			fields, done = a.addField(fields, text[done:start]), end
		}
	}
	return a.addField(fields, text[done:])
}

func findAll(fields []value, text string, re *regex.Regexp) []value {
	for start, end := range re.All(regex.View(text)) {
		if text != "" && len(fields) < maxElements {
			fields = append(fields, input(text[start:end]))
		}
	}
	return fields
}

func (a *awk) cutWidths(fields []value, text string) []value {
	for width := range strings.FieldsSeq(a.text(*a.fieldWidths)) {
		if skipped, rest, ok := strings.Cut(width, ":"); ok {
			text, width = text[a.offset(text, str(skipped).integer()):], rest
		}
		size := a.offset(text, str(width).integer())
		if width == "*" {
			size = len(text)
		}
		if text != "" {
			fields, text = append(fields, input(text[:size])), text[size:]
		}
	}
	return fields
}

// readRecord reads up to RS, and sets RT.
func (a *awk) readRecord(lines *gnu.Lines) (string, bool) {
	separator := a.text(*a.recordSeparator)
	if len(separator) == 1 {
		lines.Separator = separator[0]
		line, ok := lines.Next()
		if *a.terminator = str(separator); lines.Unended {
			*a.terminator = str("")
		}
		return string(line), ok
	}
	paragraphs := separator == ""
	if paragraphs {
		for separator = "\n\n+"; lines.More() && lines.Buffered()[0] == '\n'; {
			lines.Consume(1)
		}
	}
	for re, more := a.regexp(separator), lines.More(); len(lines.Buffered()) > 0; {
		text := lines.Buffered()
		start, end := len(text), len(text)
		for i, j := range re.All(text) {
			if j > i {
				start, end = i, j
				break
			}
		}
		if end < len(text) || !more { // a match at the end might go on
			if paragraphs {
				start = len(bytes.TrimRight(text[:start], "\n"))
			}
			*a.terminator = str(string(text[start:end]))
			lines.Consume(end)
			return string(text[:start]), true
		}
		// Each search starts afresh, so a long record is read in ever larger steps.
		for more = lines.Fill(); more && len(text) > gnu.ReadSize && len(lines.Buffered()) < 2*len(text); {
			more = lines.Fill()
		}
	}
	return "", false
}
