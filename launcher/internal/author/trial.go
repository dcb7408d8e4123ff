package author

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"boxwood/services/dogwood/syntax"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// TestResult is what came of one test.
type TestResult struct {
	File     string   `json:"file"`
	Requests int      `json:"requests"`
	Failures []string `json:"failures"`
}

// Test runs a test on an empty history, with a clock of its own.
func (d *Draft) Test(file *syntax.File) (TestResult, error) {
	result := TestResult{File: file.Name, Failures: []string{}}
	options := d.Options()
	steps, err := parseScript(file, &options)
	if err != nil {
		return result, err
	}
	untyped := map[string][]string{}
	for _, s := range steps {
		if s.act != nil {
			untypedTools(untyped, s.act)
		}
	}
	rules, err := d.Load(untyped)
	if err != nil {
		return result, err
	}
	t := &trial{engine: rules.NewEngine()}
	for _, s := range steps {
		for i := range s.repeats {
			if err := t.take(&s); err != nil {
				if s.repeats > 1 {
					err = fmt.Errorf("time %d of %d: %w", i+1, s.repeats, err)
				}
				result.Failures = append(result.Failures, syntax.Errorf(s.at, "%v", err).Error())
				break
			}
		}
	}
	if result.Requests = t.requests; t.requests == 0 {
		return result, fmt.Errorf("%s holds no request, so it tests nothing; the forms are\n%s", file.Name, ScriptForms)
	}
	return result, nil
}

type trial struct {
	engine   *policy.Engine
	now      int64
	requests int
}

func (t *trial) tick() int64 {
	t.now++
	return t.now
}

func (t *trial) take(s *step) error {
	if t.now > math.MaxInt64/2 {
		return errors.New("the test has run for more than a century")
	}
	t.now += int64(s.wait)
	if s.restart {
		for _, id := range t.engine.InFlight() {
			t.engine.Settle(t.tick(), id, policy.Outcome{Ending: vocabulary.Unknown})
		}
		t.engine.StartRun(t.tick())
	}
	if s.act == nil {
		return nil
	}
	t.requests++
	id, want := strconv.Itoa(t.requests), strings.Replace(s.verdict, "approve", "ask", 1)
	decision := t.engine.Decide(t.tick(), id, s.act, 0)
	got := decision
	if decision.Status == policy.Ask && s.verdict == "approve" {
		decision = t.engine.Decide(t.tick(), id, s.act, policy.Approved)
	} else if decision.Status == policy.Ask {
		t.engine.Decide(t.tick(), id, s.act, policy.Refused)
	}
	if decision.Verdict.Permit && s.outcome != nil {
		t.engine.Settle(t.tick(), id, *s.outcome)
	}
	if word(got) != want || s.rule != "" && !slices.Contains(got.Verdict.Rules, s.rule) {
		return fmt.Errorf("expected %s, got %s", strings.TrimSuffix(s.verdict+":"+s.rule, ":"), reason(got))
	}
	return nil
}

func word(d policy.Decision) string {
	switch {
	case d.Status == policy.Hangs:
		return "hang"
	case d.Status == policy.Ask:
		return "ask"
	case d.Verdict.Permit:
		return "permit"
	}
	return "deny"
}

// reason words a decision with what led to it.
func reason(d policy.Decision) string {
	v, text := d.Verdict, word(d)
	switch {
	case v.Observed:
		text += " (observed)"
	case v.Cause == vocabulary.NoMatch:
		text += " (no permit matches)"
	case v.Cause == vocabulary.PolicyPending:
		text += " (the tool's schema is not known)"
	case v.Cause == vocabulary.InternalFault:
		text += " (could not be evaluated: " + v.Description + ")"
	case v.Rules != nil:
		text += " (" + strings.Join(v.Rules, ", ") + ")"
	}
	if v.AnsweredBy != "" {
		text += ", answered by " + v.AnsweredBy
	}
	return text
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }
