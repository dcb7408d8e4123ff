package cli

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/fleetadmin"
	"boxwood/services/config"
	"boxwood/services/fleet"
)

var (
	fleetCommand = family("fleet", "List, stop and read many boxes through a NATS cluster", groupSteer)

	fleetTable    config.Fleet
	fleetPatience time.Duration
)

func init() {
	flags := fleetCommand.PersistentFlags()
	flags.StringVar(&fleetTable.URL, "url", "", "the cluster's `URL` (default $BOX_FLEET_URL, else the config's)")
	flags.StringVar(&fleetTable.Credentials, "credentials", "", "your NATS credentials `FILE` (default $BOX_FLEET_CREDENTIALS)")
	flags.StringVar(&fleetTable.CA, "tls-ca", "", "the `FILE` of the cluster's CA (default $BOX_FLEET_TLS_CA)")
	flags.StringVar(&fleetTable.Cert, "tls-cert", "", "your certificate's `FILE` (default $BOX_FLEET_TLS_CERT)")
	flags.StringVar(&fleetTable.Key, "tls-key", "", "your certificate's key `FILE` (default $BOX_FLEET_TLS_KEY)")
	flags.DurationVar(&fleetPatience, "timeout", 5*time.Second, "wait for the boxes' replies for this `DURATION`")
	root.AddCommand(fleetCommand)
}

// asPerson runs a subcommand with a connection to the cluster.
func asPerson(run func(admin *fleetadmin.Admin, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		table := orElse(fleetTable, config.Fleet{
			URL: os.Getenv("BOX_FLEET_URL"), Credentials: os.Getenv("BOX_FLEET_CREDENTIALS"),
			CA: os.Getenv("BOX_FLEET_TLS_CA"), Cert: os.Getenv("BOX_FLEET_TLS_CERT"), Key: os.Getenv("BOX_FLEET_TLS_KEY"),
		})
		if table.URL == "" || table.Credentials == "" {
			cfg, err := loadConfig()
			if err != nil || cfg.Fleet == nil {
				return errors.Join(errors.New("name the cluster with --url and --credentials, or $BOX_FLEET_URL and $BOX_FLEET_CREDENTIALS"), err)
			}
			table = orElse(table, *cfg.Fleet)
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

func orElse(given, fallback config.Fleet) config.Fleet {
	return config.Fleet{
		URL: cmp.Or(given.URL, fallback.URL), Credentials: cmp.Or(given.Credentials, fallback.Credentials),
		CA: cmp.Or(given.CA, fallback.CA), Cert: cmp.Or(given.Cert, fallback.Cert), Key: cmp.Or(given.Key, fallback.Key),
	}
}

// selectorFlags gives a subcommand --owner and --name.
func selectorFlags(command *cobra.Command) *fleet.Selector {
	var selector fleet.Selector
	command.Flags().StringVar(&selector.Owner, "owner", "", "only the boxes of this `OWNER`")
	command.Flags().StringVar(&selector.Name, "name", "", "only the boxes with this `NAME`, credential or ID")
	return &selector
}
