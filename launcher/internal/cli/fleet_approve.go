package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/fleetadmin"
	"boxwood/launcher/internal/printable"
	"boxwood/services/fleet"
)

func init() { fleetCommand.AddCommand(fleetPending(), fleetAnswer(true), fleetAnswer(false)) }

// fleetHeld is a request that one of the fleet's boxes holds.
type fleetHeld struct {
	bus.Held
	Box fleetadmin.Box `json:"box"`
}

func heldInFleet(admin *fleetadmin.Admin, selector fleet.Selector) ([]fleetHeld, error) {
	replies, err := admin.Pending(selector, fleetPatience)
	all := []fleetHeld{}
	for _, reply := range replies {
		if reply.Error != "" || !reply.Replied && reply.State == fleet.Running {
			fmt.Fprintln(os.Stderr, printable.Line(fmt.Sprintf("box: what %s holds is not known: %s", reply.ID, cmp.Or(reply.Error, "it did not reply"))))
		}
		for _, held := range reply.Held {
			all = append(all, fleetHeld{held, reply.Box})
		}
	}
	return all, err
}

func (h fleetHeld) print() {
	printHeld(h.Held, []string{"  box", fmt.Sprintf("%s (%s), of %s, on %s", h.Box.Name, h.Box.ID, h.Box.Owner, h.Box.Host)})
}

func fleetPending() *cobra.Command {
	command := &cobra.Command{Use: "pending", Short: "List the requests that wait for a person, in every box", Args: cobra.NoArgs}
	selector, asJSON := selectorFlags(command), jsonFlag(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, _ []string) error {
		all, err := heldInFleet(admin, *selector)
		if err != nil {
			return err
		}
		return printPending(all, *asJSON, fleetHeld.print)
	})
	return command
}

func fleetAnswer(approve bool) *cobra.Command {
	command := answerCommand(approve)
	selector := selectorFlags(command)
	command.RunE = asPerson(func(admin *fleetadmin.Admin, args []string) error {
		all, err := heldInFleet(admin, *selector)
		if err != nil {
			return err
		}
		held, err := chooseHeld(all, args, "box fleet pending", func(h fleetHeld) string { return h.ID })
		if err != nil {
			return err
		}
		held.print()
		outcome, err := admin.Answer(held.Box, bus.Answer{ID: held.ID, Approve: approve}, fleetPatience)
		return printOutcome(held.ID, outcome, err)
	})
	return command
}
