package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/operator"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use: "stop", Short: "Refuse everything from now on, and end every process of the box", GroupID: groupSteer, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return stopBox() },
	})
	restart := &cobra.Command{
		Use: "restart DAEMON", Short: "Start a daemon afresh from its program, while the agent runs", GroupID: groupSteer, Args: cobra.ExactArgs(1),
	}
	for _, name := range append([]bus.Identity{bus.Policyd, bus.Historyd, bus.Fleetd}, bus.Routes[bus.VerbAsk].From...) {
		restart.ValidArgs = append(restart.ValidArgs, string(name))
	}
	asJSON := jsonFlag(restart)
	restart.RunE = onBox(func(call boxCall, args []string) error {
		var status bus.DaemonStatus
		if err := call(bus.VerbRestart, bus.Restart{Daemon: args[0]}, &status); err != nil {
			return err
		} else if *asJSON {
			return printJSON(status)
		}
		fmt.Printf("%s is running as pid %d\n", status.Name, status.Pid)
		return nil
	})
	root.AddCommand(restart)
}

// flushWithin is longer than the launcher gives its daemons to store the last records.
const flushWithin = 30 * time.Second

func stopBox() error {
	cfg, err := locateBox()
	if err != nil {
		return err
	}
	launcher, unseen := control.Launcher(cfg.BoxDir)
	if unseen == nil {
		_ = launcher.Signal(syscall.SIGCONT) // it may be suspended, while its tools run on
	}
	conn, err := control.Connect(cfg.BoxDir)
	if errors.Is(err, control.ErrSilent) {
		if err = unseen; err == nil {
			err = launcher.Kill()
		}
		if err == nil {
			fmt.Printf("%s did not answer, and is killed\n", cfg.Name)
		}
		return err
	} else if err != nil {
		return err
	}
	defer conn.Close()
	// The box may be gone before its answer is.
	if err := conn.Call(context.Background(), bus.VerbStop, bus.Stop{By: operator.Name()}, nil); err != nil && !errors.Is(err, bus.ErrClosed) {
		return err
	}
	select {
	case <-conn.Closed():
	case <-time.After(flushWithin):
		return errors.New("nothing more is permitted, but the launcher has not exited; kill the pid that `box status` shows")
	}
	fmt.Printf("%s is stopped\n", cfg.Name)
	return nil
}
