package vocabulary

import (
	"fmt"
	"strings"
)

// A Cause says why a verdict is what it is.
type Cause string

// The causes.
const (
	Permitted     Cause = "permitted"
	Forbidden     Cause = "forbidden"
	NoMatch       Cause = "no_match"
	PolicyPending Cause = "policy_pending"
	InternalFault Cause = "internal_fault"
	Enforcement   Cause = "enforcement"
)

// ReachFloor is the rule that keeps the box's own state and settings, and the
// operator's credentials, from every permit.
const ReachFloor = "enforcement:reach-floor"

// A Verdict is the answer on one act. The zero Verdict denies.
type Verdict struct {
	// ID names the request; its outcome is reported under it.
	ID     string `json:"-"`
	Permit bool   `json:"permit"`
	Cause  Cause  `json:"cause"`
	// Rules are the ids of the determining rules. A denial names the first.
	Rules []string `json:"rules,omitempty"`
	// Description is what the agent reads: the first rule's, or a fault's cause.
	Description string `json:"description,omitzero"`
	// RetryAfter is how many seconds until a window lifts the denial, if one will.
	RetryAfter int64 `json:"retry_after,omitzero"`
	// Watched says that a rule reads the outcome.
	Watched bool `json:"watched,omitzero"`
	// Observed marks a permit that only observe mode gave.
	Observed bool `json:"observed,omitzero"`
	// AnsweredBy names the person who approved or denied a held request.
	AnsweredBy string `json:"answered_by,omitzero"`
}

// Fault is the denial of an act that could not be decided.
func Fault(err error) Verdict {
	return Verdict{Cause: InternalFault, Description: err.Error()}
}

// Denial words a refusal. Agents and scripts match on this text.
func Denial(act *Act, v Verdict) string {
	var text strings.Builder
	fmt.Fprintf(&text, "policy denied this operation on '%s' ", act.Resource())
	switch {
	case v.Cause == NoMatch:
		text.WriteString("[default-deny]: No permit policy matched this request.")
	case v.Cause == PolicyPending:
		text.WriteString("[policy-pending]: The tool's schema is not known yet.")
	case v.Cause == InternalFault || len(v.Rules) == 0:
		text.WriteString("because the request could not be evaluated.")
		if v.Description != "" {
			fmt.Fprintf(&text, " (%s)", v.Description)
		}
	case v.Description == "":
		fmt.Fprintf(&text, "[policy: %s]", v.Rules[0])
	default:
		fmt.Fprintf(&text, "[policy: %s]: %s", v.Rules[0], v.Description)
	}
	if v.RetryAfter > 0 {
		fmt.Fprintf(&text, " (retry in %d s)", v.RetryAfter)
	}
	return text.String()
}
