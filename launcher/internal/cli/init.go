package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/consent"
	"boxwood/launcher/internal/grants"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/starter"
	"boxwood/services/sandbox"
)

func init() {
	var force, noGate bool
	command := &cobra.Command{
		Use:       "init claude|codex|pi|-- COMMAND...",
		Short:     "Write a safe .box/box.toml and .box/policy.dw for this project",
		GroupID:   groupStart,
		ValidArgs: starter.Agents,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash == 0 && len(args) > 0 || dash < 0 && len(args) == 1 && slices.Contains(starter.Agents, args[0]) {
				return nil
			}
			return errors.New("name one of claude, codex and pi, or give another command after --")
		},
		RunE: func(command *cobra.Command, args []string) error {
			options := starter.Options{Agent: args[0], NoGate: grants.FileGate()}
			if command.ArgsLenAtDash() == 0 {
				options.Agent, options.Command = "", args
			}
			if noGate {
				options.NoGate = errors.New("--no-gate")
			}
			return initBox(options, force)
		},
	}
	command.Flags().BoolVar(&force, "force", false, "replace the two files if they exist")
	command.Flags().BoolVar(&noGate, "no-gate", false, "write a box that also runs with no file gate, as on macOS")
	root.AddCommand(command)
}

func initBox(options starter.Options, force bool) error {
	if configFlag != "" {
		return errors.New("box init writes .box in the current folder; leave out --config")
	}
	var err, homeErr error
	options.Workspace, err = realPath(os.Getwd())
	options.Home, homeErr = realPath(os.UserHomeDir())
	if err := errors.Join(err, homeErr); err != nil {
		return err
	}
	if sandbox.Within(options.Home, options.Workspace) {
		return fmt.Errorf("%s holds your whole home folder; run `box init` in a project", options.Workspace)
	}
	if _, err := os.Lstat("box.toml"); err == nil {
		return errors.New("./box.toml would be used in place of .box/box.toml; move it away first")
	}
	files, err := starter.Write(options)
	if err != nil {
		return err
	}
	if err := files.Save(force); err != nil {
		return err
	}
	cfg, err := loadConfig()
	if err != nil {
		return fmt.Errorf("wrote .box, which needs an edit before it runs: %w", err)
	}
	if err := consent.Accept(cfg, files.Policy); err != nil {
		return err
	}
	fmt.Println("Wrote .box/box.toml and .box/policy.dw.")
	for _, note := range files.Notes {
		fmt.Println(printable.Line(note))
	}
	fmt.Println("Start the agent with `box run`, or try the policy with `box shell`.")
	return nil
}

func realPath(path string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
