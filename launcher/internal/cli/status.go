package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
	"boxwood/services/config"
)

func init() {
	status := &cobra.Command{Use: "status", Short: "Show the running box's daemons", GroupID: groupSteer, Args: cobra.NoArgs}
	statusAsJSON := jsonFlag(status)
	status.RunE = func(*cobra.Command, []string) error { return showStatus(*statusAsJSON) }
	list := &cobra.Command{Use: "ls", Short: "List your running boxes", GroupID: groupSteer, Args: cobra.NoArgs}
	listAsJSON := jsonFlag(list)
	list.RunE = func(*cobra.Command, []string) error { return listBoxes(*listAsJSON) }
	root.AddCommand(status, list)
}

func statusOf(boxDir string) (status bus.Status, err error) {
	conn, err := control.Connect(boxDir)
	if err != nil {
		return status, err
	}
	defer conn.Close()
	err = conn.Call(context.Background(), bus.VerbStatus, bus.None{}, &status)
	return status, err
}

func age(status bus.Status) string { return time.Since(status.Started).Round(time.Second).String() }

func showStatus(asJSON bool) error {
	cfg, err := locateBox()
	if err != nil {
		return err
	}
	status, err := statusOf(cfg.BoxDir)
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(status)
	}
	fmt.Printf("%s is %s in %s (pid %d, up %s)\n\n", status.Name, trail.Mode(status), printable.Line(status.Workspace), status.Pid, age(status))
	rows := [][]string{{"DAEMON", "STATE", "PID", "RESTARTS"}}
	for _, d := range status.Daemons {
		pid := "-"
		if d.Pid != 0 {
			pid = strconv.Itoa(d.Pid)
		}
		rows = append(rows, []string{d.Name, d.State, pid, strconv.Itoa(d.Restarts)})
	}
	printTable(rows)
	return nil
}

func listBoxes(asJSON bool) error {
	stateRoot, err := config.StateRoot()
	if err != nil {
		return err
	}
	dirs := control.Known(stateRoot)
	statuses, errs := make([]bus.Status, len(dirs)), make([]error, len(dirs))
	var group sync.WaitGroup
	for i, dir := range dirs {
		group.Go(func() { statuses[i], errs[i] = statusOf(dir) })
	}
	group.Wait()
	running, rows := []bus.Status{}, [][]string{{"NAME", "STATE", "PID", "UP", "CONFIG"}}
	for i, status := range statuses {
		if errs[i] == nil {
			running = append(running, status)
			rows = append(rows, []string{status.Name, trail.Mode(status), strconv.Itoa(status.Pid), age(status), status.Config})
		} else if !errors.Is(errs[i], control.ErrNotRunning) {
			fmt.Fprintln(os.Stderr, printable.Line(fmt.Sprintf("box: %s: %v", dirs[i], errs[i])))
		}
	}
	if asJSON {
		return printJSON(running)
	} else if len(running) == 0 {
		fmt.Println("No box is running.")
		return nil
	}
	printTable(rows)
	return nil
}
