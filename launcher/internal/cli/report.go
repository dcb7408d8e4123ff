package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/audit"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/report"
	"boxwood/services/history"
)

func init() {
	command := &cobra.Command{
		Use:   "report",
		Short: "Write one HTML page that shows an approver what the agent did",
		Long: `Write one self-contained HTML page: a timeline, refusals by rule, the hosts and files touched, the
undecided grants, and whether the records verify. If they do not, the page says so and the status is 1.`,
		Example: "  box report --run last -o report.html",
		GroupID: groupSee,
		Args:    cobra.NoArgs,
	}
	span, output := rangeFlags(command), outputFlag(command, "box-report.html")
	command.RunE = func(*cobra.Command, []string) error {
		c, err := locateRecords()
		if err != nil {
			return err
		}
		keys, untrusted := audit.OwnKeys(c)
		if errors.Is(untrusted, audit.ErrNeverRun) {
			return untrusted
		}
		dir := history.In(c.BoxDir)
		r, err := span(dir)
		if err != nil {
			return err
		}
		collectRarely()
		findings := make(chan []audit.Result)
		go func() { findings <- audit.Box(c, keys) }()
		page, unread := report.Build(dir, c.Name, r)
		page.Findings = <-findings
		if err := errors.Join(untrusted, unread); err != nil {
			page.Findings = append(page.Findings, audit.Result{Name: "this report", Problem: err.Error()})
		}
		where, err := output(page.Write)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Wrote the report to %s.\n", printable.Line(where))
		if !page.Verified() {
			return errors.New("the records do not verify; see the top of the report, or `box verify`")
		}
		return nil
	}
	root.AddCommand(command)
}
