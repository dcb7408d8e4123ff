package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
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
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		out, colour := bufio.NewWriterSize(os.Stdout, 64<<10), inColour()
		var idle func()
		if *follow {
			idle = func() { _ = out.Flush() } // the next write reports it
		}
		var from fleet.ID // of the entry that was last read
		for entry, err := range filter.Select(admin.Entries(*selector, idle, &from)) {
			var line string
			if err == nil {
				line, err = logLine(entry, *asJSON, colour)
			}
			if err == nil {
				_, err = fmt.Fprintln(out, withBox(line, from, *asJSON))
			}
			if err != nil {
				return errors.Join(err, out.Flush())
			}
		}
		return out.Flush()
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
		if *asJSON {
			return errors.Join(printJSON(checks), failure)
		} else if rows == nil {
			return errors.New("the cluster has no records of such a box")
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
