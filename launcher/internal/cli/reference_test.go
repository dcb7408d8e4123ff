package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/cli.md from the commands")

// What follows the mark on the page comes from the commands.
const (
	referencePage = "../../../docs/cli.md"
	referenceMark = "<!-- The rest is written by: go test ./launcher/internal/cli -update -->\n"
)

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), referenceMark)
	var want strings.Builder
	want.WriteString(head + referenceMark)
	for _, group := range root.Groups() {
		fmt.Fprintf(&want, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				describe(&want, command)
			} else if !root.ContainsGroup(command.GroupID) {
				t.Errorf("%s is in no group", command.CommandPath())
			}
		}
	}
	if *update {
		err = os.WriteFile(referencePage, []byte(want.String()), 0o644)
	} else if diff := udiff.Unified("docs/cli.md", "the commands", string(page), want.String()); diff != "" {
		err = fmt.Errorf("run `go test ./launcher/internal/cli -update`:\n%s", diff)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func describe(out *strings.Builder, command *cobra.Command) {
	fmt.Fprintf(out, "\n### %s\n\n`%s %s`: %s.\n", command.CommandPath(), command.Parent().CommandPath(), command.Use, command.Short)
	header := "\n| Flag | Meaning |\n|---|---|\n"
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if zero := strings.Trim(f.DefValue, "[]0s"); zero != "" && f.DefValue != "false" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(out, "%s| `%s` | %s |\n", header, name, strings.ReplaceAll(usage, "$", `\$`))
		header = ""
	})
	for _, sub := range command.Commands() {
		describe(out, sub)
	}
}
