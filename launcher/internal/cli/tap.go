package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/operator"
	"boxwood/launcher/internal/tap"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:     "tap [-- NATS-ARGS]",
		Short:   "Read the box's bus with the nats CLI (default: sub '>')",
		Example: "  box tap\n  box tap -- sub 'box.ask.*' --count 10",
		GroupID: groupSee,
		RunE:    func(_ *cobra.Command, args []string) error { return runTap(args) },
	})
}

func runTap(args []string) error {
	cfg, err := locateBox()
	if err != nil {
		return err
	}
	box, err := control.Connect(cfg.BoxDir)
	if err != nil {
		return err
	}
	defer box.Close()
	program, err := exec.LookPath("nats")
	if err != nil {
		return errors.New("the nats CLI is not on your PATH; install it with `go install github.com/nats-io/natscli/nats@v0.5.0`")
	}
	listener, err := tap.Open(cfg.BoxDir)
	if err != nil {
		return err
	}
	defer listener.Close()
	if len(args) == 0 {
		args = []string{"sub", ">"}
	}
	// The client would go on dialling a box that has ended.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	go func() {
		<-box.Closed()
		stop()
	}()
	client := exec.CommandContext(ctx, program, append([]string{"--no-context"}, args...)...)
	client.Env = append(os.Environ(), "NATS_URL="+listener.URL(), "USER="+operator.Name()) // it panics with no user name
	client.Stdin, client.Stdout, client.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = client.Run()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return exitStatus(max(exit.ExitCode(), 1))
	} else if err != nil && ctx.Err() == nil {
		return fmt.Errorf("running %s: %w", program, err)
	}
	return nil
}
