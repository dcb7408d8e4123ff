// Package cli holds the subcommands of box, one to a file. Each exits 1 on an
// error and 2 on a mistake in its arguments.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/printable"
	"boxwood/services/config"
	"boxwood/services/version"
)

// The groups of `box --help`.
const (
	groupStart = "start"
	groupSteer = "steer"
	groupSee   = "see"
)

// root gets its subcommands from each file's init.
var root = newRoot()

var configFlag string

func newRoot() *cobra.Command {
	command := &cobra.Command{
		Use:           "box",
		Short:         "Run an AI agent in a sandbox that decides each of its acts",
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	command.SetVersionTemplate("box {{.Version}} (Boxwood)\n")
	command.PersistentFlags().StringVar(&configFlag, "config", "", "the box's `FILE` (default ./box.toml, else ./.box/box.toml)")
	command.AddGroup(
		&cobra.Group{ID: groupStart, Title: "Set up and run:"},
		&cobra.Group{ID: groupSteer, Title: "Steer a running box:"},
		&cobra.Group{ID: groupSee, Title: "See what happened:"},
	)
	return command
}

// family makes a command that only holds others. Without a way to run, it would
// answer a misspelt one with its help and status 0.
func family(use, short, group string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, GroupID: group, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
}

// exitStatus is the error of a subcommand that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns the exit status.
func Main() int {
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		started = err == nil
		return err
	}
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "box: "+printable.Text(strings.TrimSpace(err.Error())))
	if !started {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", command.CommandPath())
		return 2
	}
	return 1
}

// loadConfig reads and checks the whole of the box's config.
func loadConfig() (*config.Config, error) {
	file, err := config.Find(configFlag)
	if err != nil {
		return nil, err
	}
	return config.Load(file)
}

// locateBox reads only where the box keeps its state, so that a box whose
// config has since gone bad can still be inspected and stopped.
func locateBox() (*config.Config, error) {
	file, err := config.Find(configFlag)
	if err != nil {
		return nil, err
	}
	return config.Locate(file)
}
