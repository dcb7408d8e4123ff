package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"boxwood/launcher/internal/author"
	"boxwood/launcher/internal/rulebook"
	"boxwood/services/dogwood/replay"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/policy"
)

func init() { policyCommand.AddCommand(generateSchemaCommand(), replayCommand()) }

func generateSchemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "generate-schema",
		Short: "Write actions.cedarschema and events.dwschema, with the tools of each MCP server",
		Args:  cobra.NoArgs,
	}
	dir := command.Flags().String("output-dir", ".", "write them in this `FOLDER`")
	command.RunE = func(*cobra.Command, []string) error { return generateSchema(*dir) }
	return command
}

func generateSchema(dir string) error {
	cfg, err := loadConfig()
	if err != nil {
		return err
	}
	draft := &author.Draft{Policy: rulebook.Policy(cfg, "")}
	if draft.Tools, err = discoverTools(cfg); err != nil {
		return err
	}
	actions, err := policy.ActionSchema(draft.Options())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	actionsFile, eventsFile := filepath.Join(dir, "actions.cedarschema"), filepath.Join(dir, "events.dwschema")
	// The folder may be the agent's to write, so a link that is at either path is replaced, not followed.
	if err := errors.Join(renameio.WriteFile(actionsFile, actions, 0o644), renameio.WriteFile(eventsFile, []byte(policy.EventSchema), 0o644)); err != nil {
		return err
	}
	fmt.Printf("%s\n%s\n", actionsFile, eventsFile)
	return nil
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay --policy FILE TRACE",
		Short: "Run any Dogwood policy over a trace, in the formats of Dogwood's conformance corpus",
		Args:  cobra.ExactArgs(1),
	}
	flags := command.Flags()
	policies := flags.StringArray("policy", nil, "the policy's `FILE`; several are joined")
	schema := flags.String("schema", "", "Cedar's schema `FILE` (default: the box's own actions)")
	events := flags.String("event-schema", "", "the event schema's `FILE`")
	macros := flags.String("macros", "", "a `FILE` of macros, in place of the standard library")
	unchecked := flags.Bool("no-validate", false, "do not check the policy against the schemas")
	cobra.CheckErr(command.MarkFlagRequired("policy"))
	command.RunE = func(_ *cobra.Command, args []string) error {
		var failures []error
		read := func(name string) *syntax.File {
			if name == "" {
				return nil
			}
			text, err := os.ReadFile(name)
			failures = append(failures, err)
			return syntax.NewFile(name, string(text))
		}
		c := replay.Case{
			Policy: &syntax.File{Name: (*policies)[0]}, Macros: syntax.Macros{Library: read(*macros), Shorthands: policy.Shorthands()},
			Schema: read(*schema), Events: read(*events), Validate: !*unchecked,
		}
		for _, name := range *policies {
			if file := read(name); file != nil {
				c.Policy.Text += file.Text + "\n"
			}
		}
		trace := read(args[0])
		if err := errors.Join(failures...); err != nil || trace == nil {
			return errors.Join(err, errors.New("replay needs a policy and a trace that it can read"))
		}
		return replayTrace(c, trace)
	}
	return command
}

func replayTrace(c replay.Case, trace *syntax.File) error {
	if c.Schema == nil && c.Validate {
		actions, err := policy.ActionSchema(policy.Options{})
		if err != nil {
			return err
		}
		if c.Schema = syntax.NewFile("actions.cedarschema", string(actions)); c.Events == nil {
			c.Events = syntax.NewFile("events.dwschema", policy.EventSchema)
		}
	}
	output, err := replay.Run(c, trace)
	fmt.Print(output)
	return err
}
