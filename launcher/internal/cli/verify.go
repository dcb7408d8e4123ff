package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/audit"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
	"boxwood/services/chain"
	"boxwood/services/config"
)

func init() {
	command := &cobra.Command{
		Use:   "verify [BUNDLE | RECORDS | BOX_DIR]",
		Short: "Check that no record was changed, removed, reordered or cut off",
		Long: `Check the box's history and its files of records against their hash chains and signatures, and
exit 1 naming the first record that fails. Given a path and --key, it needs no box and no config.`,
		Example: "  box verify\n  box verify --print-key > box.pub\n  box verify --key box.pub audit.jsonl",
		GroupID: groupSee,
		Args:    cobra.MaximumNArgs(1),
	}
	keyFiles := command.Flags().StringArray("key", nil, "trust only the public keys in `FILE` (default: the box's own)")
	seal := command.Flags().String("seal", "", "the seal `FILE` of a copy of a file of records")
	printKey := command.Flags().Bool("print-key", false, "print the box's public keys, for someone else to verify with")
	asJSON := jsonFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		c, keys, err := trustedKeys(*keyFiles, len(args) > 0)
		if err != nil {
			return err
		}
		var results []audit.Result
		switch {
		case *printKey:
			_, err = os.Stdout.Write(keys.PEM())
			return err
		case len(args) == 0:
			results = audit.Box(c, keys)
		default:
			if results, err = audit.Path(args[0], *seal, keys); err != nil {
				return err
			}
		}
		return printFindings(results, keys, len(*keyFiles) > 0, *asJSON)
	}
	root.AddCommand(command)
}

// locateRecords is locateBox, with where the records go and who signs them.
func locateRecords() (*config.Config, error) {
	file, err := config.Find(configFlag)
	if err != nil {
		return nil, err
	}
	return config.LocateRecords(file)
}

func trustedKeys(files []string, elsewhere bool) (c *config.Config, keys chain.Keys, err error) {
	if len(files) == 0 || !elsewhere {
		c, err = locateRecords()
	}
	if err == nil && len(files) > 0 {
		keys, err = chain.ReadKeys(files...)
	} else if err == nil {
		keys, err = audit.OwnKeys(c)
	}
	if err != nil && elsewhere && len(files) == 0 {
		err = errors.New("name the signer's public key with --key; the box's operator gets it from `box verify --print-key`")
	}
	return c, keys, err
}

func printFindings(results []audit.Result, keys chain.Keys, pinned, asJSON bool) error {
	ok := !slices.ContainsFunc(results, func(r audit.Result) bool { return !r.OK })
	var names []string
	for _, key := range keys {
		names = append(names, chain.Fingerprint(key))
	}
	if asJSON {
		if err := printJSON(map[string]any{"ok": ok, "keys": names, "results": results}); err != nil {
			return err
		}
	} else {
		for _, r := range results {
			fmt.Println(printable.Text(findingText(r)))
		}
		whose := "the box's own; --key trusts only a copy that you kept"
		if pinned {
			whose = "given with --key"
		}
		fmt.Printf("Trusted: %s (%s).\n", strings.Join(names, ", "), whose)
	}
	if !ok {
		return exitStatus(1)
	}
	return nil
}

func findingText(r audit.Result) string {
	if !r.OK {
		if !strings.Contains(r.Problem, r.Name) {
			r.Problem = r.Name + ": " + r.Problem
		}
		return "FAILED  " + r.Problem
	}
	text := fmt.Sprintf("ok      %s: no records", r.Name)
	if r.Last > 0 {
		text = fmt.Sprintf("ok      %s: %s (%d to %d), last hash %.16s", r.Name, trail.Counted(r.Last-r.First+1, "record"), r.First, r.Last, r.Hash)
	}
	return strings.Join(append([]string{text}, r.Notes...), "\n        ")
}
