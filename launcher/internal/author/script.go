package author

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"boxwood/services/dogwood/syntax"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// ScriptForms shows how a test is written.
const ScriptForms = `  [Nx] VERDICT REQUEST [-> OUTCOME]
      VERDICT is permit, deny, deny:RULE, ask, approve (ask, then a yes) or hang.
      OUTCOME is a status, error, unknown, pending, or reply=TEXT and FIELD=VALUE for a
      tool. A permit succeeds unless the line says otherwise.
  wait 10m              lets time pass
  restart               starts a new run; what was pending becomes unknown
  declare NAME TYPE     stands in for a field that box.toml declares: long, string or bool`

// maxRepeats keeps a slip of the finger from running for hours.
const maxRepeats = 1_000_000

// step is one line of a test.
type step struct {
	at      syntax.Pos
	repeats int
	verdict string
	rule    string
	act     *vocabulary.Act
	outcome *policy.Outcome // nil leaves a permit in flight
	wait    time.Duration
	restart bool
}

// parseScript reads a test, and adds what it declares to the options.
func parseScript(file *syntax.File, options *policy.Options) (steps []step, err error) {
	offset := 0
	for line := range strings.Lines(file.Text) {
		text := strings.TrimSpace(line)
		s := step{at: syntax.Pos{File: file, Offset: offset + strings.Index(line, text)}, repeats: 1}
		offset += len(line)
		if text == "" || text[0] == '#' {
			continue
		}
		if err := s.parse(text, options); err != nil {
			problem, more, found := strings.Cut(err.Error(), "\n")
			if err = syntax.Errorf(s.at, "%s", problem); found {
				err = fmt.Errorf("%w\n%s", err, more)
			}
			return nil, err
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// words splits a line as a shell does, leaving ~ and ${NAME} as they are.
func words(text string) ([]string, error) {
	split, err := shell.Fields(text, func(name string) string {
		if name == "IFS" || strings.HasPrefix(name, "HOME ") {
			return ""
		}
		if name == "HOME" {
			return "~"
		}
		return "${" + name + "}"
	})
	if err != nil {
		return nil, fmt.Errorf("cannot split this into words (%w); quote it as for a shell", err)
	}
	return split, nil
}

func (s *step) parse(text string, options *policy.Options) error {
	outcome := ""
	if arrow := strings.LastIndex(text, " -> "); arrow >= 0 {
		text, outcome = text[:arrow], text[arrow+len(" -> "):]
	}
	line, err := words(text)
	if err != nil {
		return err
	}
	line = append(line, "")[:max(len(line), 1)]
	if count, err := strconv.Atoi(strings.TrimSuffix(line[0], "x")); err == nil && len(line) > 1 {
		if s.repeats, line = count, line[1:]; count < 1 || count > maxRepeats {
			return fmt.Errorf("a line can be repeated 1 to %d times", maxRepeats)
		}
	}
	s.verdict, s.rule, _ = strings.Cut(line[0], ":")
	switch {
	case line[0] == "wait":
		return s.parseWait(strings.Join(line[1:], ""))
	case line[0] == "restart" && len(line) == 1:
		s.restart = true
	case line[0] == "declare" && len(line) == 3:
		options.Fields[line[1]] = line[2]
	case slices.Contains([]string{"permit", "deny", "ask", "approve", "hang"}, s.verdict):
		if s.act, err = parseAct(line[1:], options); err == nil {
			err = s.parseOutcome(outcome)
		}
	default:
		return fmt.Errorf("cannot read this line; the forms are\n%s", ScriptForms)
	}
	return err
}

func (s *step) parseWait(text string) (err error) {
	const longest = 10 * 365 * 24 * 3600
	defer syntax.Catch(&err)
	c := &syntax.Cursor{Tokens: syntax.Scan(syntax.NewFile("wait", text))}
	seconds, _ := c.Span()
	if seconds <= 0 || seconds > longest || c.Peek(0).Kind != syntax.TokenEnd {
		return errors.New("expected a length of time in s, m, h or d, such as 10m, of at most ten years")
	}
	s.wait = time.Duration(seconds) * time.Second
	return nil
}

func (s *step) parseOutcome(text string) error {
	s.outcome = &policy.Outcome{Ending: vocabulary.Response, Output: vocabulary.Output{Result: vocabulary.Completed, Reply: "result"}}
	output := &s.outcome.Output
	if s.act.Action == vocabulary.HTTPRequest {
		output.Status = 200
	}
	parts, err := words(text)
	structured := map[string]json.RawMessage{}
	for _, part := range parts {
		name, value, isSetting := strings.Cut(part, "=")
		switch status, err := strconv.ParseInt(part, 10, 64); {
		case err == nil:
			output.Status = status
		case part == "pending":
			s.outcome = nil
			return nil
		case part == "error" || part == "unknown":
			s.outcome.Ending = vocabulary.Ending(part)
		case name == "reply" && isSetting:
			output.Reply = value
		case isSetting && s.act.Action == vocabulary.MCPTool:
			structured[name] = jsonValue(value, false)
			output.Structured, _ = json.Marshal(structured) // each is valid
		case name == "result" && isSetting:
			output.Result = value
		default:
			return fmt.Errorf("%q is not an outcome; write a status, error, unknown or pending", part)
		}
	}
	return err
}
