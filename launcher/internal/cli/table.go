package cli

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"boxwood/launcher/internal/printable"
)

// printTable aligns rows of cells, whose text stays text.
func printTable(rows [][]string) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer out.Flush()
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable.Line(cell)
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
}
