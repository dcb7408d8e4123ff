package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/author"
	"boxwood/launcher/internal/printable"
	"boxwood/services/history"
)

func init() { policyCommand.AddCommand(explainCommand(), diffCommand(), suggestCommand()) }

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain [RECORD | REQUEST]",
		Short: "Say why a request was, or would be, permitted or refused",
		Long: "Say why a request was, or would be, permitted or refused: the rules, the events that counted, and\n" +
			"when a refusal lifts. With no argument it explains the last refusal. RECORD is a number from `box log`.\n" +
			"A REQUEST is decided by the policy file as it is now, after the box's history. Flags go before a shell command.\n\n" + author.ActForms,
	}
	command.Flags().SetInterspersed(false)
	asJSON, file := jsonFlag(command), command.Flags().String("policy", "", "decide a REQUEST by this `FILE` instead")
	command.RunE = func(command *cobra.Command, args []string) error {
		// What follows a command's name is its own. After anything else, a flag is this one's.
		if flags := command.Flags(); len(args) > 1 && !strings.HasPrefix(args[0], "shell:") {
			flags.SetInterspersed(true)
			if err := flags.Parse(args); err != nil {
				return command.FlagErrorFunc()(command, err)
			}
			args = flags.Args()
		}
		explanation, err := explain(command.Context(), args, *file)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(explanation)
		}
		explanation.Print(os.Stdout)
		return nil
	}
	return command
}

func explain(ctx context.Context, args []string, file string) (*author.Explanation, error) {
	var store history.Dir
	cfg, locating := locateBox()
	if locating == nil {
		store = history.In(cfg.BoxDir)
	}
	if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], ":") {
		draft, err := openDraft(file)
		if err != nil {
			return nil, err
		}
		return draft.ExplainImagined(ctx, store, args, time.Now())
	}
	if locating != nil {
		return nil, locating
	}
	record := strings.TrimPrefix(append(args, "")[0], "#")
	return author.ExplainRecorded(ctx, store, record, func() (*author.Draft, error) { return openDraft("") })
}

func diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff NEW.dw",
		Short: "Show which recorded verdicts another policy would change",
		Args:  cobra.ExactArgs(1),
	}
	asJSON, since := jsonFlag(command), timeFlag(command, "since", "report only the decisions from this time on")
	command.RunE = func(command *cobra.Command, args []string) error {
		cfg, err := loadConfig()
		if err != nil {
			return err
		}
		draft, err := author.Open(cfg, args[0])
		if err != nil {
			return err
		}
		diff, err := draft.Diff(command.Context(), history.In(cfg.BoxDir), *since)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(diff)
		}
		diff.Print(os.Stdout)
		return nil
	}
	return command
}

func suggestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "suggest",
		Short: "Print the narrowest permits, tool tables and grants for what `box run --observe` saw",
		Args:  cobra.NoArgs,
	}
	asJSON, since := jsonFlag(command), timeFlag(command, "since", "use only the requests from this time on")
	command.RunE = func(command *cobra.Command, _ []string) error {
		cfg, err := loadConfig()
		if err != nil {
			return err
		}
		draft, err := author.OpenOrEmpty(cfg)
		if err != nil {
			return err
		}
		suggestion, err := draft.Suggest(command.Context(), cfg, *since)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(suggestion)
		}
		printSuggestion(suggestion)
		return nil
	}
	return command
}

// printSuggestion keeps stdout valid as a policy, so that it can be appended to one.
func printSuggestion(s *author.Suggestion) {
	if s.Policy != "" {
		fmt.Print("// For policy.dw. The agent chose these requests, so read each permit before you add it.\n\n", s.Policy)
	}
	if s.Config != "" {
		fmt.Println("// For box.toml, without the slashes:\n//")
		for line := range strings.Lines(strings.TrimSpace(s.Config)) {
			fmt.Println(strings.TrimSpace("// " + printable.Line(strings.TrimSuffix(line, "\n"))))
		}
	}
	switch {
	case s.Policy != "" || s.Config != "":
	case s.Observed == 0:
		fmt.Fprintln(os.Stderr, "Nothing has been observed. Run the agent with `box run --observe` first.")
	default:
		fmt.Fprintln(os.Stderr, "The policy already decides everything that was observed.")
	}
}
