// Package glob matches bash's patterns against text and against the file tree.
package glob

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"mvdan.cc/sh/v3/pattern"

	"boxwood/shelld/internal/escape"
)

// Options are the shell options that change what a pattern matches.
type Options struct {
	Extended, IgnoreCase bool
	// UTF8 puts the letters of every alphabet in [:alpha:] and its like.
	UTF8 bool
	// Killed ends a slow search through groups, whose result then means nothing.
	Killed <-chan struct{}
}

func (p Pattern) killed() bool {
	select {
	case <-p.options.Killed:
		return true
	default:
		return false
	}
}

// Pattern is a pattern in which a backslash quotes the next character. One that
// is malformed matches nothing.
type Pattern struct {
	text    string
	options Options
}

// New returns a pattern.
func New(text string, options Options) Pattern { return Pattern{text, options} }

// Quote makes text match itself alone.
func Quote(text string) string { return escape.Before(text, `\*?[]()|!@+^-#%`) }

// Literal returns the only text that p matches, if p has no wildcard.
func (p Pattern) Literal() (string, bool) {
	if pattern.HasMeta(p.text, 0) || p.hasGroup() {
		return "", false
	}
	if !strings.Contains(p.text, `\`) {
		return p.text, true
	}
	var text strings.Builder
	for i := 0; i < len(p.text); i++ {
		if p.text[i] == '\\' && i+1 < len(p.text) {
			i++
		}
		text.WriteByte(p.text[i])
	}
	return text.String(), true
}

func (p Pattern) exact() (string, bool) {
	if p.options.IgnoreCase {
		return "", false
	}
	return p.Literal()
}

func (p Pattern) hasGroup() bool {
	for i := 0; p.options.Extended && i+1 < len(p.text); i++ {
		if p.text[i] == '\\' {
			i++
		} else if p.text[i+1] == '(' && strings.IndexByte("?*+@!", p.text[i]) >= 0 {
			return true
		}
	}
	return false
}

// MaxDepth bounds the nesting of groups and of braces, on which the libraries take quadratic time.
// A deeper pattern is malformed, as its regular expression would be.
const MaxDepth = 1000

// TooDeep reports whether the unescaped brackets in text nest past MaxDepth.
func TooDeep(text string, opener, closer byte) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch text[i] {
		case '\\':
			i++
		case opener:
			depth++
		case closer:
			depth = max(0, depth-1)
		}
	}
	return depth > MaxDepth
}

// form is a regular expression around a pattern's, which stands for %.
type form struct {
	frame    string
	shortest bool
}

type key struct {
	Pattern
	form
}

type compiled struct {
	re *regexp.Regexp
	// negated is the first !(...) group, which no regular expression can say.
	negated *pattern.NegExtGlobGroup
}

var cache, _ = lru.New[key, compiled](512)

var (
	hasClass    = regexp.MustCompile(`\[[^\]]*\[:\w+:\]`)
	wideClasses = strings.NewReplacer("[:alpha:]", `\pL`, "[:alnum:]", `\pL\d`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`,
		"[:graph:]", `\pL\pM\pN\pP\pS`, "[:print:]", `\pL\pM\pN\pP\pS\p{Zs}`, "[:punct:]", `\pP\pS`)
)

func (p Pattern) compile(f form) compiled {
	p.options.Killed = nil
	c, ok := cache.Get(key{p, f})
	if ok {
		return c
	}
	if p.hasGroup() && TooDeep(p.text, '(', ')') {
		return c
	}
	var mode pattern.Mode
	for bit, on := range map[pattern.Mode]bool{
		pattern.Shortest: f.shortest, pattern.ExtendedOperators: p.options.Extended, pattern.NoGlobCase: p.options.IgnoreCase,
	} {
		if on {
			mode |= bit
		}
	}
	source, err := pattern.Regexp(p.text, mode)
	if negation, ok := errors.AsType[*pattern.NegExtGlobError](err); ok {
		c.negated = &negation.Groups[0]
	} else if err == nil {
		if p.options.UTF8 && hasClass.MatchString(source) {
			source = wideClasses.Replace(source)
		}
		if c.re, err = regexp.Compile(strings.Replace(f.frame, "%", source, 1)); err == nil && p.hasGroup() {
			c.re.Longest()
		}
	}
	if len(p.text) < 1024 {
		cache.Add(key{p, f}, c)
	}
	return c
}

// Match reports whether p matches all of text.
func (p Pattern) Match(text string) bool {
	if p.text == "*" {
		return true
	}
	if literal, ok := p.exact(); ok {
		return text == literal
	}
	c := p.compile(form{frame: `^(?:%)$`})
	if c.negated == nil {
		return c.re != nil && c.re.MatchString(text)
	}
	before := New(p.text[:c.negated.Start], p.options)
	group := New("@"+p.text[c.negated.Start+1:c.negated.End], p.options)
	after := New(p.text[c.negated.End:], p.options)
	for start := 0; start <= len(text) && !p.killed(); start++ {
		if !before.Match(text[:start]) {
			continue
		}
		for end := len(text); end >= start && !p.killed(); end-- {
			if after.Match(text[end:]) && !group.Match(text[start:end]) {
				return true
			}
		}
	}
	return false
}

// Prefix returns the length of the shortest or longest prefix that p matches, or -1.
func (p Pattern) Prefix(text string, longest bool) int {
	if literal, ok := p.exact(); ok {
		if strings.HasPrefix(text, literal) {
			return len(literal)
		}
		return -1
	}
	if p.hasGroup() {
		return p.search(text, longest, func(at int) bool { return p.Match(text[:at]) })
	}
	if re := p.compile(form{`^(?:%)`, !longest}).re; re != nil {
		if match := re.FindStringIndex(text); match != nil {
			return match[1]
		}
	}
	return -1
}

// Suffix returns the start of the shortest or longest suffix that p matches, or -1.
func (p Pattern) Suffix(text string, longest bool) int {
	if literal, ok := p.exact(); ok {
		if strings.HasSuffix(text, literal) {
			return len(text) - len(literal)
		}
		return -1
	}
	if p.hasGroup() {
		return p.search(text, !longest, func(at int) bool { return p.Match(text[at:]) })
	}
	frame := `^(?s:.*)(%)$`
	if longest {
		frame = `(%)$`
	}
	if re := p.compile(form{frame: frame}).re; re != nil {
		if match := re.FindStringSubmatchIndex(text); match != nil {
			return match[2]
		}
	}
	return -1
}

// search returns the first boundary between characters that fits, or -1.
func (p Pattern) search(text string, backwards bool, fits func(at int) bool) int {
	for i := 0; i <= len(text) && !p.killed(); i++ {
		at := i
		if backwards {
			at = len(text) - i
		}
		if (at == len(text) || utf8.RuneStart(text[at])) && fits(at) {
			return at
		}
	}
	return -1
}

// Find returns the bounds of the leftmost longest match, or -1 twice.
func (p Pattern) Find(text string) (start, end int) {
	if literal, ok := p.exact(); ok {
		if start = strings.Index(text, literal); start < 0 {
			return -1, -1
		}
		return start, start + len(literal)
	}
	c := p.compile(form{frame: `%`})
	if c.negated != nil {
		start = p.search(text, false, func(at int) bool {
			end = at + p.Prefix(text[at:], true)
			return end >= at
		})
		return start, end
	}
	if c.re != nil {
		if match := c.re.FindStringIndex(text); match != nil {
			return match[0], match[1]
		}
	}
	return -1, -1
}
