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

// boxCall makes a request of the running box.
type boxCall func(verb bus.Verb, request, reply any) error

// onBox runs a subcommand with a connection to the running box.
func onBox(run func(call boxCall, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		conn, err := dialBox()
		if err != nil {
			return err
		}
		defer conn.Close()
		return run(func(verb bus.Verb, request, reply any) error {
			return conn.Call(command.Context(), verb, request, reply)
		}, args)
	}
}

func reload(call boxCall, _ []string) error {
	cfg, err := loadConfig()
	if err != nil {
		return err
	}
	var text []byte
	if cfg.Policy != "" {
		if text, err = os.ReadFile(cfg.Policy); err != nil {
			return err
		}
	}
	if err := consent.Check(cfg, string(text)); err != nil {
		return err
	}
	var loaded bus.Loaded
	if err := call(bus.VerbReload, bus.Reload{Text: string(text)}, &loaded); err != nil {
		return fmt.Errorf("%w\nThe old policy stays in force.", err)
	}
	for _, warning := range loaded.Warnings {
		fmt.Fprintln(os.Stderr, printable.Text(warning))
	}
	fmt.Println("Reloaded the policy. A change to box.toml takes a new run.")
	return nil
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
