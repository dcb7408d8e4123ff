package grep

import (
	"regexp"
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/regex"
)

// An ignoreRule is a line of a .gitignore, or a -g.
type ignoreRule struct {
	pattern          *regex.Regexp
	negated, dirOnly bool
}

// An ignoreList is the rules of one directory, which see paths from there.
type ignoreList struct {
	rules []ignoreRule
	// A path of the walk becomes one from the directory by losing strip and gaining prefix.
	strip, prefix string
	parent        *ignoreList
}

func (l *ignoreList) add(line string, ignoreCase bool) {
	var r ignoreRule
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	var err error
	how := regex.Options{Syntax: regex.Extended, Whole: true, IgnoreCase: ignoreCase}
	if r.pattern, err = regex.Compile(how, translateIgnore(strings.TrimPrefix(line, "/"))); err == nil {
		l.rules = append(l.rules, r)
	}
}

func (l *ignoreList) addFile(text string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' {
			l.add(line, false)
		}
	}
}

// match returns the last rule that matches, in the nearest list that has one.
func (l *ignoreList) match(path string, isDir bool) *ignoreRule {
	for ; l != nil; l = l.parent {
		relative := l.prefix + strings.TrimPrefix(path, l.strip)
		for i, r := range slices.Backward(l.rules) {
			if (isDir || !r.dirOnly) && r.pattern.MatchString(relative) {
				return &l.rules[i]
			}
		}
	}
	return nil
}

func translateIgnore(glob string) string {
	var out strings.Builder
	for braces := 0; glob != ""; {
		size, spelled := 1, glob[:1]
		switch end := regex.BracketEnd(glob, "!^"); {
		case strings.HasPrefix(glob, "**/"):
			size, spelled = 3, "(.*/)?"
		case glob == "**":
			size, spelled = 2, ".*"
		case spelled == "*":
			spelled = "[^/]*"
		case spelled == "?":
			spelled = "[^/]"
		case end > 0:
			size, spelled = end, strings.Replace(glob[:end], "[!", "[^", 1)
		case spelled == "{":
			braces, spelled = braces+1, "("
		case spelled == "}" && braces > 0:
			braces, spelled = braces-1, ")"
		case spelled == "," && braces > 0:
			spelled = "|"
		case spelled == `\` && len(glob) > 1:
			size, spelled = 2, regexp.QuoteMeta(glob[1:2])
		default:
			spelled = regexp.QuoteMeta(spelled)
		}
		out.WriteString(spelled)
		glob = glob[size:]
	}
	return out.String()
}
