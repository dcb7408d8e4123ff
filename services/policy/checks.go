package policy

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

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

// checkTemporalPermits refuses a permit that is meant as a limit, beside one that lifts it everywhere.
func (r *Rules) checkTemporalPermits() {
	const advice = "A permit only adds; to set a limit, write a forbid"
	plain, unconditional := map[*action]*rule{}, []*rule{}
	for _, other := range r.rules {
		if other.forbids || other.Blocks != nil {
			continue
		}
		if !slices.ContainsFunc(other.conjuncts, isCondition) {
			unconditional = append(unconditional, other)
		}
		for _, a := range r.actions.all {
			if !a.isTool() && other.grants(a) && plain[a] == nil {
				plain[a] = other
			}
		}
	}
	for _, rule := range r.rules {
		first := slices.IndexFunc(r.actions.all, func(a *action) bool { return rule.Blocks != nil && plain[a] != nil && rule.grants(a) })
		if first < 0 {
			continue
		}
		for _, other := range unconditional {
			if other.scopeIncludes(rule) && !slices.ContainsFunc(r.actions.all, func(a *action) bool { return rule.grants(a) && !other.grants(a) }) {
				syntax.Fail(rule.At, "this permit's history has no effect, because %s permits the same with no condition. %s", other.id, advice)
			}
		}
		a := r.actions.all[first]
		r.warn(rule.At, "this permit's history has no effect where %s also permits %s. %s", plain[a].id, string(a.uid.ID), advice)
	}
}

func isCondition(conjunct ast.IsNode) bool {
	value, _ := conjunct.(ast.NodeValue)
	return value.Value != types.True
}

// scopeIncludes compares scopes as they are written, which is all that Strands Box refuses a policy for.
func (r *rule) scopeIncludes(other *rule) bool {
	includes := func(wide, narrow any) bool { return wide == ast.ScopeTypeAll{} || wide == narrow }
	_, scoped := dogwood.Named(r.written)
	_, otherScoped := dogwood.Named(other.written)
	return includes(r.Cedar.Principal, other.Cedar.Principal) && includes(r.Cedar.Resource, other.Cedar.Resource) && (otherScoped || !scoped)
}
