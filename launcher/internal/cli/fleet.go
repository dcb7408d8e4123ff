package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/fleetadmin"
	"boxwood/services/config"
	"boxwood/services/fleet"
)

var (
	fleetCommand = &cobra.Command{Use: "fleet", Short: "List, stop and read many boxes through a NATS cluster", GroupID: groupSteer}

	fleetTable    config.Fleet
	fleetPatience time.Duration
)

func init() {
	flags := fleetCommand.PersistentFlags()
	flags.StringVar(&fleetTable.URL, "url", os.Getenv("BOX_FLEET_URL"), "the cluster's `URL` (default $BOX_FLEET_URL, else the config's)")
	flags.StringVar(&fleetTable.Credentials, "credentials", os.Getenv("BOX_FLEET_CREDENTIALS"), "your NATS credentials `FILE` (default $BOX_FLEET_CREDENTIALS)")
	flags.StringVar(&fleetTable.CA, "tls-ca", os.Getenv("BOX_FLEET_TLS_CA"), "the `FILE` of the cluster's CA (default $BOX_FLEET_TLS_CA)")
	flags.StringVar(&fleetTable.Cert, "tls-cert", "", "your certificate's `FILE`")
	flags.StringVar(&fleetTable.Key, "tls-key", "", "your certificate's key `FILE`")
	flags.DurationVar(&fleetPatience, "timeout", 5*time.Second, "how long to wait for the boxes' replies")
	fleetCommand.AddCommand(fleetInit(), fleetIssue(), fleetSetup())
	root.AddCommand(fleetCommand)
}

// asPerson runs a subcommand with a connection to the cluster.
func asPerson(run func(admin *fleetadmin.Admin, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		table := fleetTable
		if table.URL == "" || table.Credentials == "" {
			cfg, err := loadConfig()
			if err != nil || cfg.Fleet == nil {
				return errors.Join(errors.New("name the cluster with --url and --credentials, or $BOX_FLEET_URL and $BOX_FLEET_CREDENTIALS"), err)
			}
			own := cfg.Fleet
			table = config.Fleet{
				URL: cmp.Or(table.URL, own.URL), Credentials: cmp.Or(table.Credentials, own.Credentials),
				CA: cmp.Or(table.CA, own.CA), Cert: cmp.Or(table.Cert, own.Cert), Key: cmp.Or(table.Key, own.Key),
			}
		}
		access, err := bus.ReadFleetAccess(&table)
		if err != nil {
			return err
		}
		admin, err := fleetadmin.Connect(command.Context(), access)
		if err != nil {
			return err
		}
		defer admin.Close()
		if err := run(admin, args); err != nil {
			return cmp.Or(admin.Refusal(), err)
		}
		return nil
	}
}

// selectorFlags gives a subcommand --owner and --name.
func selectorFlags(command *cobra.Command) *fleet.Selector {
	var selector fleet.Selector
	command.Flags().StringVar(&selector.Owner, "owner", "", "only the boxes of this `OWNER`")
	command.Flags().StringVar(&selector.Name, "name", "", "only the boxes with this `NAME`, credential or ID")
	return &selector
}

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

func fleetIssue() *cobra.Command {
	command := &cobra.Command{
		Use: "issue box|person NAME", Short: "Print a NATS credentials file", Args: cobra.ExactArgs(2),
		ValidArgs: []string{string(fleet.Box), string(fleet.Person)},
	}
	dir := command.Flags().String("dir", ".", "the `FOLDER` that box fleet init wrote")
	command.RunE = func(_ *cobra.Command, args []string) error {
		credentials, err := fleetadmin.Issue(*dir, fleet.Role(args[0]), args[1])
		if err == nil {
			_, err = os.Stdout.Write(credentials)
		}
		return err
	}
	return command
}

func fleetSetup() *cobra.Command {
	command := &cobra.Command{Use: "setup", Short: "Create the fleet's streams on the cluster", Args: cobra.NoArgs}
	replicas := command.Flags().Int("replicas", 3, "how many nodes hold each stream")
	keep := command.Flags().Duration("keep", 0, "how long the cluster keeps records (default for good)")
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error { return admin.Setup(*replicas, *keep) })
	return command
}
