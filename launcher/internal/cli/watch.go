package cli

import (
	"errors"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"boxwood/launcher/internal/operator"
	"boxwood/launcher/internal/watch"
	"boxwood/services/history"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:     "watch",
		Short:   "Show decisions, budgets and waiting requests live, and answer those",
		GroupID: groupSee,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
				return errors.New("watch needs a terminal; without one, use `box log --follow` and `box pending`")
			}
			c, err := locateBox()
			if err != nil {
				return err
			}
			line := &redialler{boxDir: c.BoxDir}
			return watch.Run(watch.Box{Name: c.Name, History: history.In(c.BoxDir), Operator: operator.Name(), Call: line.call})
		},
	})
}
