package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/author"
	"boxwood/launcher/internal/fleetadmin"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/rulebook"
	"boxwood/services/fleet"
	"boxwood/services/ledger"
)

func init() {
	policy := family("policy", "Set the forbids that apply on top of every box's policy", "")
	policy.AddCommand(fleetPush(), &cobra.Command{
		Use: "show", Short: "Print the fleet's forbids", Args: cobra.NoArgs,
		RunE: asPerson(func(admin *fleetadmin.Admin, _ []string) error {
			orders, _, err := admin.Orders(admin.Context)
			fmt.Print(printable.Text(orders.Policy))
			return err
		}),
	})
	fleetCommand.AddCommand(fleetList(), fleetStop(), fleetResume(), policy)
}

func fleetList() *cobra.Command {
	command := &cobra.Command{Use: "ls", Short: "List the fleet's boxes, and the stops in force", Args: cobra.NoArgs}
	selector, asJSON := selectorFlags(command), jsonFlag(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		boxes, err := admin.Boxes(*selector)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(append([]fleetadmin.Box{}, boxes...))
		}
		rows := [][]string{{"ID", "NAME", "OWNER", "HOST", "POLICY", "STATE", "SEEN"}}
		for _, box := range boxes {
			rows = append(rows, []string{
				string(box.ID), box.Name, box.Owner, box.Host, fmt.Sprintf("%.12s", box.Policy), box.State,
				max(time.Since(box.Seen), 0).Round(time.Second).String() + " ago",
			})
		}
		printTable(rows)
		orders, _, err := admin.Orders(admin.Context)
		for _, stop := range orders.Stops {
			fmt.Println(printable.Line(fmt.Sprintf("stop %s, by %s at %s", stop.Flags(), stop.By, stop.At.Format(time.RFC3339))))
		}
		return err
	})
	return command
}

// targetFlags is selectorFlags for a command that must never pick every box by accident.
func targetFlags(command *cobra.Command) *fleet.Selector {
	selector := selectorFlags(command)
	all := command.Flags().Bool("all", false, "every box")
	command.MarkFlagsMutuallyExclusive("all", "owner")
	command.MarkFlagsMutuallyExclusive("all", "name")
	command.Args = cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error {
		if !*all && *selector == (fleet.Selector{}) {
			return errors.New("say which boxes, with --owner, --name or --all")
		}
		return nil
	})
	return selector
}

func fleetStop() *cobra.Command {
	command := &cobra.Command{Use: "stop --owner OWNER | --name NAME | --all", Short: "Stop boxes, now and until box fleet resume"}
	selector, asJSON := targetFlags(command), jsonFlag(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		replies, err := admin.Stop(*selector, fleetPatience)
		if err != nil {
			return err
		}
		return printReplies(replies, *asJSON, "stopped", func(reply fleetadmin.Reply) bool { return reply.Stopped })
	})
	return command
}

func fleetResume() *cobra.Command {
	command := &cobra.Command{Use: "resume --owner OWNER | --name NAME | --all", Short: "Lift a stop, so that its boxes can start again"}
	selector := targetFlags(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		err := admin.Resume(*selector)
		if err == nil {
			fmt.Println("Lifted. `box fleet ls` shows any other stop that is in force.")
		}
		return err
	})
	return command
}

func fleetPush() *cobra.Command {
	command := &cobra.Command{Use: "push FILE.dw", Short: "Replace the fleet's forbids; an empty file removes them", Args: cobra.ExactArgs(1)}
	asJSON := jsonFlag(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, args []string) error {
		file, err := author.ReadFile(args[0])
		if err != nil {
			return err
		}
		// Each box puts its own folders in; --config adds its request fields and MCP servers.
		policy := bus.Policy{Home: "/home", Workspace: "/workspace", Fleet: true, Folders: map[string]string{"BOX_DATA": "/data", "BOX_GIT_DIR": "/git"}}
		if configFlag != "" {
			cfg, err := loadConfig()
			if err != nil {
				return err
			}
			policy = rulebook.Policy(cfg, "")
		}
		policy.Sources = []bus.Source{{Name: args[0], Text: file.Text, ForbidOnly: true}}
		if _, err := ledger.Load(&policy, nil); err != nil {
			return err
		}
		replies, err := admin.Push(file.Text, fleetPatience)
		if err != nil {
			return err
		}
		return printReplies(replies, *asJSON, "loaded", func(reply fleetadmin.Reply) bool { return reply.Replied && reply.Error == "" })
	})
	return command
}

// printReplies says which boxes confirmed an order, and fails if a running one did not.
func printReplies(replies []fleetadmin.Reply, asJSON bool, done string, confirmed func(fleetadmin.Reply) bool) error {
	rows, count, slowest := [][]string{}, 0, time.Duration(0)
	var failure error
	for _, reply := range replies {
		result := "no reply; the order holds when it is back"
		switch {
		case confirmed(reply):
			result = fmt.Sprintf("%s after %v", done, reply.After.Round(time.Millisecond))
			count, slowest = count+1, max(slowest, reply.After)
		case reply.Replied:
			result, failure = reply.Error, exitStatus(1)
		case reply.State == fleet.Running:
			failure = exitStatus(1)
		}
		rows = append(rows, []string{string(reply.ID), reply.Name, reply.Owner, result})
	}
	if asJSON {
		return errors.Join(printJSON(replies), failure)
	}
	if len(replies) == 0 {
		fmt.Println("No running box matches; see `box fleet ls`. The order holds for any that starts.")
		return nil
	}
	printTable(rows)
	fmt.Printf("%d of %d boxes confirmed in %v.\n", count, len(replies), slowest.Round(time.Millisecond))
	return failure
}
