package regex

import "strings"

// Glob compiles wildcard patterns as fnmatch reads them, where * matches a slash
// too. Only IgnoreCase and UTF8 of the options count. A pattern with a faulty
// bracket expression matches nothing.
func Glob(options Options, patterns ...string) *Regexp {
	options = Options{Whole: true, IgnoreCase: options.IgnoreCase, UTF8: options.UTF8}
	translated := make([]string, len(patterns))
	for i, pattern := range patterns {
		translated[i] = translateGlob(pattern)
	}
	re, err := Compile(options, translated...)
	if err != nil {
		re, _ = Compile(options)
	}
	return re
}

func translateGlob(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		c := pattern[i]
		switch end := BracketEnd(pattern[i:], "!^"); {
		case c == '*':
			out.WriteString(".*")
		case c == '?':
			out.WriteByte('.')
		case end > 0 && pattern[i+1] == '!':
			out.WriteString("[^" + pattern[i+2:i+end])
			i += end - 1
		case end > 0:
			out.WriteString(pattern[i : i+end])
			i += end - 1
		default:
			if c == '\\' && i+1 < len(pattern) {
				i++
			}
			if strings.IndexByte(`\.[*^$`, pattern[i]) >= 0 {
				out.WriteByte('\\')
			}
			out.WriteByte(pattern[i])
		}
	}
	return out.String()
}

// BracketEnd returns the length of the bracket expression at the start of text,
// or 0 if there is none. One of negators may follow its opening bracket.
func BracketEnd(text, negators string) int {
	if len(text) < 3 || text[0] != '[' {
		return 0
	}
	first := 1
	if strings.IndexByte(negators, text[1]) >= 0 {
		first++
	}
	for i := first; i < len(text); i++ {
		if text[i] == ']' && i > first {
			return i + 1
		}
		if text[i] == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0 {
			if n := strings.Index(text[i+2:], text[i+1:i+2]+"]"); n >= 0 {
				i += n + 3
			}
		}
	}
	return 0
}

// MatchesSuffix tries a name, and what follows each slash in it.
func MatchesSuffix(pattern *Regexp, name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if pattern.MatchString(name) {
			return true
		}
	}
	return false
}
