package ship_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(boxtest.Root, pattern))
		boxtest.Must(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			boxtest.Must(t, err)
			texts[path] = string(text)
		}
	}
	if len(texts) < 10 {
		t.Fatalf("found only %d pages", len(texts))
	}
	return texts
}

var (
	link        = regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	example     = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
)

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for page, text := range texts {
		for _, found := range link.FindAllStringSubmatch(example.ReplaceAllString(text, ""), -1) {
			target := page
			if strings.Contains(found[1], "://") {
				continue
			} else if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			isAnchor := func(title []string) bool {
				return found[2] == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(texts[target], -1), isAnchor) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), found[0])
			}
		}
	}
}

func TestEveryCommandInTheDocsExists(t *testing.T) {
	b := boxtest.New(t, "")
	mention := regexp.MustCompile("(?m)(?:`|^|^\\$ )box ((?:policy|fleet|mcp) [a-z-]+|[a-z]+)((?: +--?[a-z][a-z-]*(?: [^-\\s`|#']\\S*)?)*)")
	helps := map[string]string{}
	for page, text := range pages(t) {
		var code []string
		for _, block := range example.FindAllStringSubmatch(text, -1) {
			code = append(code, block[2])
		}
		code = append(code, regexp.MustCompile("`box [^`]*").FindAllString(text, -1)...)
		for _, found := range mention.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
			if helps[found[1]] == "" {
				helps[found[1]] = b.CLI(append(strings.Fields(found[1]), "--help")...).Stdout
			}
			for _, word := range append(strings.Fields(found[2]), "box "+found[1]) {
				if (strings.HasPrefix(word, "-") || strings.HasPrefix(word, "box ")) && !strings.Contains(helps[found[1]], word) {
					t.Errorf("%s: %q: the help has no %q", filepath.Base(page), found[0], word)
				}
			}
		}
	}
}

// The tutorial is run word for word elsewhere.
func TestTheReadmeStartsAsTheTutorialDoes(t *testing.T) {
	texts := pages(t)
	start := example.FindAllString(texts[filepath.Join(boxtest.Root, "README.md")], -1)[1]
	if !strings.Contains(texts[filepath.Join(boxtest.Root, "docs/tutorial.md")], start) {
		t.Errorf("the tutorial does not have:\n%s", start)
	}
}
