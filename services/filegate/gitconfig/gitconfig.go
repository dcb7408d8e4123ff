// Package gitconfig tells a change to a repository's config that can make git run nothing, as `git push
// -u` makes, from every other change. It reads no more of the format than git writes: a line in any other
// form must stay as it is, in its section.
package gitconfig

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var patterns = sync.OnceValue(func() (p struct{ header, setting *regexp.Regexp }) {
	p.header = regexp.MustCompile(`^\[([a-z]+)(?: "([^"\\\x00-\x1f]+)")?\]$`)
	p.setting = regexp.MustCompile(`^\t([a-zA-Z]+) = ([^"\\!\x00-\x1f]+)$`)
	return p
})

// OnlyTracking reports whether two configs differ in nothing but which branch of a known remote each
// branch follows, and in the author's name and address.
func OnlyTracking(before, after string) bool {
	return slices.Equal(rest(before, before), rest(after, before))
}

// line is a line that may matter, and the heading of its section.
type line struct{ heading, text string }

func rest(config, known string) []line {
	var lines []line
	var heading, section string
	continued := false
	for text := range strings.SplitSeq(config, "\n") {
		header := patterns().header.FindStringSubmatch(text)
		switch {
		case continued:
			// This is part of a value, unless the line before was a comment. So the section is in doubt.
			section = ""
		case header != nil:
			heading, section = text, header[1]
			continue
		case text == "" || inert(section, text, known):
			continue
		case strings.Contains(text, "["):
			section = ""
		}
		lines = append(lines, line{heading, text})
		continued = strings.HasSuffix(strings.TrimSuffix(text, "\r"), `\`)
	}
	return lines
}

func inert(section, text, known string) bool {
	setting := patterns().setting.FindStringSubmatch(text)
	if setting == nil {
		return false
	}
	switch section + "." + setting[1] {
	case "user.name", "user.email", "branch.merge", "branch.rebase":
		return true
	case "branch.remote", "branch.pushRemote":
		// git takes any other name for a path, where a repository with hooks may have been planted.
		return setting[2] == "." || strings.Contains("\n"+known, "\n[remote \""+setting[2]+"\"]\n")
	}
	return false
}
