// Package watch is the live view of a box: its decisions, its budgets, and the requests that wait for a person.
package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"boxwood/bus"
	"boxwood/services/history"
	"boxwood/services/vocabulary"
)

const (
	framePeriod = 100 * time.Millisecond
	askPeriod   = 400 * time.Millisecond
)

// A Box is what the view shows.
type Box struct {
	Name     string
	History  history.Dir
	Operator string
	// Call makes a request of the running box. It fails while there is none.
	Call func(verb bus.Verb, request, result any) error
}

// Run shows the view until the operator quits. It outlasts the box's runs.
func Run(box Box) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	m := &model{box: box, feed: &feed{}}
	go m.feed.follow(ctx, box.History)
	_, err := tea.NewProgram(m).Run()
	return err
}

type model struct {
	box           Box
	feed          *feed
	width, height int

	recent recent
	live   live
	notice string

	refusalsOnly, frozen bool
	// selected is a request's ID, not its place: the list may shift as a key is pressed.
	selected string
	// review is the request that fills the screen. Only that one can be answered.
	review *bus.Held
	scroll int
}

// The messages of the model.
type (
	frame struct{}
	live  struct {
		status  bus.Status
		pending []bus.Held
		budgets []bus.Budget
		err     error
	}
	answered string
)

func (m *model) Init() tea.Cmd {
	return tea.Batch(func() tea.Msg { return frame{} }, func() tea.Msg { return m.ask(time.Time{}) })
}

func (m *model) ask(time.Time) tea.Msg {
	var state live
	if state.err = m.box.Call(bus.VerbStatus, bus.None{}, &state.status); state.err == nil {
		state.err = errors.Join(m.box.Call(bus.VerbPending, bus.None{}, &state.pending), m.box.Call(bus.VerbBudgets, bus.None{}, &state.budgets))
	}
	return state
}

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case frame:
		if !m.frozen {
			m.recent = m.feed.read()
		}
		return m, tea.Tick(framePeriod, func(time.Time) tea.Msg { return frame{} })
	case live:
		m.live = message
		if m.review != nil && m.place(m.review.ID) < 0 {
			m.notice, m.review = m.review.ID+" no longer waits", nil
		}
		m.choose(0)
		return m, tea.Tick(askPeriod, m.ask)
	case answered:
		m.notice = string(message)
	case tea.KeyPressMsg:
		if key := message.String(); key == "ctrl+c" || key == "q" && m.review == nil {
			return m, tea.Quit
		} else if m.review != nil {
			return m, m.pressInReview(key)
		} else {
			m.press(key)
		}
	}
	return m, nil
}

func (m *model) place(id string) int {
	return slices.IndexFunc(m.live.pending, func(held bus.Held) bool { return held.ID == id })
}

// choose moves the selection, which falls to the oldest request if its own has gone.
func (m *model) choose(step int) {
	if pending := m.live.pending; len(pending) > 0 {
		m.selected = pending[min(max(m.place(m.selected)+step, 0), len(pending)-1)].ID
	}
}

func (m *model) press(key string) {
	switch key {
	case "up", "k":
		m.choose(-1)
	case "down", "j":
		m.choose(1)
	case "enter", "a", "d":
		if at := m.place(m.selected); at >= 0 {
			m.review, m.scroll, m.notice = &m.live.pending[at], 0, ""
		}
	case "r":
		m.refusalsOnly = !m.refusalsOnly
	case "space":
		m.frozen = !m.frozen
	}
}

func (m *model) pressInReview(key string) tea.Cmd {
	steps := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -m.height / 2, "pgdown": m.height / 2, "space": m.height / 2}
	m.scroll = min(max(m.scroll+steps[key], 0), m.hiddenLines())
	switch key {
	case "esc", "q":
		m.review = nil
	case "y", "n":
		answer := bus.Answer{ID: m.review.ID, Approve: key == "y", By: m.box.Operator}
		m.review = nil
		return func() tea.Msg {
			var verdict *vocabulary.Verdict
			if err := m.box.Call(bus.VerbAnswer, answer, &verdict); err != nil {
				return answered(answer.ID + ": " + err.Error())
			}
			return answered(answer.ID + " " + answer.Outcome(verdict))
		}
	}
	return nil
}
