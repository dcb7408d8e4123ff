// Command box-launch runs an agent in a box, and exits with the agent's status.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"boxwood/launcher/internal/run"
	"boxwood/launcher/internal/run/options"
	"boxwood/services/version"
)

const usage = "usage: box-launch [FLAGS] [box.toml] [-- ARGS]\n"

func main() {
	var o options.Options
	flags := pflag.NewFlagSet("box-launch", pflag.ContinueOnError)
	o.Declare(flags)
	flags.StringVar(&o.Config, "config", "", "the box's `FILE` (default ./box.toml, else ./.box/box.toml)")
	flags.BoolVar(&o.Shell, "shell", false, "run the box's shell in the agent's place")
	flags.BoolVar(&o.Discover, "discover", false, "list the MCP servers' tools in the agent's place")
	showVersion := flags.Bool("version", false, "print the version")
	flags.Usage = func() { fmt.Print(usage, flags.FlagUsages()) }
	err := flags.Parse(os.Args[1:])
	own := flags.Args()
	if dash := flags.ArgsLenAtDash(); dash >= 0 {
		own, o.Args = own[:dash], own[dash:]
	}
	if len(own) > 0 && o.Config == "" {
		o.Config, own = own[0], own[1:]
	}
	if err == nil && len(own) > 0 {
		err = fmt.Errorf("unexpected argument %q; the agent's go after --", own[0])
	}
	switch {
	case errors.Is(err, pflag.ErrHelp):
	case err != nil:
		fmt.Fprintf(os.Stderr, "box-launch: %v\n%s", err, usage)
		os.Exit(2)
	case *showVersion:
		fmt.Printf("box-launch %s (Boxwood)\n", version.Version)
	default:
		os.Exit(run.Main(o))
	}
}
