package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/config"
	"boxwood/services/policy"
)

// example is a fenced block of a page.
type example struct{ place, language, text string }

var (
	fence    = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	heredoc  = regexp.MustCompile(`(?ms)\.dw <<'EOF'\n(.*?)^EOF`)
	aRule    = regexp.MustCompile(`\b(permit|forbid) *\(principal`)
	aHeading = regexp.MustCompile(`(?m)^\[(agent|tool|mcp|egress|tunnel|telemetry|history|approval|fleet|network|data)[].]`)
)

func examplesOf(t *testing.T, page string) (examples []example) {
	data, err := os.ReadFile(filepath.Join(boxtest.Root, page))
	boxtest.Must(t, err)
	text := string(data)
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		e := example{fmt.Sprintf("%s:%d", page, 1+strings.Count(text[:at[0]], "\n")), text[at[2]:at[3]], text[at[4]:at[5]]}
		if written := heredoc.FindStringSubmatch(e.text); written != nil {
			e.text = written[1]
		}
		examples = append(examples, e)
	}
	return examples
}

// TestEveryExampleLoads finds each box.toml and each policy on every page. A page's rules may use the
// servers and the fields that its own tables declare.
func TestEveryExampleLoads(t *testing.T) {
	var configs, policies int
	for _, file := range slices.Concat(glob(t, boxtest.Root, "*.md"), glob(t, boxtest.Root, "docs", "*.md"), glob(t, boxtest.Root, "configs", "skills", "*", "*.md")) {
		page, err := filepath.Rel(boxtest.Root, file)
		boxtest.Must(t, err)
		examples := examplesOf(t, page)
		options := policy.Options{Home: "/home/ada", Workspace: "/home/ada/app", Fields: map[string]string{}}
		for _, e := range examples {
			if e.language != "toml" && !aHeading.MatchString(e.text) {
				continue
			}
			configs++
			cfg, err := loadExample(t, e.text)
			if err != nil {
				t.Errorf("%s: %v", e.place, err)
				continue
			}
			for _, server := range cfg.Servers {
				options.Servers = append(options.Servers, server.Name)
			}
			for _, route := range cfg.Egress {
				for _, field := range route.Fields {
					options.Fields[field.Name] = field.Type
				}
			}
		}
		for _, e := range examples {
			if !aRule.MatchString(e.text) {
				continue
			}
			policies++
			if rules, err := policy.Load([]policy.Source{{Name: "example", Text: e.text}}, options); err != nil {
				t.Errorf("%s: %v", e.place, err)
			} else if warnings := append(rules.Warnings(), rules.Advice()...); warnings != nil {
				t.Errorf("%s: %s", e.place, strings.Join(warnings, "\n"))
			}
		}
	}
	if configs < 10 || policies < 10 {
		t.Errorf("found only %d configs and %d policies", configs, policies)
	}
}

// loadExample completes a part of a box.toml, and makes the programs and the files that it names.
func loadExample(t *testing.T, text string) (*config.Config, error) {
	b := boxtest.New(t, "")
	t.Chdir(b.Workspace)
	t.Setenv("HOME", b.Home)
	t.Setenv("PATH", b.Home+"/bin:/usr/bin:/bin")
	each := func(pattern string, do func(name string)) {
		for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			do(found[1])
		}
	}
	each(`"~(/[^"]*\.\w+)"`, func(file string) { b.Write(b.Home+file, "") })
	each(`(?:command|notify) = \["([^"/][^"]*)"`, func(program string) {
		if !strings.Contains(program, "/") {
			program = "~/bin/" + program
		}
		program = b.Path(strings.Replace(program, "~", b.Home, 1))
		b.Write(program, "")
		boxtest.Must(t, os.Chmod(program, 0o755))
	})
	each(`"(tool\.\w+)"`, func(tool string) {
		if !strings.Contains(text, "["+tool+"]") {
			text += fmt.Sprintf("\n[%s]\ncommand = ['true', '%[1]s']\n", tool)
		}
	})
	if !strings.Contains(text, "[agent]") {
		text += "\n[agent]\ncommand = ['true']\n"
	}
	if !strings.Contains(text, "skip_missing") {
		text = "skip_missing = true\n" + text // for the folders outside the home
	}
	b.Write(b.Config, text)
	return config.Load(b.Config)
}

// textOf returns the first example of a page that holds some words.
func textOf(t *testing.T, page, words string) string {
	for _, e := range examplesOf(t, page) {
		if strings.Contains(e.text, words) {
			return e.text
		}
	}
	t.Fatalf("%s has no example with %q", page, words)
	return ""
}

func TestTheManualsTestsAndTraceRun(t *testing.T) {
	const skill, tools = "configs/skills/boxwood-policy/SKILL.md", "docs/policy-tools.md"
	b := boxtest.New(t, textOf(t, skill, "permit (principal"))
	for _, page := range []string{skill, tools} {
		b.Write(filepath.Join(b.Home, "box", "policy.dwtest"), textOf(t, page, "deny:three_posts"))
		b.CLI("policy", "test").Want(0, "0 failures")
	}
	b.Write("all.dw", "permit (principal, action, resource) when { context.input.n == 1 };")
	b.Write("trace", textOf(t, tools, "request_context("))
	box(b, "policy", "replay", "--no-validate", "--policy", "all.dw", "trace").Want(0, "@10 (time point 0): true")
}
