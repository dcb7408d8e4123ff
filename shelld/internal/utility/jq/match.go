package jq

import (
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"boxwood/shelld/internal/utility/gnu"
)

const maxCachedPatterns = 256

func (m *machine) regexp(pattern, flags string) (*regexp2.Regexp, error) {
	key := [2]string{pattern, flags}
	if re := m.regexps[key]; re != nil {
		return re, nil
	}
	options := regexp2.RE2
	for _, flag := range flags {
		option, ok := map[rune]regexp2.RegexOptions{'g': 0, 'n': 0, 's': 0, 'i': regexp2.IgnoreCase, 'x': regexp2.IgnorePatternWhitespace, 'p': regexp2.Singleline}[flag]
		if options |= option; !ok {
			return nil, failf("%s is not a valid modifier string", flags)
		}
	}
	re, err := regexp2.Compile(pattern, options, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, failf("%s is not a valid regex: %v", pattern, err)
	}
	if len(m.regexps) == maxCachedPatterns {
		clear(m.regexps)
	}
	re.MatchTimeout, m.regexps[key] = 10*time.Second, re
	return re, nil
}

// match takes a pattern, its flags, and whether only to test. Otherwise it gives an array of matches.
func (m *machine) match(v any, args []any) (any, error) {
	flags, _ := args[1].(string)
	for _, operand := range []any{v, args[0]} {
		if _, ok := operand.(string); !ok {
			return nil, failf("%s cannot be matched, as it is not a string", brief(operand))
		}
	}
	re, err := m.regexp(args[0].(string), flags)
	if err != nil {
		return nil, err
	}
	var matches []any
	found, err := re.FindStringMatch(v.(string))
	if truthy(args[2]) && err == nil {
		return found != nil, nil
	}
	for ; found != nil && err == nil; found, err = re.FindNextMatch(found) {
		if m.tick(); found.RuneLength > 0 || !strings.Contains(flags, "n") {
			matches = append(matches, describeMatch(found))
		}
		if len(matches) > 0 && !strings.Contains(flags, "g") {
			break
		}
	}
	if err != nil {
		return nil, failf("Regex failure: too much backtracking")
	}
	return matches, nil
}

func describeMatch(found *regexp2.Match) *object {
	var captures []any
	for _, group := range found.Groups()[1:] {
		var name any
		if group.Name != "" && !gnu.IsDigit(group.Name[0]) {
			name = group.Name
		}
		if len(group.Captures) == 0 {
			captures = append(captures, objectOf("offset", -1.0, "string", nil, "length", 0.0, "name", name))
		} else {
			captures = append(captures, objectOf("offset", float64(group.RuneIndex), "length", float64(group.RuneLength), "string", group.String(), "name", name))
		}
	}
	return objectOf("offset", float64(found.RuneIndex), "length", float64(found.RuneLength), "string", found.String(), "captures", captures)
}
