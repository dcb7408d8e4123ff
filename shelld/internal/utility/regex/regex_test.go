package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func randomPattern(random *rand.Rand, depth int) string {
	var pattern strings.Builder
	for range 1 + random.IntN(4) {
		atoms := []string{"a", "b", "ab", "é", " ", ".", "[ab]", "[^a]"}
		switch n := random.IntN(12); {
		case n < len(atoms):
			pattern.WriteString(atoms[n])
		case n == 8 || depth == 0:
			pattern.WriteString([]string{"^", "$"}[random.IntN(2)])
			continue
		default:
			pattern.WriteString("(" + randomPattern(random, depth-1) + "|" + randomPattern(random, depth-1) + ")")
		}
		pattern.WriteString([]string{"", "", "", "*", "+", "?", "{2}", "{1,3}"}[random.IntN(8)])
	}
	return pattern.String()
}

func randomLine(random *rand.Rand) string {
	var line strings.Builder
	for range random.IntN(8) {
		line.WriteString([]string{"a", "b", "B", " ", "é", "ab", strings.Repeat("a", 150)}[random.IntN(7)])
	}
	return line.String()
}

func TestMatchesAreThoseOfGosLongestMatcher(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1500 {
		pattern, ignoreCase := randomPattern(random, 2), i%4 == 0
		reference := regexp.MustCompile(map[bool]string{true: "(?i)"}[ignoreCase] + pattern)
		reference.Longest()
		re, err := Compile(Options{Syntax: Extended, UTF8: true, IgnoreCase: ignoreCase}, pattern)
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		text, firstLine := "", -1
		for range 5 {
			line := randomLine(random)
			var got [][]int
			for start, end := range re.All([]byte(line)) {
				got = append(got, slices.Clone(re.Submatches([]byte(line), start, end)[:2]))
			}
			want := reference.FindAllStringIndex(line, -1)
			if !slices.EqualFunc(got, want, slices.Equal) || re.MatchString(line) != (want != nil) {
				t.Fatalf("%s on %q: got %v, want %v", pattern, line, got, want)
			}
			if firstLine < 0 && want != nil {
				firstLine = len(text)
			}
			text += line + "\n"
		}
		if start, _ := re.FindLine([]byte(text), '\n'); start != firstLine {
			t.Fatalf("%s on %q: the first line is at %d, want %d", pattern, text, start, firstLine)
		}
	}
}

func TestAnAutomatonThatOutgrowsItsCacheStaysRight(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	text := make([]byte, 100_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	re, _ := Compile(Options{Syntax: Extended}, "a[ab]{20}[cd]")
	for _, last := range "ab" {
		if got := re.Match(append(text, string(last)+strings.Repeat("b", 20)+"c"...)); got != (last == 'a') {
			t.Errorf("after %c: %v", last, got)
		}
	}
	if re.searcher.resets < 3 {
		t.Errorf("the cache was reset only %d times", re.searcher.resets)
	}
}
