package policy

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
)

// checkRule refuses or warns of what one rule cannot mean.
func (r *Rules) checkRule(rule *rule) {
	named, _ := dogwood.Named(rule.written)
	isOwn := func(uid types.EntityUID) bool { return uid.Type == boxActions }
	switch {
	case len(named) > 0 && !slices.ContainsFunc(named, func(uid types.EntityUID) bool { return uid != boxAction(vocabulary.FsOther) }):
		syntax.Fail(dogwood.Find(rule.written, vocabulary.FsOther), "nothing raises fs:other, so a rule on it alone can never match; name fs:read, fs:write, fs:delete or fs:move")
	case rule.asks && !rule.forbids:
		syntax.Fail(dogwood.Find(rule.written, "ask"), "@ask belongs on a forbid, which then holds a request until a person answers")
	case rule.unreachable:
		r.warn(rule.At, "this rule can never match: the principal is always %s and the resource %s", thePrincipal, theResource)
	case !rule.forbids && len(named) > 0 && !slices.ContainsFunc(named, isOwn):
		r.warn(rule.At, "a permit on a tool's own action grants nothing; permit mcp:call, and narrow it with a forbid on the tool")
	}
	checkDirection(rule)
	r.checkAnnotations(rule)
	if named == nil && !rule.forbids && dogwood.Find(rule.written, vocabulary.NetTunnel) != rule.At {
		r.warn(dogwood.Find(rule.written, vocabulary.NetTunnel), "only a permit whose scope names net:tunnel opens a tunnel")
	}
	for _, uid := range named {
		r.checkListed(uid, func() syntax.Pos { return dogwood.Find(rule.written, string(uid.ID)) })
	}
	for match := range dogwood.Matches(rule.written) {
		r.checkListed(dogwood.UID(match), func() syntax.Pos { return match.At })
	}
	for _, conjunct := range rule.conjuncts {
		contextReads(conjunct, func(path []string, _ bool) {
			if len(path) > 0 && path[0] == "output" {
				r.warn(dogwood.Find(rule.written, "output"), "a request has no output yet; match output fields in a ::response event")
			}
		})
	}
	for _, block := range rule.Monitors {
		if block.Slow != nil {
			r.warn(block.Slow.At, "this rule cannot be monitored at constant cost: %s. Its verdicts are right, but take longer as its window fills", block.Slow.Message)
		}
	}
	if _, shared := rule.annotation("fleet"); shared {
		r.checkFleet(rule)
	}
}

// checkDirection refuses a macro that is used the wrong way round: `permit ... when { only_after(...) }`
// reads well, and would permit exactly what it was meant to stop.
func checkDirection(rule *rule) {
	rule.eachBlock(func(block *syntax.Node, enables bool) {
		if enables && block.Shorthand != "" {
			syntax.Fail(block.At, "%s is true when its rule is broken, so here it would do the opposite; write forbid (...) when { %[1]s(...) }", block.Shorthand)
		}
	})
}

// checkAnnotations warns of one that was probably meant for the box. Others are the author's own.
func (r *Rules) checkAnnotations(rule *rule) {
	for _, annotation := range rule.Cedar.Annotations {
		written := string(annotation.Key)
		lower := strings.ToLower(written)
		for _, known := range []string{"id", "description", "ask", "fleet"} {
			if written != known && (lower == known || len(known) > 3 && strings.HasPrefix(lower, known[:min(4, len(known)-2)])) {
				r.warn(dogwood.Find(rule.written, written), "@%s has no effect; did you mean @%s?", written, known)
			}
		}
	}
}

func (r *Rules) checkListed(uid types.EntityUID, at func() syntax.Pos) {
	pending, declared := r.actions.pending[uid.Type]
	if declared && !pending && !slices.ContainsFunc(r.actions.all, func(a *action) bool { return a.uid == uid }) {
		r.warn(at(), "the server has listed no tool %q, so this matches nothing; `box policy generate-schema` shows its tools", string(uid.ID))
	}
}

// checkTemporalPermits refuses a permit that is meant as a limit, beside one that lifts it.
func (r *Rules) checkTemporalPermits() {
	for _, a := range r.actions.all {
		var plain *rule
		for _, other := range r.rules {
			if !a.isTool() && other.grants(a) && other.Blocks == nil && (plain == nil || len(other.conjuncts) == 0) {
				plain = other
			}
		}
		for _, rule := range r.rules {
			if plain == nil || rule.Blocks == nil || !rule.grants(a) {
				continue
			}
			const advice = "A permit only adds; to set a limit, write a forbid"
			if len(plain.conjuncts) == 0 {
				syntax.Fail(rule.At, "this permit's history has no effect, because %s permits every %s. %s", plain.id, string(a.uid.ID), advice)
			}
			r.warn(rule.At, "this permit's history has no effect where %s also permits %s. %s", plain.id, string(a.uid.ID), advice)
		}
	}
}
