package shell

import (
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/glob"
)

// segment is a run of a field's text. Quoted text is never a wildcard.
type segment struct {
	text   string
	quoted bool
}

type field []segment

// render joins the segments, with quote applied to the quoted ones.
func (f field) render(quote func(string) string) string {
	if len(f) == 1 && (quote == nil || !f[0].quoted) {
		return f[0].text
	}
	var text strings.Builder
	for _, segment := range f {
		if segment.quoted && quote != nil {
			segment.text = quote(segment.text)
		}
		text.WriteString(segment.text)
	}
	return text.String()
}

func (f field) String() string { return f.render(nil) }

func (f field) pattern() string { return f.render(glob.Quote) }

func (f field) mayBePattern() bool {
	for _, segment := range f {
		if !segment.quoted && strings.ContainsAny(segment.text, "*?[(") {
			return true
		}
	}
	return false
}

// fields gathers what a word expands to, and splits it as it comes.
type fields struct {
	s *shell
	// splits is false where a word gives one string, as in an assignment.
	splits  bool
	done    []field
	current field
	// started says that the current field exists, even if it is empty.
	started bool
	// afterBlank says that white space has just ended a field.
	afterBlank bool
	// emptyList says that a "$@" with nothing in it has been expanded.
	emptyList bool
	size      int
}

func (f *fields) add(text string, quoted bool) {
	if text == "" {
		return
	}
	f.size += len(text)
	f.s.checkSize(f.size)
	f.current = append(f.current, segment{text, quoted})
	f.start()
}

func (f *fields) start() { f.started, f.afterBlank = true, false }

func (f *fields) end() {
	if f.started {
		f.done, f.current, f.started = append(f.done, f.current), nil, false
		f.s.checkCount(len(f.done))
	}
}

// addExpansion adds the result of an expansion, which is split unless quoted.
func (f *fields) addExpansion(text string, quoted bool) {
	if quoted || !f.splits {
		f.add(text, quoted)
		return
	}
	for separators := f.s.separators(); ; {
		at := strings.IndexAny(text, separators)
		if at < 0 {
			f.add(text, false)
			return
		}
		f.add(text[:at], false)
		if isBlank(text[at]) {
			f.afterBlank = f.afterBlank || f.started
		} else {
			f.started, f.afterBlank = f.started || !f.afterBlank, false
		}
		f.end()
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// addList adds $@ or $*, or an array's elements.
func (f *fields) addList(items []string, star, quoted bool) {
	separators := f.s.separators()
	_, size := utf8.DecodeRuneInString(separators)
	separator := separators[:size]
	// Under IFS=: an empty item is a field too.
	resplits := f.splits && !quoted && separator != "" && !isBlank(separator[0])
	if !f.splits || star && quoted || resplits {
		if !star && !resplits {
			separator = " "
		}
		for i, item := range items {
			if i > 0 {
				f.addExpansion(separator, quoted)
			}
			f.addExpansion(item, quoted)
		}
		return
	}
	f.emptyList = f.emptyList || len(items) == 0
	for i, item := range items {
		if i > 0 {
			f.end()
		}
		if f.addExpansion(item, quoted); quoted {
			f.start()
		}
	}
}

// separators is IFS.
func (s *shell) separators() string {
	if value, set := s.vars.Get("IFS").Get(first); set {
		return value
	}
	return defaultIFS
}
