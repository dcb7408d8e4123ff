package history

import "boxwood/services/vocabulary"

// DefaultDeny stands for the rule of an act that no permit matched, as in Strands Box's records.
const DefaultDeny = "<default-deny>"

// Rule names the rule that governed a verdict, as records and reports do.
func Rule(verdict *vocabulary.Verdict) string {
	switch {
	case len(verdict.Rules) > 0:
		return verdict.Rules[0]
	case verdict.Cause == vocabulary.NoMatch || verdict.Observed:
		return DefaultDeny
	}
	return "<" + string(verdict.Cause) + ">"
}

// Word is "permit" or "deny".
func Word(verdict *vocabulary.Verdict) string {
	if verdict.Permit {
		return "permit"
	}
	return "deny"
}
