package watch

import (
	"fmt"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"boxwood/bus"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/trail"
)

const barWidth = 20

func (m *model) View() tea.View {
	body, keys := m.overview(), "r refusals only · space freeze · q quit"
	if len(m.live.pending) > 0 {
		keys = "enter review and answer · ↑↓ choose · " + keys
	}
	if m.review != nil {
		body, keys = m.details()[min(m.scroll, m.hiddenLines()):], "y approve once · n deny · esc back"
		if below := m.hiddenLines() - m.scroll; below > 0 {
			keys = trail.Yellow.Paint("↓ "+trail.Counted(below, "more line")) + " · " + keys
		}
	}
	lines := make([]string, m.bodyHeight())
	copy(lines, body)
	lines = slices.Concat([]string{m.header()}, lines, []string{keys})
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func (m *model) bodyHeight() int { return max(0, m.height-2) }

func (m *model) header() string {
	var state string
	switch mode := trail.Mode(m.live.status); {
	case m.live.status.Pid == 0:
		state = trail.Faint.Paint("not running")
	case m.live.err != nil:
		state = trail.Red.Paint("not answering")
	case m.live.status.Paused || m.live.status.Observe:
		state = trail.Yellow.Paint(mode)
	default:
		state = trail.Green.Paint(mode)
	}
	if m.frozen {
		state += trail.Yellow.Paint("  view frozen")
	}
	return fmt.Sprintf("%s  %s  %s permitted, %s refused  %s", trail.Bold.Paint(printable.Line(m.box.Name)), state,
		trail.Number(m.recent.permitted), trail.Number(m.recent.refused), trail.Cyan.Paint(printable.Line(m.notice)))
}

func (m *model) overview() []string {
	room := max(1, m.height/5)
	lines := slices.Concat(
		section(trail.Yellow.Paint("Waiting for you"), m.pendingLines(), m.place(m.selected), room),
		section("Budgets", budgetLines(m.live.budgets), 0, room))
	title, rows := "Decisions", m.recent.all
	if m.refusalsOnly {
		title, rows = "Refusals", m.recent.refusals
	}
	lines = append(lines, "", trail.Bold.Paint(title))
	if m.recent.err != nil {
		lines = append(lines, trail.Red.Paint(printable.Line(m.recent.err.Error())))
	}
	for _, row := range rows[len(rows)-min(max(m.bodyHeight()-len(lines), 0), len(rows)):] {
		lines = append(lines, row.Line(true))
	}
	return lines
}

// section shows as many lines as there is room for, among them the one at index keep.
func section(title string, lines []string, keep, room int) []string {
	if len(lines) == 0 {
		return nil
	}
	if len(lines) > room {
		title += fmt.Sprintf(" (%d of %d)", room, len(lines))
		lines = lines[max(0, keep+1-room):][:room]
	}
	return append([]string{"", trail.Bold.Paint(title)}, lines...)
}

func (m *model) pendingLines() []string {
	var lines []string
	for _, held := range m.live.pending {
		mark := " "
		if held.ID == m.selected {
			mark = trail.Yellow.Paint("›")
		}
		lines = append(lines, mark+printable.Line(fmt.Sprintf(" %s  %s left  %s %s  (%s)",
			held.ID, trail.TimeLeft(&held), held.Act.Action, trail.Subject(&held.Act), held.Why)))
	}
	return lines
}

// budgetLines shows what is left of each budget, the most spent first.
func budgetLines(budgets []bus.Budget) []string {
	share := func(b bus.Budget) int {
		left := min(max(float64(b.Limit)-float64(b.Used), 0)/float64(max(b.Limit, 1)), 1)
		return int(math.Ceil(left * barWidth))
	}
	var lines []string
	for _, budget := range slices.SortedStableFunc(slices.Values(budgets), func(a, b bus.Budget) int { return share(a) - share(b) }) {
		cells, style := share(budget), trail.Green
		if cells <= barWidth/5 {
			style = trail.Red
		}
		bar := style.Paint(strings.Repeat("█", cells)) + trail.Faint.Paint(strings.Repeat("░", barWidth-cells))
		lines = append(lines, fmt.Sprintf("  %s  %s of %s left per %s  %s", bar, trail.Number(max(budget.Limit-budget.Used, 0)),
			trail.Number(budget.Limit), window(budget.Window), printable.Line(budget.Rule+" "+budget.Key)))
	}
	return lines
}

// window writes seconds in the largest unit that divides them, as a policy would.
func window(seconds int64) string {
	for i, size := range []int64{24 * 3600, 3600, 60} {
		if seconds%size == 0 {
			return fmt.Sprintf("%d%c", seconds/size, "dhm"[i])
		}
	}
	return fmt.Sprintf("%ds", seconds)
}

// details is the whole of the request under review, wrapped and never cut.
func (m *model) details() []string {
	held := m.review
	input, _ := bus.Marshal(held.Act.Input) // it has just been decoded
	lines := []string{"", trail.Yellow.Paint(printable.Line(fmt.Sprintf("Request %s, %s left", held.ID, trail.TimeLeft(held))))}
	for _, field := range [][2]string{
		{"Why it is held", fmt.Sprintf("%s (rule %s)", held.Why, held.Rule)},
		{"Action", held.Act.Action + " " + held.Act.Resource()},
		{"Caller", held.Act.Caller},
		{"Request", string(input)},
	} {
		lines = append(lines, "", trail.Bold.Paint(field[0]))
		for line := range strings.SplitSeq(ansi.Hardwrap(printable.Line(field[1]), max(m.width-2, 1), true), "\n") {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func (m *model) hiddenLines() int { return max(0, len(m.details())-m.bodyHeight()) }
