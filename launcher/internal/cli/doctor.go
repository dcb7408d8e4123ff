package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/doctor"
)

func init() {
	command := &cobra.Command{Use: "doctor", Short: "Check that this machine can run a box, and give each fix", GroupID: groupStart, Args: cobra.NoArgs}
	asJSON := jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		binaries, err := sibling("")
		if err != nil {
			return err
		}
		checks := doctor.Examine(binaries, configFlag)
		if *asJSON {
			err = printJSON(checks)
		} else {
			var rows [][]string
			for _, check := range checks {
				rows = append(rows, []string{check.Verdict, check.Name, check.Detail})
			}
			printTable(rows)
		}
		if err == nil && slices.ContainsFunc(checks, func(check doctor.Check) bool { return check.Verdict == doctor.Failed }) {
			return exitStatus(1)
		}
		return err
	}
	root.AddCommand(command)
}
