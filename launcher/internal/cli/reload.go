package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/consent"
	"boxwood/launcher/internal/operator"
	"boxwood/launcher/internal/printable"
)

func init() {
	root.AddCommand(
		&cobra.Command{Use: "reload", Short: "Swap in the policy file as it is now", GroupID: groupSteer, Args: cobra.NoArgs, RunE: onBox(reload)},
		&cobra.Command{Use: "pause", Short: "Hold every request until box resume", GroupID: groupSteer, Args: cobra.NoArgs, RunE: onBox(pause(true, "Paused: requests wait until `box resume`."))},
		&cobra.Command{Use: "resume", Short: "Decide requests again after box pause", GroupID: groupSteer, Args: cobra.NoArgs, RunE: onBox(pause(false, "Resumed."))},
	)
}

func reload(call boxCall, _ []string) error {
	loaded, err := swapPolicy(call)
	if err != nil {
		return fmt.Errorf("%w\nThe old policy stays in force.", err)
	}
	for _, warning := range loaded.Warnings {
		fmt.Fprintln(os.Stderr, printable.Text(warning))
	}
	fmt.Println("Reloaded the policy. A change to box.toml takes a new run.")
	return nil
}

func swapPolicy(call boxCall) (loaded bus.Loaded, err error) {
	cfg, err := loadConfig()
	if err != nil {
		return loaded, err
	}
	text, err := cfg.ReadPolicy()
	if err == nil {
		err = consent.Check(cfg, text)
	}
	if err == nil {
		err = call(bus.VerbReload, bus.Reload{Text: text}, &loaded)
	}
	return loaded, err
}

func pause(paused bool, done string) func(boxCall, []string) error {
	return func(call boxCall, _ []string) error {
		err := call(bus.VerbPause, bus.Pause{Paused: paused, By: operator.Name()}, nil)
		if err == nil {
			fmt.Println(done)
		}
		return err
	}
}
