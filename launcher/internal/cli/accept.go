package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/consent"
)

func init() {
	var yes bool
	command := &cobra.Command{
		Use:     "accept",
		Short:   "Review a project's .box folder, and let it take effect",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return accept(yes) },
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "show the files, and accept them without a question")
	root.AddCommand(command)
}

func accept(yes bool) error {
	cfg, err := loadConfig()
	if err != nil {
		return err
	}
	policy, err := cfg.ReadPolicy()
	if err != nil {
		return err
	}
	if !consent.Pending(cfg, policy) {
		fmt.Println("Nothing is waiting to be accepted.")
		return nil
	}
	consent.Show(os.Stdout, cfg, policy)
	if !yes {
		if err := consent.Confirm(os.Stdin, os.Stdout); err != nil {
			return err
		}
	}
	if err := consent.Accept(cfg, policy); err != nil {
		return err
	}
	fmt.Println("Accepted.")
	return nil
}
