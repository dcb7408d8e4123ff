package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"boxwood/bus"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

var logActions = []string{
	"fs", vocabulary.FsRead, vocabulary.FsWrite, vocabulary.FsDelete, vocabulary.FsMove,
	"net", vocabulary.NetConnect, vocabulary.NetTunnel, "http", vocabulary.HTTPRequest,
	"shell", vocabulary.ShellExec, vocabulary.ShellSpawn, "mcp", vocabulary.MCPCall, vocabulary.MCPTool,
}

func init() {
	command := &cobra.Command{
		Use:     "log",
		Short:   "List the box's decisions, oldest first",
		Example: "  box log --deny --run last\n  box log --action http --since 1h\n  box log -n 20 --follow",
		GroupID: groupSee,
		Args:    cobra.NoArgs,
	}
	filter, flags := filterFlags(command), command.Flags()
	tail := flags.UintP("tail", "n", 0, "only the last `N`")
	follow := flags.BoolP("follow", "f", false, "go on printing what the box decides")
	span, asJSON := rangeFlags(command), jsonFlag(command)

	command.RunE = func(*cobra.Command, []string) error {
		c, err := locateBox()
		if err != nil {
			return err
		}
		dir := history.In(c.BoxDir)
		if filter.Range, err = span(dir); err == nil && flags.Changed("tail") {
			filter.From, err = filter.Tail(dir, int(min(*tail, 1<<30)))
		}
		if err != nil {
			return err
		}
		if last, err := dir.Last(); err == nil && last == 0 {
			fmt.Fprintln(os.Stderr, "This box has no history yet.")
		}
		return printLog(func(idle func()) iter.Seq2[*bus.Entry, error] {
			filter.Follow, filter.Idle = *follow, idle
			return filter.Entries(context.Background(), dir)
		}, *asJSON, func(line string) string { return line })
	}
	root.AddCommand(command)
}

// filterFlags gives a subcommand the flags that select decisions.
func filterFlags(command *cobra.Command) *trail.Filter {
	var filter trail.Filter
	flags := command.Flags()
	flags.BoolVar(&filter.Deny, "deny", false, "only refusals")
	flags.BoolVar(&filter.Permit, "permit", false, "only permits")
	flags.BoolVar(&filter.Observed, "observed", false, "only what passed because of --observe")
	flags.StringSliceVar(&filter.Actions, "action", nil, "only this `ACTION`, such as fs:write, or a family, such as fs")
	flags.StringArrayVar(&filter.Rules, "rule", nil, "only what the rule with this `ID` decided, or default-deny")
	flags.StringSliceVar(&filter.Callers, "caller", nil, "only what `CALLER` asked: agent, tool.NAME or mcp.NAME")
	flags.StringVar(&filter.Resource, "resource", "", "only paths, commands, addresses and tools that contain `TEXT`")
	flags.BoolVar(&filter.Outcomes, "outcomes", false, "also how each permitted act ended")
	completeWith(command, "action", logActions...)
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error {
		for _, action := range filter.Actions {
			if !slices.Contains(logActions, action) {
				return fmt.Errorf("--action %q is not known; use one of %s", action, strings.Join(logActions, ", "))
			}
		}
		for _, caller := range filter.Callers {
			if caller != vocabulary.Agent && !strings.HasPrefix(caller, "tool.") && !strings.HasPrefix(caller, "mcp.") {
				return fmt.Errorf("--caller %q is not known; use agent, tool.%[1]s or mcp.%[1]s", caller)
			}
		}
		return nil
	})
	return &filter
}

// printLog prints entries, which it gives a function to call when they have caught up. Each line goes through edit.
func printLog(entries func(idle func()) iter.Seq2[*bus.Entry, error], asJSON bool, edit func(string) string) error {
	collectRarely()
	out, colour := bufio.NewWriterSize(os.Stdout, 64<<10), inColour()
	for entry, err := range entries(func() { _ = out.Flush() }) { // the next write reports a failure
		var line string
		if err == nil {
			line, err = logLine(entry, asJSON, colour)
		}
		if err == nil {
			_, err = out.WriteString(edit(line) + "\n")
		}
		if err != nil {
			return errors.Join(err, out.Flush())
		}
	}
	return out.Flush()
}

func logLine(entry *bus.Entry, asJSON, colour bool) (string, error) {
	if !asJSON {
		return fmt.Sprintf("%7d  %s", entry.Seq, trail.Describe(entry).Line(colour)), nil
	}
	text, err := bus.Marshal(entry)
	return printable.JSON(string(text)), err
}
