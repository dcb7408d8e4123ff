// Package options is the command line that box-launch and `box run` share.
package options

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Options say how to run a box.
type Options struct {
	Config, Procfile string
	Args             []string // for the agent, after its fixed ones
	Observe          bool
	Labels           Labels
	// Shell runs the box's shell in the agent's place.
	Shell bool
	// Discover lists the MCP servers' tools in the agent's place.
	Discover bool
}

// Declare adds the flags that both commands have.
func (o *Options) Declare(flags *pflag.FlagSet) {
	o.Labels = Labels{}
	flags.StringVar(&o.Procfile, "procfile", "", "a `FILE` of NAME: COMMAND lines that replace daemons' commands")
	flags.BoolVar(&o.Observe, "observe", false, "permit and mark what no rule permits; forbids and floors still hold")
	flags.Var(o.Labels, "label", "record `KEY=VALUE` with the run; may be repeated")
}

// Arguments returns the options as box-launch takes them.
func (o *Options) Arguments() []string {
	args := []string{"--config=" + o.Config, "--procfile=" + o.Procfile}
	if o.Observe {
		args = append(args, "--observe")
	}
	if o.Shell {
		args = append(args, "--shell")
	}
	if o.Discover {
		args = append(args, "--discover")
	}
	for _, key := range slices.Sorted(maps.Keys(o.Labels)) {
		args = append(args, "--label="+key+"="+o.Labels[key])
	}
	return slices.Concat(args, []string{"--"}, o.Args)
}

// Labels is a flag whose values are taken whole, commas and quotes too.
type Labels map[string]string

// Set implements pflag.Value.
func (l Labels) Set(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if _, repeated := l[key]; !ok || key == "" || repeated {
		return errors.New("write KEY=VALUE, with each key once")
	}
	l[key] = value
	return nil
}

func (Labels) String() string { return "" }

// Type implements pflag.Value.
func (Labels) Type() string { return "label" }
