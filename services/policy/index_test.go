package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// The index, the gates and the direct conditions find just the rules that Cedar would.
func TestIndexSkipsNoRuleThatApplies(t *testing.T) {
	applied, families := 0, 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		host := func() string { return pick("a", "ab", "b", "ba", "aba", "c") }
		var test func(depth int) string
		test = func(depth int) string {
			if depth > 0 && random.IntN(3) > 0 {
				return pick("", "", "", "!") + "(" + test(depth-1) + pick(" && ", " && ", " || ") + test(depth-1) + ")"
			}
			event := `Box::Action::"http:request"::response{ input.host: ` + pick(`"`+host()+`"`, `"a"`, "context.input.host") + ` }`
			window, limit := pick("1s", "3s", "5s", "9s"), pick("0", "1", "2", "3", "4")
			return pick(
				`context.input.host `+pick("==", "==", "!=")+` "`+host()+`"`,
				`context.input.host like "`+pick("", "*")+host()+pick("", "*", "*a")+`"`,
				`["`+host()+`", "`+host()+`"].contains(context.input.host)`,
				`context.input.port == `+pick("443", "80"),
				`[80, 443].contains(context.input.port) && context.input.intercepted == `+pick("true", "false"),
				`context.input has `+pick("host", "operation", "caller"),
				`"`+pick("agent", "tool.git")+`" == context.input.caller`,
				`(context.input has amount && context.input.amount == 1)`,
				`temporal { !!rate_limit(`+limit+`, `+window+`, `+event+`) }`,
				`temporal { !formerly within `+window+` `+event+` }`,
				`temporal { `+limit+` - count_within(`+window+`, `+event+`) `+pick("<", ">=", "==")+` 1 }`,
			)
		}
		var text strings.Builder
		for range 150 {
			fmt.Fprintf(&text, "@ask %s %s { %s };\n", forbidHTTP, pick("when", "when", "unless"), test(random.IntN(3)))
		}
		b := newBox(t, permitAll+text.String())
		families += len(b.rules.families)
		for range 30 {
			a := post(host(), pick("", `{"amount":1}`, `{"amount":2}`))
			b.wait(time.Duration(random.IntN(3)) * time.Second)
			s := b.rules.subject("", a)
			var want []string
			b.state.Stage(s.request(b.now + 1))
			for _, rule := range b.rules.rules[1:] {
				if truth, err := s.evaluate(&b.evaluator, rule); err != nil {
					t.Fatal(err)
				} else if truth != monitor.No {
					want = append(want, rule.id)
				}
			}
			b.state.Discard()
			if d := b.decide(a, Final); want != nil && !slices.Equal(d.Verdict.Rules, want) || want == nil && !d.Verdict.Permit {
				t.Fatalf("seed %d: %s: got %v, want %v, of\n%s", seed, a.Resource(), d.Verdict.Rules, want, &text)
			}
			applied += len(want)
			b.end(b.decide(a, Approved).Verdict, vocabulary.Response, vocabulary.Output{})
		}
	}
	if applied < 1000 || families < 20 {
		t.Errorf("rules applied %d times, in %d families", applied, families)
	}
}

func TestDirectConditionsTellTypesAndAbsenceApart(t *testing.T) {
	b := newBox(t, permitAll+`
		@id("enum") forbid (principal, action, resource) when { context.input has operation && context.input.operation == Box::FsReadOperation::"read_content" && context.input.path == "/a" };
		@id("other")`+forbidRead+`when { context.input.operation == Box::FsOtherOperation::"other" || context.input.operation == Box::Agent::"read_content" };
		@id("empty") forbid (principal, action, resource) when { context.input has arg1 && context.input.arg1 == "" };`)
	b.expect("forbidden enum", read("/a"))
	b.expect("permitted", read("/b"))
	b.expect("permitted", spawn("git"))
	b.expect("forbidden empty", spawn("git", ""))
}
