package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/author"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
	"boxwood/services/config"
)

var policyCommand = family("policy", "Check, test and explain the rules", groupStart)

func init() {
	check := &cobra.Command{
		Use:   "check [FILE.dw]",
		Short: "Load a policy, and report what is refused or doubtful",
		Args:  cobra.MaximumNArgs(1),
	}
	checkJSON := jsonFlag(check)
	check.RunE = func(_ *cobra.Command, args []string) error { return checkPolicy(append(args, "")[0], *checkJSON) }

	test := &cobra.Command{
		Use:   "test [FILE.dwtest]...",
		Short: "Compare a policy's verdicts with those that a test expects",
		Long: "Compare a policy's verdicts with those that a test expects, on an empty history and a simulated clock.\n" +
			"NAME.dwtest tests the NAME.dw beside it, or else the box's policy. Its lines are\n\n" + author.ScriptForms +
			"\n\nand a REQUEST is\n\n" + author.ActForms,
	}
	testJSON, tested := jsonFlag(test), test.Flags().String("policy", "", "test this `FILE` instead")
	test.RunE = func(_ *cobra.Command, args []string) error { return testPolicy(args, *tested, *testJSON) }

	policyCommand.AddCommand(check, test)
	root.AddCommand(policyCommand)
}

// optionalConfig returns nil if no config is named and none is in this folder.
func optionalConfig() (*config.Config, error) {
	if _, err := config.Find(configFlag); err != nil {
		return nil, nil
	}
	return loadConfig()
}

// openDraft reads the box's policy, or the named file, which needs no box.
func openDraft(file string) (*author.Draft, error) {
	load := optionalConfig
	if file == "" {
		load = loadConfig
	}
	cfg, err := load()
	if err != nil {
		return nil, err
	}
	return author.Open(cfg, file)
}

func checkPolicy(file string, asJSON bool) error {
	draft, err := openDraft(file)
	if err != nil {
		return err
	}
	result := struct {
		File      string   `json:"file"`
		Rules     int      `json:"rules"`
		Refusal   string   `json:"refusal,omitempty"`
		Warnings  []string `json:"warnings"`
		Unchecked []string `json:"unchecked_servers,omitempty"`
	}{File: draft.Policy.Sources[0].Name, Warnings: []string{}, Unchecked: draft.Unchecked()}
	rules, err := draft.Load(nil)
	if err != nil && asJSON {
		result.Refusal = err.Error()
		return cmp.Or[error](printJSON(result), exitStatus(1))
	} else if err != nil {
		return err
	}
	result.Rules, result.Warnings = rules.Len(), append(result.Warnings, slices.Concat(rules.Warnings(), rules.Advice())...)
	if asJSON {
		return printJSON(result)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(os.Stderr, printable.Text(warning))
	}
	fmt.Printf("%s loads: %s, %s.\n", result.File, trail.Counted(result.Rules, "rule"), trail.Counted(len(result.Warnings), "warning"))
	if result.Unchecked != nil {
		fmt.Printf("Rules on the tools of %s are checked when the server first starts.\n", strings.Join(result.Unchecked, ", "))
	}
	return nil
}

func withExtension(file, extension string) string {
	return strings.TrimSuffix(file, filepath.Ext(file)) + extension
}

func testPolicy(files []string, tested string, asJSON bool) error {
	if len(files) == 0 {
		draft, err := openDraft(tested)
		if err != nil {
			return err
		}
		files = []string{withExtension(draft.Policy.Sources[0].Name, ".dwtest")}
	}
	var results []author.TestResult
	var status error
	for _, name := range files {
		result, err := runPolicyTest(name, tested)
		if err != nil {
			return err
		}
		if results = append(results, result); len(result.Failures) > 0 {
			status = exitStatus(1)
		}
		if !asJSON {
			for _, failure := range result.Failures {
				fmt.Println(failure)
			}
			fmt.Printf("%s: %s, %s.\n", name, trail.Counted(result.Requests, "request"), trail.Counted(len(result.Failures), "failure"))
		}
	}
	if asJSON {
		return cmp.Or(printJSON(results), status)
	}
	return status
}

func runPolicyTest(name, tested string) (author.TestResult, error) {
	file, err := author.ReadFile(name)
	if err != nil {
		return author.TestResult{}, fmt.Errorf("%w; `box policy test --help` shows how to write a test", err)
	}
	if _, err := os.Stat(withExtension(name, ".dw")); err == nil && tested == "" {
		tested = withExtension(name, ".dw")
	}
	draft, err := openDraft(tested)
	if err != nil {
		return author.TestResult{}, err
	}
	return draft.Test(file)
}
