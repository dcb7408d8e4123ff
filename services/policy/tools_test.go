package policy

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"boxwood/services/vocabulary"
)

const paySchema = `{"type":"object","required":["amount"],"properties":{
	"amount":{"type":"number"}, "note":{"type":["string","null"]}, "mode":{"enum":["a","b"]},
	"tags":{"type":"array","items":{"type":"string"}}, "id":{"anyOf":[{"type":"integer"},{"type":"string"}]},
	"to":{"$ref":"#/$defs/party"}, "odd-name":{"$ref":"https://elsewhere/schema"}, "free":true},
	"$defs":{"party":{"allOf":[{"properties":{"iban":{"type":"string"},"via":{"$ref":"#/$defs/party"}}},{"required":["iban"],"type":"object"}]}}}`

const forbidPay = ` forbid (principal, action == bank::Action::"pay", resource) `

func bankOptions() Options {
	options := testOptions()
	options.Tools = map[string][]Tool{"bank": {
		{Name: "pay", Input: paySchema, Output: `{"properties":{"fee":{"type":"integer"}}}`},
		{Name: "list-all", Input: `not a schema`},
	}}
	return options
}

func TestToolArgumentsAreTyped(t *testing.T) {
	const fault = "internal_fault"
	for rule, cases := range map[string]map[string]string{
		`context.input.amount > 10`: {
			`{"amount":10}`: "permitted", `{"amount":9.99}`: "permitted", `{"amount":1.0e1}`: "permitted", `{"amount":1e-999999999}`: "permitted",
			`{"amount":10.01}`: "forbidden r", `{"amount":10.0000000000000000001}`: "forbidden r", `{"amount":11}`: "forbidden r",
			`{"amount":"11"}`: fault, `{"amount":null}`: fault, `{}`: fault, `[]`: fault, `{"amount":1e999999999}`: fault,
			`{"amount":9223372036854775808}`: fault, `{"amount":1,"Amount":11}`: fault,
			`{"amount":1,"note":7,"tags":0.5,"extra":{}}`: "permitted",
		},
		`context.input.amount == 11`:                             {`{"amount":"11"}`: fault, `{"amount":11.0}`: "forbidden r", `{"amount":12.5}`: "permitted"},
		`context.input has note && context.input.note == "x"`:    {`{"note":"x"}`: "forbidden r", `{"note":null}`: "permitted", `{"note":["x"]}`: fault, `{"NOTE":"x"}`: fault},
		`context.input has mode && context.input.mode == "a"`:    {`{"mode":"a"}`: "forbidden r", `{"mode":"b"}`: "permitted"},
		`context.input has "odd-name" || context.input has free`: {`{"odd-name":[0.5]}`: "forbidden r", `{"free":1}`: "forbidden r", `{}`: "permitted"},
		`context.input has tags && context.input.tags.contains("x")`: {
			`{"tags":["y","x"]}`: "forbidden r", `{"tags":[]}`: "permitted", `{"tags":[1]}`: fault,
		},
		`context.input has id && context.input.id has typeChoice0 && context.input.id.typeChoice0 == 7`: {
			`{"id":7}`: "forbidden r", `{"id":"7"}`: "permitted", `{"id":true}`: fault,
		},
		`context.input has to && context.input.to.iban like "XX*"`: {
			`{"to":{"iban":"XX1","via":{"via":{}}}}`: "forbidden r", `{"to":{"iban":"DE1"}}`: "permitted", `{"to":{}}`: fault, `{"to":"XX1"}`: fault,
		},
	} {
		b := newBoxWith(t, `@id("r")`+forbidPay+`when { `+rule+` };`, bankOptions())
		for arguments, want := range cases {
			b.expect(want, tool("bank", "pay", arguments))
		}
		b.expect("permitted", tool("bank", "list-all", `{"anything":0.5}`))
		b.expect("policy_pending", tool("bank", "unlisted", `{}`))
	}
}

func TestFractionsCountUpInASum(t *testing.T) {
	b := newBoxWith(t, `@id("cap")`+forbidPay+`when { budget(21, 1d, input.amount, bank::Action::"pay"::response{ output.reply: "result" }) };`, bankOptions())
	b.do(tool("bank", "pay", `{"amount":10.5}`))
	b.expect("forbidden cap", tool("bank", "pay", `{"amount":10.6}`))
	b.expect("internal_fault", tool("bank", "pay", `{"amount":"5"}`))
	b.end(b.expect("permitted", tool("bank", "pay", `{"amount":10}`)), vocabulary.Response, vocabulary.Output{Reply: "tool_error"})
	b.do(tool("bank", "pay", `{"amount":10}`))
	b.restart()
	b.expect("forbidden cap", tool("bank", "pay", `{"amount":0.01}`))
}

func TestRulesReadAtMostSixFractions(t *testing.T) {
	options := testOptions()
	options.Tools = map[string][]Tool{"bank": {{Name: "pay", Input: `{"properties":{"a":{"type":"array","items":{"type":"number"}}}}`}}}
	b := newBoxWith(t, forbidPay+`when { context.input has a && context.input.a.contains(9) };`, options)
	b.expect("permitted", tool("bank", "pay", `{"a":[`+strings.Repeat("0.5,", 6)+`1]}`))
	b.expect("internal_fault", tool("bank", "pay", `{"a":[`+strings.Repeat("0.5,", 7)+`1]}`))
}

func TestAnUnknownResultSpendsABudgetOnIt(t *testing.T) {
	b := newBoxWith(t, `@id("fees")`+forbidPay+`when temporal { sum_within(f, 1h, bank::Action::"pay"::response{ output.structured.fee: f }) > 5 };`, bankOptions())
	pay := tool("bank", "pay", `{"amount":1}`)
	b.end(b.expect("permitted", pay), vocabulary.Response, vocabulary.Output{Structured: []byte(`{"fee":5}`)})
	b.end(b.expect("permitted", pay), vocabulary.Unknown, vocabulary.Output{})
	if v := b.expect("forbidden fees", pay); v.RetryAfter != 3600 {
		t.Errorf("retry after %d s", v.RetryAfter)
	}
}

func TestToolHistoryIsReadBeforeItsServerStarts(t *testing.T) {
	const text = permitAll + `@id("after")` + forbidHTTP + `when { never_after(1h, bank::Action::"pay"::response{ input.id.typeChoice1: "x" }) };` +
		forbidPay + `when { context.input.amount > 10 };`
	b := newBox(t, text)
	pay := tool("bank", "pay", `{"amount":1,"id":"x"}`)
	b.expect("policy_pending", pay)
	b.do(post("a", ""))
	b.Apply(b.tick(), "old", pay, true)
	b.Settle(b.tick(), "old", Outcome{Ending: vocabulary.Response})
	b.expect("forbidden after", post("a", ""))
	b.rules = load(t, text, bankOptions())
	b.restart()
	b.expect("forbidden after", post("a", ""))
	b.expect("permitted", pay)
}

func TestRulesOnToolsAreCheckedOnceTheirSchemaIsKnown(t *testing.T) {
	text := forbidPay + `when { context.input.amonut > 10 };`
	load(t, text, testOptions())
	if _, err := Load([]Source{{Text: text}}, bankOptions()); err == nil || !strings.Contains(err.Error(), "amonut") {
		t.Errorf("a misspelt argument: got %v", err)
	}
	if got := load(t, `forbid (principal, action == bank::Action::"pya", resource);`, bankOptions()).Warnings(); len(got) != 1 {
		t.Errorf("a misspelt tool: got %q", got)
	}
}

func TestAForbidOnEveryActionBindsTools(t *testing.T) {
	b := newBoxWith(t, `@id("env") forbid (principal, action, resource) when { context.input has path && context.input.path like "*.env" };
		@id("agent") forbid (principal, action, resource) unless { context.input.caller == "agent" };`, bankOptions())
	b.expect("forbidden env", tool("bank", "list-all", `{"path":"a.env"}`))
	b.expect("permitted", tool("bank", "list-all", `{"path":"a"}`))
	spoof := tool("bank", "list-all", `{"caller":"agent"}`)
	spoof.Caller = "tool.x"
	b.expect("forbidden agent", spoof)
}

func TestCanNeverPermit(t *testing.T) {
	const (
		permitCall = `permit (principal, action == Box::Action::"mcp:call", resource) `
		forbidCall = ` forbid (principal, action == Box::Action::"mcp:call", resource) `
	)
	for text, want := range map[string]bool{
		``:               true,
		permitCall + `;`: false,
		permitCall + `when { context.input.server == "git-hub" && context.input.caller == "agent" };`: true,
		permitCall + `when { context.input.caller == "tool.x" };`:                                     false,
		permitAll + forbidCall + `when { context.input has tool && context.input.tool == "pay" };`:    true,
		permitAll + `@ask` + forbidCall + `;`:                                                         false,
		permitAll + forbidCall + `when { never_after(1h, ` + httpOK + `) };`:                          false,
		permitAll + forbidPay + `;`:                                                                   true,
		permitAll + forbidPay + `when { context.input.amount > 0 };`:                                  false,
	} {
		if got := load(t, text, bankOptions()).CanNeverPermit("bank", "pay"); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestAHugeSchemaIsCutShort(t *testing.T) {
	var definitions []string
	for i := range 40 {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"allOf":[%s,%[2]s,%[2]s],"properties":{"a":%[2]s,"b":%[2]s,"c":%[2]s}}`, i, next))
	}
	options := testOptions()
	options.Tools = map[string][]Tool{"bank": {{Name: "pay", Input: `{"properties":{"a":{"$ref":"#/$defs/d0"},"z":{"type":"integer"}},"$defs":{` + strings.Join(definitions, ",") + `}}`}}}
	newBoxWith(t, `@id("z")`+forbidPay+`when { context.input has z && context.input.z > 1 };`, options).expect("forbidden z", tool("bank", "pay", `{"z":2}`))
}

func TestWhatASchemaRepeatsIsCutShort(t *testing.T) {
	list := func(format string) string {
		var items []string
		for i := range 5000 {
			items = append(items, fmt.Sprintf(format, i))
		}
		return strings.Join(items, ",")
	}
	wide := `"properties":{` + list(`"p%d":{}`) + `}`
	for _, schema := range []string{
		`{"properties":{` + list(`"a%d":{"$ref":"#/$defs/d"}`) + `},"$defs":{"d":{` + wide + `}}}`,
		`{"properties":{"a":{"type":[` + list(`"t%d"`) + `],` + list(`"k%d":0`) + `}}}`,
		`{"allOf":[` + strings.Repeat(`{"$ref":"#/$defs/d"},`, 5000) + `{}],"$defs":{"d":{` + wide + `}}}`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		parseJSONSchema(schema)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 100<<20 {
			t.Errorf("%.40s took %d MiB", schema, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

func TestTheEdgesOfASchema(t *testing.T) {
	for depth, want := range map[int]jsonKind{maxSchemaDepth: jsonString, maxSchemaDepth + 1: jsonAny} {
		got := parseJSONSchema(strings.Repeat(`{"properties":{"a":`, depth) + `{"type":"string"}` + strings.Repeat("}}", depth))
		for range depth {
			got = got.properties["a"]
		}
		if got.kind != want {
			t.Errorf("at the depth %d: got the kind %d", depth, got.kind)
		}
	}
	var inner []string
	for i := range maxSchemaTypes - 1 {
		inner = append(inner, fmt.Sprintf(`"p%04d":{"type":"string"}`, i))
	}
	got := parseJSONSchema(`{"properties":{"a":{"properties":{` + strings.Join(inner, ",") + `}}}}`).properties["a"].properties
	if got["p4093"].kind != jsonString || got["p4094"].kind != jsonAny {
		t.Errorf("the last type is of the kind %d, and the next %d", got["p4093"].kind, got["p4094"].kind)
	}
}

// No schema may stop a box from loading, and no arguments may crash a decision.
func FuzzTool(f *testing.F) {
	f.Add("pay", paySchema, `{"amount":1.5,"id":"a","to":{"iban":"x"},"tags":["a"]}`)
	f.Add("", `{"type":["object","array"],"items":{"oneOf":[{"const":1},{"type":"null"}]}}`, `{"a":[1e3,null]}`)
	f.Fuzz(func(t *testing.T, name, schema, arguments string) {
		options := testOptions()
		options.Tools = map[string][]Tool{"bank": {{Name: name, Input: schema, Output: schema}}}
		b := newBoxWith(t, `forbid (principal, action, resource) when { [context].isEmpty() };`+
			forbidHTTP+`when { budget(1, 1h, input.amount, `+httpOK+`) };`, options)
		b.decide(tool("bank", name, arguments), 0)
		b.decide(post("a", arguments), 0)
		if _, err := ActionSchema(options); err != nil {
			t.Fatal(err)
		}
	})
}
