package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/fleetadmin"
	"boxwood/launcher/internal/trail"
	"boxwood/services/fleet"
)

func init() { fleetCommand.AddCommand(fleetInit(), fleetIssue(), fleetRevoke(), fleetSetup()) }

func fleetInit() *cobra.Command {
	return &cobra.Command{
		Use: "init DIR", Short: "Write a new fleet's server configuration and keys", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := fleetadmin.Init(args[0]); err != nil {
				return err
			}
			fmt.Println("Wrote nats.conf and accounts.conf, for each node, and keys.json, which issues credentials: keep it private.")
			return nil
		},
	}
}

func dirFlag(command *cobra.Command) *string {
	return command.Flags().String("dir", ".", "the `FOLDER` that box fleet init wrote")
}

func fleetIssue() *cobra.Command {
	command := &cobra.Command{
		Use: "issue box|person NAME", Short: "Print a NATS credentials file", Args: cobra.ExactArgs(2),
		ValidArgs: []string{string(fleet.Box), string(fleet.Person)},
	}
	dir := dirFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		credentials, err := fleetadmin.Issue(*dir, fleet.Role(args[0]), args[1])
		if err != nil {
			return err
		}
		// The shell makes a file that everyone can read.
		if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
			if err := os.Stdout.Chmod(0o600); err != nil {
				return err
			}
		}
		_, err = os.Stdout.Write(credentials)
		return err
	}
	return command
}

func fleetRevoke() *cobra.Command {
	command := &cobra.Command{Use: "revoke NAME", Short: "Rewrite accounts.conf to refuse the credentials issued so far in a name", Args: cobra.ExactArgs(1)}
	dir := dirFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		count, err := fleetadmin.Revoke(*dir, args[0])
		if err == nil {
			fmt.Printf("accounts.conf now refuses %s of %s. It takes effect when each node has the file and has been sent SIGHUP.\n",
				trail.Counted(count, "credential"), args[0])
		}
		return err
	}
	return command
}

func fleetSetup() *cobra.Command {
	command := &cobra.Command{Use: "setup", Short: "Create the fleet's streams on the cluster", Args: cobra.NoArgs}
	replicas := command.Flags().Int("replicas", 3, "`N` nodes hold each stream")
	var keep time.Duration
	command.Flags().Func("keep", "the cluster keeps records for this `DURATION`, such as 90d (default for good)", func(text string) (err error) {
		keep, err = parseDuration(text)
		return err
	})
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		err := admin.Setup(*replicas, keep)
		if err == nil {
			fmt.Println("The cluster has the fleet's streams.")
		}
		return err
	})
	return command
}
