package cli

import (
	"github.com/spf13/cobra"

	"boxwood/launcher/internal/run/options"
)

func init() {
	o := options.Options{Shell: true}
	command := &cobra.Command{
		Use:     "shell [-c COMMAND]",
		Short:   "Try the policy by hand, in the agent's shell",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
	}
	script := command.Flags().StringP("command", "c", "", "run this `COMMAND` and exit with its status")
	o.Declare(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		if command.Flags().Changed("command") {
			o.Args = []string{"-c", *script}
		}
		return launch(o)
	}
	root.AddCommand(command)
}
