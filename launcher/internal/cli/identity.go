package cli

import (
	"os"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/secrets"
	"boxwood/services/identity"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:   "identity",
		Short: "Print the public key with which this box signs requests",
		Long: "Print the key directory (a JSON Web Key Set) for the [egress] tables that have sign = true.\n" +
			"Publish it at /.well-known/http-message-signatures-directory. The key is made on first use.",
		GroupID: groupSee,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := locateBox()
			if err != nil {
				return err
			}
			if err := os.MkdirAll(secrets.Dir(c), 0o700); err != nil {
				return err
			}
			key, err := identity.Load(secrets.Dir(c))
			if err != nil {
				return err
			}
			return printJSON(identity.Directory(key))
		},
	})
}
