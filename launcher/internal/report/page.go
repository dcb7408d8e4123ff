package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"time"

	"boxwood/launcher/internal/audit"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
)

//go:embed page.html
var page string

// Write writes the page. It has no script and loads nothing. The template escapes all text for HTML, and
// "text" shows the characters that would hide or reorder others.
func (r *Report) Write(w io.Writer) error {
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"text":    printable.Line,
		"lines":   printable.Text,
		"number":  trail.Number[int],
		"counted": trail.Counted[int],
		"labels":  trail.Labels,
		"date":    func(t time.Time) string { return t.Format("2006-01-02 15:04:05 MST") },
		"table":   newTable,
	}).Parse(page)
	if err != nil {
		return err
	}
	return parsed.Execute(w, r)
}

// Verified reports whether every chain verifies.
func (r *Report) Verified() bool {
	return len(r.Findings) > 0 && !slices.ContainsFunc(r.Findings, func(f audit.Result) bool { return !f.OK })
}

// EventsOmitted counts the events that are too early to be shown.
func (r *Report) EventsOmitted() int {
	omitted := r.AllEvents
	for _, event := range r.Events {
		omitted -= event.Times
	}
	return omitted
}

// table is a Tally as the page shows it.
type table struct {
	ID, Title, Column string
	Rows              []*trail.Count
	// Omitted counts the decisions that no row shows.
	Omitted int
}

func newTable(id, title, column string, tally *trail.Tally) table {
	rows := tally.Sorted()
	t := table{id, title, column, rows[:min(len(rows), maxRows)], tally.Unlisted}
	for _, row := range rows[len(t.Rows):] {
		t.Omitted += row.Permitted + row.Refused
	}
	return t
}

// A Chart is one of the timeline's two counts, to its own scale: refusals would vanish beside permits.
type Chart struct {
	Name string
	Peak int
	Bars []Bar
}

// A Bar has its place and size in hundredths of the chart's.
type Bar struct {
	X, Y, Width, Height float64
	Start               time.Time
	Count               int
}

// Charts returns the chart of permits and that of refusals.
func (t Timeline) Charts() []Chart {
	return []Chart{
		t.chart("permitted", func(b Bucket) int { return b.Permitted }),
		t.chart("refused", func(b Bucket) int { return b.Refused }),
	}
}

func (t Timeline) chart(name string, count func(Bucket) int) Chart {
	const leastHeight, filled = 4, 0.8
	chart := Chart{Name: name}
	for _, bucket := range t.Buckets {
		chart.Peak = max(chart.Peak, count(bucket))
	}
	step := 100 / float64(len(t.Buckets))
	for i, bucket := range t.Buckets {
		if n := count(bucket); n > 0 {
			height := max(leastHeight, 100*float64(n)/float64(chart.Peak))
			chart.Bars = append(chart.Bars, Bar{step * float64(i), 100 - height, filled * step, height, t.Start.Add(time.Duration(i) * t.Width), n})
		}
	}
	return chart
}

// End is where the last bucket ends.
func (t Timeline) End() time.Time { return t.Start.Add(time.Duration(len(t.Buckets)) * t.Width) }

// Step is a bucket's width, as precisely as a person cares.
func (t Timeline) Step() time.Duration {
	if t.Width < 10*time.Second {
		return t.Width
	}
	return t.Width.Round(time.Second)
}
