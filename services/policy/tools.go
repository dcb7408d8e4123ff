package policy

import (
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// CanNeverPermit reports whether every call of a tool is refused, whatever its arguments and the history.
func (r *Rules) CanNeverPermit(server, tool string) bool {
	call := r.subject("", &vocabulary.Act{Action: vocabulary.MCPCall, Input: vocabulary.Input{Server: server, Method: "tools/call", Tool: tool}})
	requests, err := call.cedarRequests()
	if err != nil {
		return false
	}
	env := eval.Env{Entities: types.EntityMap{}, Principal: thePrincipal, Action: call.uid, Resource: theResource, Context: requests[0].Context}
	permitted := r.options.Observe
	for _, rule := range call.plan.rules {
		truth := rule.always(env, func(path []string) bool { return len(path) > 1 && path[1] != "caller" })
		if truth == monitor.Yes && rule.forbids && !rule.asks {
			return true
		}
		permitted = permitted || truth != monitor.No && !rule.forbids
	}
	if own := r.plans[toolAction(server, tool)]; own != nil {
		env.Action = own.uid
		for _, rule := range own.rules {
			if !rule.asks && rule.always(env, func([]string) bool { return false }) == monitor.Yes {
				return true
			}
		}
	}
	return !permitted
}

// always evaluates a rule for every history, and every value of the context's parts that are not known.
func (r *rule) always(env eval.Env, known func(path []string) bool) monitor.Truth {
	truth := monitor.Yes
	for _, conjunct := range r.conjuncts {
		fixed := !contains(conjunct, isBlock)
		contextReads(conjunct, func(path []string, _ bool) { fixed = fixed && known(path) })
		if value, err := eval.Eval(conjunct, env); !fixed || err != nil {
			truth = monitor.Maybe
		} else if value == types.False {
			return monitor.No
		}
	}
	return truth
}
