package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"boxwood/bus"
	"boxwood/services/vocabulary"
	"boxwood/shelld/internal/shell"
)

// maxCommand bounds the words of a command that is decided. A rule must see all
// of them, so a longer command is refused rather than cut short. A request
// holds them twice, and must fit in 4 MiB.
const maxCommand = 2_000_000

// host is the shell.Host of one call.
type host struct {
	*Server
	traceparent string
}

func (h *host) SearchPath() []string { return h.setup.SearchPath }

func (h *host) Transport() *http.Transport { return h.transport() }

func (h *host) act(action string, c shell.Command) vocabulary.Act {
	written := make(map[string]bool, len(c.Written))
	for _, word := range c.Written {
		written[word] = true
	}
	input := vocabulary.Input{Command: strings.Join(c.Args, " "), Program: c.Args[0], Args: c.Args[1:], Cwd: c.Dir}
	for i, arg := range input.Args {
		if !written[arg] {
			input.Expanded = append(input.Expanded, i)
		}
	}
	return vocabulary.Act{Action: action, Caller: vocabulary.Agent, Input: input, Traceparent: h.traceparent}
}

// ask returns a permit, or the error to show the agent.
func (h *host) ask(ctx context.Context, act vocabulary.Act) (vocabulary.Verdict, error) {
	if len(act.Input.Command) > maxCommand {
		text := fmt.Sprintf("%.64s: Argument list too long: the limit is %d bytes", act.Input.Program, maxCommand)
		return vocabulary.Verdict{}, &shell.Refusal{Text: text}
	}
	verdict := h.mediator.AskBatch(ctx, []vocabulary.Act{act})[0]
	if verdict.Permit {
		return verdict, nil
	}
	return verdict, &shell.Refusal{Text: vocabulary.Denial(&act, verdict)}
}

func (h *host) report(outcome bus.Outcome) error {
	if err := h.mediator.Report(outcome); err != nil {
		return fmt.Errorf("the command ran, and the box could not record how it ended: %w", err)
	}
	return nil
}

func ended(permit vocabulary.Verdict, status int) bus.Outcome {
	return bus.Happened(permit, vocabulary.Output{Status: int64(status)})
}

func (h *host) Permit(ctx context.Context, c shell.Command) (func(int) error, error) {
	permit, err := h.ask(ctx, h.act(vocabulary.ShellExec, c))
	return func(status int) error { return h.report(ended(permit, status)) }, err
}
