package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/charmbracelet/x/term"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"boxwood/launcher/internal/printable"
)

// jsonFlag gives a subcommand the --json flag.
func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON")
}

func printJSON(value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		_, err = fmt.Println(printable.JSON(string(text)))
	}
	return err
}

// outputFlag gives a subcommand --output, and returns what writes there and says where that was. Without
// the flag, a terminal gets a file of the fallback name, and anything else is written to.
func outputFlag(command *cobra.Command, fallback string) func(write func(io.Writer) error) (string, error) {
	flag := command.Flags().StringP("output", "o", "", "write to `FILE` (default: standard output, or "+fallback+" on a terminal)")
	return func(write func(io.Writer) error) (string, error) {
		path := *flag
		if path == "" && term.IsTerminal(os.Stdout.Fd()) {
			path = fallback
		}
		switch path {
		case "", "-", "/dev/stdout":
			return "standard output", write(os.Stdout)
		case os.DevNull:
			return path, write(io.Discard)
		}
		// The folder may be the agent's to write, so a link that is at the path is replaced, not followed.
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && info.Mode().Type() != os.ModeSymlink {
			return path, errors.New(path + " is not a file; name one, or redirect standard output")
		}
		file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600))
		if failure, ok := errors.AsType[*os.PathError](err); ok {
			failure.Path = path // not the temporary file's
		}
		if err != nil {
			return path, err
		}
		defer file.Cleanup() //nolint:errcheck // it does nothing after a success
		if err := write(file); err != nil {
			return path, err
		}
		return path, file.CloseAtomicallyReplace()
	}
}

// collectRarely is for a command that streams the history. It holds a few megabytes and discards
// gigabytes, so by default it would spend a third of its time collecting garbage.
func collectRarely() { debug.SetGCPercent(400) }

// inColour reports whether standard output is a terminal whose user has not asked for plain text.
func inColour() bool {
	return term.IsTerminal(os.Stdout.Fd()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
