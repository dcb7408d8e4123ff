package cli

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/fleetadmin"
	"boxwood/launcher/internal/printable"
	"boxwood/services/fleet"
	"boxwood/services/history"
)

func init() { fleetCommand.AddCommand(fleetLog(), fleetVerify()) }

func fleetLog() *cobra.Command {
	command := &cobra.Command{Use: "log", Short: "List the fleet's decisions, as they arrived", Args: cobra.NoArgs}
	selector, filter, asJSON := selectorFlags(command), filterFlags(command), jsonFlag(command)
	follow := command.Flags().BoolP("follow", "f", false, "go on printing what the boxes decide")
	span := spanFlags(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		r, err := span()
		if err != nil {
			return err
		}
		var from fleet.ID // of the entry that was last read
		return printLog(func(idle func()) iter.Seq2[*bus.Entry, error] {
			if !*follow {
				idle = nil
			}
			return filter.Select(admin.Entries(*selector, r.Since, r.Until, idle, &from))
		}, *asJSON, func(line string) string { return withBox(line, from, *asJSON) })
	})
	return command
}

func fleetVerify() *cobra.Command {
	command := &cobra.Command{
		Use: "verify", Short: "Check each box's records on the cluster, and this box's history against them", Args: cobra.NoArgs,
	}
	selector, asJSON := selectorFlags(command), jsonFlag(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		local := map[string]history.Dir{}
		if cfg, err := locateBox(); err == nil {
			host, err := os.Hostname()
			if err != nil {
				return err
			}
			local[fleet.Instance(host, cfg.BoxDir)] = history.In(cfg.BoxDir)
		} else if configFlag != "" {
			return err
		}
		checks, err := admin.Verify(*selector, local)
		if err != nil {
			return err
		}
		var failure error
		var rows [][]string
		for _, check := range checks {
			if check.Problem != "" {
				failure = exitStatus(1)
			}
			sound := fmt.Sprintf("records %d to %d verify, signed through %d", check.First, check.Last, check.Signed)
			rows = append(rows, []string{string(check.ID), cmp.Or(check.Problem, sound)})
		}
		if rows == nil {
			return errors.New("the cluster has no records of such a box")
		} else if *asJSON {
			return errors.Join(printJSON(checks), failure)
		}
		printTable(rows)
		return failure
	})
	return command
}

// withBox puts a box's ID before a line of `box log`, or first in its object.
func withBox(line string, id fleet.ID, asJSON bool) string {
	if !asJSON {
		return printable.Line(string(id)) + " " + line
	}
	quoted, _ := bus.Marshal(id) // a string always encodes
	return `{"box":` + printable.JSON(string(quoted)) + "," + line[1:]
}
