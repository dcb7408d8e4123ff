package cli

import (
	"os"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/demo"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use: "demo", Short: "Watch a scripted agent meet a policy, with no key and no network", GroupID: groupStart, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.Run(self, os.Stdout)
		},
	})
}
