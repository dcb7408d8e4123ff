package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/glob"
)

// expandBraces yields each word that a word's braces stand for. The library's
// own expansion stops at 16,384 words, and {1..100000} is common.
func (s *shell) expandBraces(word *syntax.Word, yield func([]syntax.WordPart)) {
	split := *word
	hasBrace := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		literal, ok := part.(*syntax.Lit)
		return ok && strings.Contains(literal.Value, "{")
	})
	if hasBrace = hasBrace && s.options[braceexpand]; hasBrace && glob.TooDeep(unquotedText(word), '{', '}') {
		s.runaway("braces are nested over the limit of %d", glob.MaxDepth)
	}
	if !hasBrace || !syntax.SplitBraces(&split) {
		yield(word.Parts)
		return
	}
	count := 0
	s.alternatives(nil, split.Parts, func(parts []syntax.WordPart) {
		count++
		s.checkCount(count)
		yield(joinLiterals(parts))
	})
}

func unquotedText(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			text.WriteString(literal.Value)
		}
	}
	return text.String()
}

func (s *shell) alternatives(done, rest []syntax.WordPart, yield func([]syntax.WordPart)) {
	s.nest()
	defer s.unnest()
	for i, part := range rest {
		braces, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}
		done = slices.Concat(done, rest[:i])
		if braces.Sequence {
			sequence(braces.Elems, func(text string) {
				s.alternatives(append(done, &syntax.Lit{Value: text}), rest[i+1:], yield)
			})
			return
		}
		for _, choice := range braces.Elems {
			s.alternatives(done, slices.Concat(choice.Parts, rest[i+1:]), yield)
		}
		return
	}
	yield(slices.Concat(done, rest))
}

// joinLiterals lets ~/{a,b} and {~,/tmp}/x see their whole first component.
func joinLiterals(parts []syntax.WordPart) (joined []syntax.WordPart) {
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok && len(joined) > 0 {
			if previous, ok := joined[len(joined)-1].(*syntax.Lit); ok {
				joined[len(joined)-1] = &syntax.Lit{Value: previous.Value + literal.Value}
				continue
			}
		}
		joined = append(joined, part)
	}
	return joined
}

func sequence(bounds []*syntax.Word, yield func(string)) {
	low, high := bounds[0].Lit(), bounds[1].Lit()
	from, err := strconv.ParseInt(low, 10, 64)
	to, _ := strconv.ParseInt(high, 10, 64)
	format := "%d"
	for _, bound := range []string{low, high} {
		if digits := strings.TrimPrefix(bound, "-"); len(digits) > 1 && digits[0] == '0' {
			format = fmt.Sprintf("%%0%dd", max(len(low), len(high)))
		}
	}
	if err != nil {
		from, to, format = int64(low[0]), int64(high[0]), `\%c`
	}
	step := int64(1)
	if len(bounds) > 2 {
		n, _ := strconv.ParseInt(bounds[2].Lit(), 10, 64)
		step = max(n, -n, 1)
	}
	steps := uint64(max(from, to)-min(from, to)) / uint64(step)
	if from > to {
		step = -step
	}
	for yield(fmt.Sprintf(format, from)); steps > 0; steps-- {
		from += step
		yield(fmt.Sprintf(format, from))
	}
}
