package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/glob"
	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

// The expand package of mvdan.cc/sh differs from bash in ways that agents meet:
// "a$@", ${1+"$@"}, empty fields under IFS=:, ${x/#a/b}. So words are expanded here.

var first = variable.First

// setting is where the parts of a word stand.
type setting uint8

const (
	plain setting = 0
	// tilde: a leading ~ is a home. In a value, so is one after a colon.
	tilde setting = 1 << iota
	assigned
	// quoted is within double quotes, and document within a here-document too.
	quoted
	document
	// operand is the word of ${name:-word}, whose literal text is split too.
	operand
)

// expandWords gives a command's arguments.
func (s *shell) expandWords(words []*syntax.Word) []string {
	var args []string
	size := 0
	for _, word := range words {
		if text, ok := simpleText(word); ok {
			args = append(args, text)
			continue
		}
		s.expandBraces(word, func(parts []syntax.WordPart) {
			f := fields{s: s, splits: true, size: size}
			f.addParts(parts, tilde)
			f.end()
			for _, field := range f.done {
				args = s.appendMatches(args, field)
			}
			size = f.size
			s.checkCount(len(args))
			s.checkAlive()
		})
	}
	return args
}

func simpleText(word *syntax.Word) (string, bool) {
	if literal, ok := word.Parts[0].(*syntax.Lit); ok && len(word.Parts) == 1 {
		return literal.Value, !strings.ContainsAny(literal.Value, `\~{*?[`)
	}
	return "", false
}

func (s *shell) appendMatches(args []string, f field) []string {
	if s.options[noglob] || !f.mayBePattern() {
		return append(args, f.String())
	}
	search, text := s.globbing(), f.pattern()
	if _, literal := glob.New(text, search.Options).Literal(); literal {
		return append(args, f.String())
	}
	ignored := s.get("GLOBIGNORE")
	search.Dots = search.Dots || ignored != ""
	matches := search.Paths(text)
	for pattern := range strings.FieldsFuncSeq(ignored, func(r rune) bool { return r == ':' }) {
		matches = slices.DeleteFunc(matches, glob.New(pattern, search.Options).Match)
	}
	switch {
	case len(matches) > 0:
	case s.options[failglob]:
		s.abort("no match: %s", f)
	case !s.options[nullglob]:
		return append(args, f.String())
	}
	return append(args, matches...)
}

func (s *shell) globbing() glob.Search {
	return glob.Search{
		Files: s.files(), Options: s.patterns(s.options[nocaseglob]),
		Dots: s.options[dotglob], Star: s.options[globstar], Denied: func(err error) { s.complain("%v", err) },
	}
}

func (s *shell) expandField(word *syntax.Word, where setting) field {
	if word == nil {
		return nil
	}
	f := fields{s: s}
	f.addParts(word.Parts, where)
	return f.current
}

func (s *shell) expandAs(word *syntax.Word, where setting) string {
	if word != nil && len(word.Parts) == 1 {
		if text, ok := simpleText(word); ok {
			return text
		}
	}
	return s.expandField(word, where).String()
}

func (s *shell) expandString(word *syntax.Word) string { return s.expandAs(word, tilde) }

func (s *shell) expandValue(word *syntax.Word) string { return s.expandAs(word, tilde|assigned) }

func (s *shell) expandPattern(word *syntax.Word, options glob.Options) glob.Pattern {
	return glob.New(s.expandField(word, tilde).pattern(), options)
}

// expandText expands text as in a here-document.
func (s *shell) expandText(text string) string {
	if !strings.ContainsAny(text, "$`") {
		return text
	}
	defer s.descend()()
	word, err := script.Document(text)
	if err != nil {
		s.abort("%v", err)
	}
	return s.expandAs(word, quoted|document)
}

var leadingTabs = regexp.MustCompile("\n\t+")

func (s *shell) expandDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	delimiter := r.Word.Lit()
	expands := delimiter != "" && !strings.Contains(delimiter, `\`)
	f := fields{s: s}
	for i, part := range r.Hdoc.Parts {
		literal, ok := part.(*syntax.Lit)
		if !ok {
			f.addParts(r.Hdoc.Parts[i:i+1], quoted|document)
			continue
		}
		text := literal.Value
		if r.Op == syntax.DashHdoc {
			if text = leadingTabs.ReplaceAllString(text, "\n"); i == 0 {
				text = strings.TrimLeft(text, "\t")
			}
		}
		if expands {
			f.addLiteral(text, quoted|document)
		} else {
			f.add(text, true)
		}
	}
	return f.current.String()
}
