package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/pins"
	"boxwood/launcher/internal/printable"
	"boxwood/services/config"
)

func init() {
	list := &cobra.Command{
		Use:     "mcp",
		Short:   "Show the MCP tools that are withheld because they have changed",
		GroupID: groupSteer,
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(list)
	list.RunE = func(*cobra.Command, []string) error { return showChangedTools(*asJSON) }
	list.AddCommand(&cobra.Command{
		Use:   "accept SERVER [TOOL...]",
		Short: "Accept a server's changed tools, or only those named",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return acceptTools(args[0], args[1:]) },
	})
	root.AddCommand(list)
}

func showChangedTools(asJSON bool) error {
	cfg, err := loadConfig()
	if err != nil {
		return err
	}
	changes := []pins.Change{}
	for _, server := range cfg.Servers {
		record, err := pins.In(cfg.BoxDir).Read(server.Name)
		if err != nil {
			return err
		}
		for _, tool := range slices.Sorted(maps.Keys(record.Changed)) {
			changes = append(changes, record.Change(server.Name, tool))
		}
	}
	if asJSON {
		return printJSON(changes)
	}
	for _, change := range changes {
		fmt.Printf("%s: %s is withheld\n%s\n", change.Server, printable.Line(change.Tool), printable.Text(change.Diff()))
	}
	if len(changes) == 0 {
		fmt.Println("No tool has changed since it was first seen.")
	} else {
		fmt.Println("To accept: box mcp accept SERVER [TOOL...]")
	}
	return nil
}

func acceptTools(server string, names []string) error {
	cfg, err := loadConfig()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(cfg.Servers, func(s config.Server) bool { return s.Name == server }) {
		return fmt.Errorf("%s has no [mcp.%s] table; see `box mcp` for the servers with changes", cfg.File, server)
	}
	store := pins.In(cfg.BoxDir)
	record, err := store.Read(server)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		if names = slices.Sorted(maps.Keys(record.Changed)); len(names) == 0 {
			return fmt.Errorf("no tool of %s has changed; see `box mcp`", server)
		}
	}
	shown := pins.Tools{}
	for _, name := range names {
		if shown[name] = record.Changed[name]; shown[name] == "" {
			return fmt.Errorf("%s has no changed tool %q; see `box mcp`", server, name)
		}
	}
	if err := store.Accept(server, shown); err != nil {
		return err
	}
	for _, name := range names {
		fmt.Printf("%s: %s is accepted\n%s\n", server, printable.Line(name), printable.Text(record.Change(server, name).Diff()))
	}
	return nil
}
