package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/audit"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
	"boxwood/services/history"
)

func init() {
	command := &cobra.Command{
		Use:   "export",
		Short: "Write a stretch of the history as one file that verifies offline",
		Long: `Write the history, or a stretch of it, as one file of JSON lines that anyone can check with
"box verify --key". It holds whole commands and tool arguments, and each run's config and policy.`,
		Example: "  box export --since 2027-01-01 --until 2027-02-01 -o january.jsonl",
		GroupID: groupSee,
		Args:    cobra.NoArgs,
	}
	span, output := rangeFlags(command), outputFlag(command, "box-export.jsonl")
	command.RunE = func(*cobra.Command, []string) error {
		c, keys, err := trustedKeys(nil, false)
		if err != nil {
			return err
		}
		key, err := audit.SigningKey(c)
		if err != nil {
			return err
		}
		dir := history.In(c.BoxDir)
		r, err := span(dir)
		if err != nil {
			return err
		}
		bundle, err := dir.Bundle(keys, r)
		if err != nil {
			return fmt.Errorf("nothing was exported: %w", err)
		}
		where, err := output(func(w io.Writer) error { return bundle.Write(w, key) })
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Wrote records %d to %d to %s. `box verify --print-key` gives the key that checks them.\n",
			bundle.After.N+1, bundle.Last.N, printable.Line(where))
		if bundle.Unsigned > 0 {
			fmt.Fprintf(os.Stderr, "Left out %s not signed yet: the box is running, or was killed.\n", trail.Counted(bundle.Unsigned, "later record"))
		}
		return nil
	}
	root.AddCommand(command)
}
