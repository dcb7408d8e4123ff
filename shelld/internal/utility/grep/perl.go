package grep

import (
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

const (
	perlTimeLimit = 10 * time.Second // for one line
	keepGroup     = "grepKeep"       // stands where \K did
)

// perl matches -P patterns with regexp2, which reads runes.
type perl struct {
	*gnu.Program
	re      *regexp2.Regexp
	filter  *regex.Regexp // finds the lines that are worth trying
	runes   []rune
	offsets []int // of each rune in the line, and of its end
}

func compilePerl(p *gnu.Program, how regex.Options, patterns []string) matcher {
	if len(patterns) > 1 {
		p.Fatalf("the -P option only supports a single pattern")
	}
	pattern := translatePerl(patterns[0])
	switch {
	case how.Whole:
		pattern = "^(?:" + pattern + ")$"
	case how.Word:
		pattern = `(?<!\w)(?:` + pattern + `)(?!\w)`
	}
	flags := regexp2.RE2
	if how.IgnoreCase {
		flags |= regexp2.IgnoreCase
	}
	m := &perl{Program: p}
	m.decode([]byte(pattern))
	re, err := regexp2.Compile(string(m.runes), flags, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		p.Fatalf("%s", err.Error())
	}
	re.MatchTimeout, m.re = perlTimeLimit, re
	m.filter = looseFilter(patterns[0], how.IgnoreCase)
	m.filter.Alive = p.CheckAlive
	return m
}

// translatePerl rewrites the parts of PCRE that regexp2 spells otherwise.
func translatePerl(pattern string) string {
	var out strings.Builder
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch rest := pattern[i:]; {
		case strings.HasPrefix(rest, `\Q`):
			quoted, _, _ := strings.Cut(rest[2:], `\E`)
			out.WriteString(regexp2.Escape(quoted))
			i += len(quoted) + 3
		case strings.HasPrefix(rest, `\h`) && inClass:
			out.WriteString(` \t`)
			i++
		case rest[0] == '\\' && len(rest) > 1:
			spelled, ok := map[byte]string{
				'K': "(?<" + keepGroup + ">)", 'h': `[ \t]`, 'H': `[^ \t]`, 'R': `(?:\r\n|[\n\v\f\r])`, 'N': `[^\n]`, '_': "_",
			}[rest[1]]
			if !ok {
				spelled = rest[:2]
			}
			out.WriteString(spelled)
			i++
		case inClass && strings.HasPrefix(rest, "[:") && strings.Contains(rest, ":]"):
			name, _, _ := strings.Cut(rest, ":]")
			out.WriteString(name + ":]")
			i += len(name) + 1
		case inClass && rest[0] == '[':
			out.WriteString(`\[`)
		default:
			closes := rest[0] == ']' && !strings.HasSuffix(pattern[:i], "[^") && (!strings.HasSuffix(pattern[:i], "[") || strings.HasSuffix(out.String(), `\[`))
			inClass = rest[0] == '[' || inClass && !closes
			out.WriteByte(rest[0])
		}
	}
	return out.String()
}

// looseFilter returns an automaton that matches at least the lines that a pattern
// does, and is many times faster than regexp2. For this purpose \K and a positive
// look-around are nothing.
func looseFilter(pattern string, ignoreCase bool) *regex.Regexp {
	how, loose := regex.Options{Syntax: regex.Extended, Dialect: regex.Sed, IgnoreCase: ignoreCase}, ""
	plain := strings.NewReplacer(`\\`, `\\`, `\(`, `\(`, `\K`, "", "(?<=", "(?P<look>", "(?=", "(?P<look>").Replace(pattern)
	if tree, err := syntax.Parse(plain, syntax.Perl); err == nil && !strings.Contains(pattern, `\Q`) && !strings.Contains(pattern, `\v`) {
		loose = loosen(tree, &how)
	}
	filter, err := regex.Compile(how, loose)
	if err != nil {
		filter, _ = regex.Compile(how, "")
	}
	return filter
}

// loosen spells a pattern for bytes, without its assertions and with anything in place of what is not ASCII.
func loosen(re *syntax.Regexp, how *regex.Options) string {
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = "(" + loosen(sub, how) + ")"
	}
	if len(re.Rune) > 0 && slices.Max(re.Rune) >= utf8.RuneSelf {
		return ".*"
	}
	text := ""
	switch how.IgnoreCase = how.IgnoreCase || re.Flags&syntax.FoldCase != 0; re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			text += gnu.Sprintf(`\x%02x`, r)
		}
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			text += gnu.Sprintf(`\x%02x-\x%02x`, span[0], span[1])
		}
		text = "[" + text + "]"
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text = ".+"
	case syntax.OpAlternate:
		text = strings.Join(parts, "|")
	case syntax.OpStar, syntax.OpQuest, syntax.OpPlus, syntax.OpRepeat:
		if text = parts[0] + "*"; re.Op == syntax.OpPlus || re.Min > 0 {
			text = parts[0] + "+"
		}
	case syntax.OpConcat, syntax.OpCapture:
		if re.Name != "look" {
			text = strings.Join(parts, "")
		}
	}
	return text
}

func (m *perl) decode(line []byte) {
	m.runes, m.offsets = m.runes[:0], m.offsets[:0]
	for at := 0; at < len(line); {
		r, size := rune(line[at]), 1
		if r >= utf8.RuneSelf && m.UTF8 {
			r, size = utf8.DecodeRune(line[at:])
		}
		m.runes, m.offsets = append(m.runes, r), append(m.offsets, at)
		at += size
	}
	m.offsets = append(m.offsets, len(line))
}

func (m *perl) check(err error) {
	if err != nil {
		m.Fatalf("exceeded PCRE's backtracking limit")
	}
}

func (m *perl) FindLine(text []byte, separator byte) (start, end int) {
	for ; start < len(text); start = end + 1 {
		m.CheckAlive()
		i, j := m.filter.FindLine(text[start:], separator)
		if i < 0 {
			break
		}
		start, end = start+i, start+j
		m.decode(text[start:end])
		found, err := m.re.MatchRunes(m.runes)
		if m.check(err); found {
			return start, end
		}
	}
	return -1, -1
}

func (m *perl) Find(line []byte, from int) (start, end int) {
	if from == 0 {
		m.decode(line)
	}
	at, _ := slices.BinarySearch(m.offsets, from)
	match, err := m.re.FindRunesMatchStartingAt(m.runes, at)
	if m.check(err); match == nil {
		return -1, -1
	}
	start, end = match.RuneIndex, match.RuneIndex+match.RuneLength
	if keep := match.GroupByName(keepGroup); keep != nil && len(keep.Captures) > 0 {
		start = min(keep.RuneIndex, end)
	}
	return m.offsets[start], m.offsets[end]
}

func (m *perl) Width(text []byte) int {
	if _, size := utf8.DecodeRune(text); m.UTF8 && size > 0 {
		return size
	}
	return 1
}
