package gitconfig

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const base = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = https://example.com/r.git\n[alias]\n\tst = status \\\n -s\n"

func TestOnlyTracking(t *testing.T) {
	const tracked = "[branch \"fix/é\"]\n\tremote = origin\n\tmerge = refs/heads/fix/é\n"
	for after, want := range map[string]bool{
		base:           true,
		base + tracked: true,
		tracked + base: true,
		base + "[user]\n\tname = Zoë O'Neil\n\temail = z@example.com\n": true,

		"":                                  false,
		base + "[core]\n\tfsmonitor = x\n":  false,
		base + "[include]\n\tpath = ../x\n": false,
		base + "[branch \"b\"]\n\tremote = ./planted\n":                  false,
		base + "[branch \"b\"]\n\tmergeOptions = -s x\n":                 false,
		base + "[user] [core] pager = x\n":                               false,
		base + "[user]\n\tname = a\r[core]pager = x\n":                   false,
		base + "[alias]\n\tname = status\n":                              false,
		strings.Replace(base, "[core]", "[alias]", 1):                    false,
		strings.Replace(base, "example.com", "example.org", 1):           false,
		strings.Replace(base, "\\\n", "\\\n[user]\n[alias]\n", 1):        false,
		strings.Replace(base, "\tbare", "[user]\n\tname = a\n\tbare", 1): false,
	} {
		if got := OnlyTracking(base, after); got != want {
			t.Errorf("got %v for %q", got, after)
		}
	}
	if !OnlyTracking(base+tracked, base) {
		t.Error("deleting a branch was refused")
	}
}

// Whatever passes has no line but the old ones, headings, and the settings that run nothing.
func FuzzOnlyTracking(f *testing.F) {
	const before = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = x \\\n"
	f.Add(before, before+"\n[branch \"b\"]\n\tremote = origin\n[user]\n\tname = A\n")
	f.Add(before, before+"[core]\n\tpager = sh\n")
	harmless := regexp.MustCompile(`^(\[[a-z]+( "[^"]+")?\]|\t(name|email|merge|rebase|remote|pushRemote) = [^!]+|)$`)
	f.Fuzz(func(t *testing.T, before, after string) {
		if !OnlyTracking(before, after) {
			return
		}
		old := strings.Split(before, "\n")
		for text := range strings.SplitSeq(after, "\n") {
			if !slices.Contains(old, text) && !harmless.MatchString(text) {
				t.Errorf("%q passed", text)
			}
		}
	})
}
