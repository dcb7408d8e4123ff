package trail

import (
	"context"
	"fmt"
	"os"
	"strings"

	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trust"
	"boxwood/services/config"
	"boxwood/services/history"
)

const (
	recapRules   = 5
	recapExample = 80
)

// Recap is called before a run starts its daemons. The function that it returns, called once the run has
// ended, gives a few lines on what was refused and how to see why, or nothing if nothing was.
func Recap(c *config.Config) func() string {
	dir := history.In(c.BoxDir)
	last, err := dir.Last()
	return func() string {
		if err != nil {
			return "" // historyd has reported it
		}
		var rules Tally
		var refused, observed int
		filter := Filter{Range: history.Range{From: last + 1}, Deny: true, Observed: true}
		for entry, err := range filter.Entries(context.Background(), dir) {
			switch {
			case err != nil:
				return "box: " + printable.Line(err.Error()) + "\n"
			case entry.Verdict.Permit:
				observed++
			default:
				refused++
				rules.AddByRule(entry)
			}
		}
		var text strings.Builder
		if refused > 0 {
			fmt.Fprintf(&text, "box: %s refused in this run:\n", Counted(refused, "request"))
			listRules(&text, rules.Sorted())
			fmt.Fprintf(&text, "box: to see each, `box log --deny --run last%s`; for why, `box policy explain%[1]s`.\n", configFlag(c))
		}
		if observed > 0 {
			fmt.Fprintf(&text, "box: %s passed only because of --observe; `box policy suggest%s` writes the permits.\n",
				Counted(observed, "request"), configFlag(c))
		}
		return text.String()
	}
}

func listRules(text *strings.Builder, counts []*Count) {
	for _, count := range counts[:min(len(counts), recapRules)] {
		example := []rune(printable.Line(count.Example))
		if len(example) > recapExample {
			example = append(example[:recapExample], '…')
		}
		such := ":"
		if count.Refused > 1 {
			such = ", such as"
		}
		fmt.Fprintf(text, "  %s by %s%s %s\n", Number(count.Refused), printable.Line(count.Key), such, string(example))
	}
	if len(counts) > recapRules {
		fmt.Fprintf(text, "  and others by %s\n", Counted(len(counts)-recapRules, "more rule"))
	}
}

// configFlag is what `box` needs, in this folder, to find the config.
func configFlag(c *config.Config) string {
	if found, err := config.Find(""); err == nil && sameFile(found, c.File) {
		return ""
	}
	return " --config " + printable.Line(quoted(c.File))
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func quoted(path string) string {
	if !strings.ContainsAny(path, " \t'\"\\$`&;|<>()*?[]{}!#") {
		return path
	}
	return trust.Quote(path)
}
