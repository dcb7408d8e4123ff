package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/operator"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
	"boxwood/services/vocabulary"
)

func init() { root.AddCommand(pendingCommand(), answerHere(true), answerHere(false)) }

func pendingCommand() *cobra.Command {
	command := &cobra.Command{Use: "pending", Short: "List the requests that wait for a person", GroupID: groupSteer, Args: cobra.NoArgs}
	asJSON := jsonFlag(command)
	command.RunE = onBox(func(call boxCall, _ []string) error {
		all := []bus.Held{}
		if err := call(bus.VerbPending, bus.None{}, &all); err != nil {
			return err
		}
		return printPending(all, *asJSON, func(held bus.Held) { printHeld(held) })
	})
	return command
}

func answerCommand(approve bool) *cobra.Command {
	if approve {
		return &cobra.Command{Use: "approve [ID]", Short: "Release one held request, once", Args: cobra.MaximumNArgs(1)}
	}
	return &cobra.Command{Use: "deny [ID]", Short: "Refuse a held request", Args: cobra.MaximumNArgs(1)}
}

func answerHere(approve bool) *cobra.Command {
	command := answerCommand(approve)
	command.GroupID, command.ValidArgsFunction = groupSteer, completeHeld
	command.RunE = onBox(func(call boxCall, args []string) error {
		var all []bus.Held
		if err := call(bus.VerbPending, bus.None{}, &all); err != nil {
			return err
		}
		held, err := chooseHeld(all, args, "box pending", func(held bus.Held) string { return held.ID })
		if err != nil {
			return err
		}
		printHeld(held)
		answer := bus.Answer{ID: held.ID, Approve: approve, By: operator.Name()}
		var verdict *vocabulary.Verdict
		err = call(bus.VerbAnswer, answer, &verdict)
		return printOutcome(held.ID, answer.Outcome(verdict), err)
	})
	return command
}

func completeHeld(command *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	var all []bus.Held
	if len(args) == 0 { // a box that does not answer has nothing to offer
		_ = onBox(func(call boxCall, _ []string) error { return call(bus.VerbPending, bus.None{}, &all) })(command, nil)
	}
	for _, held := range all {
		ids = append(ids, held.ID) // and none of the agent's text, which some shells would expand
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// chooseHeld picks the request that args name, or the only one.
func chooseHeld[Held any](all []Held, args []string, lister string, id func(Held) string) (none Held, err error) {
	if len(args) == 1 {
		if all = slices.DeleteFunc(all, func(held Held) bool { return id(held) != args[0] }); len(all) == 0 {
			return none, fmt.Errorf("no request %q is waiting; see `%s`", args[0], lister)
		}
	}
	switch len(all) {
	case 0:
		return none, errors.New("no request is waiting")
	case 1:
		return all[0], nil
	}
	return none, fmt.Errorf("%d requests are waiting; name one from `%s`", len(all), lister)
}

func printPending[Held any](all []Held, asJSON bool, print func(Held)) error {
	if asJSON {
		return printJSON(all)
	}
	if len(all) == 0 {
		fmt.Println("No request is waiting.")
	}
	for _, held := range all {
		print(held)
	}
	return nil
}

// printHeld shows the whole of a request, with nothing shortened: a person decides on it.
func printHeld(held bus.Held, more ...[]string) {
	fmt.Println(printable.Line(fmt.Sprintf("%s  %s %s", held.ID, held.Act.Action, held.Act.Resource())))
	input, _ := bus.Marshal(held.Act.Input) // it has just been decoded
	printTable(append(more,
		[]string{"  why", fmt.Sprintf("%s (rule %s)", held.Why, held.Rule)},
		[]string{"  caller", held.Act.Caller},
		[]string{"  request", string(input)},
		[]string{"  expires", "in " + trail.TimeLeft(&held).String()},
	))
}

func printOutcome(id, outcome string, err error) error {
	if err == nil {
		fmt.Println(printable.Line(id + " " + outcome))
	}
	return err
}
