package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/run/options"
)

func init() {
	var o options.Options
	command := &cobra.Command{
		Use:     "run [-- ARGS]",
		Short:   "Run the agent in its box, and exit with its status",
		GroupID: groupStart,
		RunE: func(_ *cobra.Command, args []string) error {
			o.Args = args
			return launch(o)
		},
	}
	o.Declare(command.Flags())
	root.AddCommand(command)
}

// launch becomes box-launch, which keeps the pid that the operator's shell or service manager knows.
func launch(o options.Options) error {
	program, err := sibling("box-launch")
	if err != nil {
		return err
	}
	o.Config = configFlag
	err = syscall.Exec(program, append([]string{program}, o.Arguments()...), os.Environ())
	return fmt.Errorf("running %s: %w; install it beside box", program, err)
}

// sibling returns the path of another of Boxwood's programs.
func sibling(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	return filepath.Join(filepath.Dir(self), name), err
}
