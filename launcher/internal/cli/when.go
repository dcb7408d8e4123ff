package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"boxwood/launcher/internal/trail"
	"boxwood/services/history"
)

// when is a flag that takes a moment: a time ago, or a date.
type when time.Time

// timeFlag gives a subcommand such a flag. The time is zero unless it is set.
func timeFlag(command *cobra.Command, name, usage string) *time.Time {
	var at time.Time
	command.Flags().Var((*when)(&at), name, usage)
	return &at
}

func (w *when) Type() string { return "TIME" }

func (w *when) String() string { return "" }

func (w *when) Set(text string) error {
	if ago, err := parseDuration(text); err == nil {
		*w = when(time.Now().Add(-ago))
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			*w = when(at)
			return nil
		}
	}
	return errors.New(`write a time ago (90s, 15m, 2h, 7d) or a date (2027-01-31, "2027-01-31 14:00", 2027-01-31T14:00:00Z)`)
}

// parseDuration also takes whole days, and nothing negative.
func parseDuration(text string) (time.Duration, error) {
	length, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || length < 0 {
		return 0, errors.New("write a length of time, such as 36h or 90d")
	}
	return length, nil
}

// spanFlags gives a subcommand --since and --until, and returns what turns them into a range.
func spanFlags(command *cobra.Command) func() (history.Range, error) {
	since := timeFlag(command, "since", "start at this time: 15m, 2h or 7d ago, or a date such as 2027-01-31T14:00")
	until := timeFlag(command, "until", "stop before this time")
	return func() (history.Range, error) {
		if !until.IsZero() && until.Before(*since) {
			return history.Range{}, errors.New("--until is earlier than --since; swap them")
		}
		return history.Range{Since: *since, Until: *until}, nil
	}
}

// rangeFlags is spanFlags with --run.
func rangeFlags(command *cobra.Command) func(history.Dir) (history.Range, error) {
	span, run := spanFlags(command), command.Flags().String("run", "", "only the run with this `ID`, or \"last\"")
	completeWith(command, "run", trail.LastRun)
	return func(dir history.Dir) (r history.Range, err error) {
		if r, err = span(); err == nil && *run != "" {
			r.From, r.Through, err = trail.Run(dir, *run)
		}
		return r, err
	}
}

func completeWith(command *cobra.Command, flag string, words ...string) {
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
