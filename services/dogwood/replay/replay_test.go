package replay

import (
	"strings"
	"testing"

	"boxwood/services/dogwood/syntax"
)

const actions = `namespace App {
  entity Team;
  entity User in [Team] { level: Long };
  entity Doc;
  action all;
  action get, put in [all] appliesTo { principal: User, resource: Doc,
    context: { input: { n: Long, s: String, price: decimal }, output?: { n: Long }, tenant: String } };
}`

// line writes an event. who is the principal, and input is both logged and in the context.
func line(time, who, event, input string) string {
	user := `App::User::"` + who + `"`
	action, kind, _ := strings.Cut(event, " ")
	return "@" + time + ` scope(principal: ` + user + `, resource: App::Doc::"d") entities(` + user + `: {level: 3} in [App::Team::"t"]) ` +
		`request_context(input: {` + input + `}, tenant: "` + who[:1] + `") App::Action::"` + action + `"::` + kind +
		`(input: {` + input + `}, callerPrincipal: ` + user + `, tenant: "` + who[:1] + `")` + "\n"
}

func verdicts(t *testing.T, c Case, trace string) string {
	t.Helper()
	output, err := Run(c, syntax.NewFile("trace.log", trace))
	if err != nil {
		t.Fatal(err)
	}
	var letters string
	for line := range strings.Lines(output) {
		letters += line[strings.LastIndexByte(line, ' ')+1:][:1]
	}
	return letters
}

func policy(text string) Case {
	return Case{Policy: syntax.NewFile("policy.dw", text), Schema: syntax.NewFile("schema", actions), Validate: true}
}

func block(text string) Case {
	return policy(`permit (principal, action in App::Action::"all", resource) when temporal { ` + text + ` };`)
}

func TestSemantics(t *testing.T) {
	const put = `App::Action::"put"::request`
	get := func(time, input string) string { return line(time, "ann", "get request", input) }
	puts := func(time, input string) string { return line(time, "ann", "put request", input) }
	for name, c := range map[string]struct {
		Case
		trace, want string
	}{
		"a window is closed":        {block(`formerly within 10s ` + put + `{}`), puts("0", "") + get("10", "") + get("11", ""), "ttf"},
		"a later stamp is not near": {block(`formerly within 10s ` + put + `{}`), puts("5", "") + get("4", "") + get("6", ""), "tft"},
		"equal values merge without tp": {
			block(`(sum n for (n: Long). where formerly within 1m ` + put + `{ input.n: n }) == 40 && sum_within(n, 1m, ` + put + `{ input.n: n }) == 80`),
			puts("0", "n: 40") + puts("0", "n: 40"), "ft",
		},
		"a sum is exact past int64": {
			block(`sum_within(n, 1m, ` + put + `{ input.n: n }) == 5`),
			puts("0", "n: 9223372036854775807") + puts("1", "n: 5") + puts("2", "n: -9223372036854775807") + puts("3", "n: 2.5"), "fftt",
		},
		"decimals compare by value":  {block(put + `{ input.price: decimal("1.50") }`), puts("0", "price: 1.5") + puts("1", `price: "1.5"`), "tf"},
		"a wildcard needs its field": {block(put + `{ input.s: _ }`), puts("0", "s: null") + puts("1", "s: bare text") + puts("2", ""), "ttf"},
		"a missing path is never unequal": {
			block(`exists (s: String). formerly within 1m ` + put + `{ input.s: s } && s != context.input.s`),
			puts("0", `s: "a"`) + get("1", "") + get("2", `s: "b"`), "fft",
		},
		"arrays compare in order": {
			block(`previous within 1m ` + put + `{ input.s: context.input.s }`),
			puts("0", "s: [1, {a: 2}]") + puts("1", "s: [1, {a: 2}]") + get("2", "s: [{a: 2}, 1]"), "ftf",
		},
		"attributes and the uid's parts": {block(put + `{ input.n: principal.level, input.s: principal.id }`), puts("0", `n: 3, s: "ann"`) + puts("1", `n: 3, s: "x"`), "tf"},
		"each principal has a history": {
			block(`previous within 1m ` + put + `{}`),
			puts("0", "") + line("1", "bob", "get request", "") + get("2", ""), "fft",
		},
		"arithmetic saturates": {block(`count_within(1m, ` + put + `{}) * 9223372036854775807 - (1 + 2) * 2 == 9223372036854775801`), get("0", "") + puts("1", "") + puts("2", ""), "ftt"},
		"a macro's variable captures nothing": {
			policy(`permit (principal in App::Team::"t", action, resource) when temporal { exists (n: Long). ` + put + `{ input.n: n } && twice(` + put + `{ input.n: n }) };
				def temporal twice(?e) { (count for ($n: Timepoint). where formerly within 1m (?e{ input.s: _ } && tp($n))) == 2 };`),
			puts("0", `n: 1, s: ""`) + puts("1", `n: 2, s: ""`) + puts("2", "n: 1") + puts("3", `n: 1, s: ""`), "ffft",
		},
		"a cedar macro keeps its argument whole": {
			policy(`def cedar double(?x) { ?x * 2 }; permit (principal, action, resource) when { double(context.input.n + 1) == 4 };`),
			get("0", "n: 1") + get("1", "n: 2"), "tf",
		},
		"a guard holds for the clauses after it": {
			policy(`permit (principal, action, resource) when { context has output } unless { context.output.n == 1 };
				permit (principal, action, resource) when { action == App::Action::"put" };`),
			get("0", "") + puts("1", ""), "ft",
		},
		"an entity that does not fit its schema denies": {
			policy(`permit (principal, action, resource);`), get("0", "") + strings.Replace(get("1", ""), "level: 3", "level: null", 1), "tf",
		},
		"appended groups all apply": {
			block(put + `{ input.n: 1 }{ input.s: "a" }{ input.n: _ }`), puts("0", `n: 1, s: "a", odd-key: 1`) + puts("1", "n: 1") + puts("2", `n: 2, s: "a"`), "tff",
		},
		"since does not test its left side at its witness": {
			block(`!` + put + `{} since within 10s ` + put + `{ input.n: 1 }`),
			puts("0", "n: 1") + get("10", "") + get("11", "") + puts("11", "n: 1") + puts("11", "n: 2") + get("11", ""), "ttftff",
		},
		"an inner window is measured from the outer witness": {
			block(`formerly within 10s (` + put + `{ input.n: 2 } && formerly within 10s ` + put + `{ input.n: 1 })`),
			puts("0", "n: 1") + puts("10", "n: 2") + get("20", "") + puts("21", "n: 2"), "fttf",
		},
		"a total past int64 is clamped once": {
			block(`bind(total, sum_within(n, 1m, ` + put + `{ input.n: n }), total == 9223372036854775807)`),
			puts("0", "n: 9223372036854775806") + puts("1", "n: 9") + puts("2", "n: -8") + puts("3", "n: -1"), "fttf",
		},
		"different values count once each": {
			block(`count_distinct_within(s, 1m, ` + put + `{ input.s: s }) == 2`), puts("0", "s: a") + puts("1", "s: a") + puts("60", "s: b") + get("62", ""), "fftf",
		},
		"Cedar skips a rule that fails": {
			policy(`permit (principal, action, resource); forbid (principal, action, resource) when { context.input.n > 0 };`),
			get("0", "") + get("1", "n: 1") + `@2 App::Action::"get"::request()`, "tff",
		},
	} {
		if got := verdicts(t, c.Case, c.trace); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestABlockIsCheckedOnlyForWhatItsScopeAdmits(t *testing.T) {
	for scope, loads := range map[string]bool{"principal is App::User": true, "principal": false} {
		c := policy(`permit (` + scope + `, action, resource) when temporal { App::Action::"put"::request{ input.n: context.input.n } };`)
		c.Schema.Text = strings.Replace(actions, "action all;", "action all; action audit appliesTo { principal: Team, resource: Doc };", 1)
		if _, err := Run(c, syntax.NewFile("", "")); (err == nil) != loads {
			t.Errorf("%s: got %v", scope, err)
		}
	}
}

func TestOnlyAPinOnEveryKindIsAKey(t *testing.T) {
	c := block(`previous within 1m App::Action::"put"::ask{}`)
	trace := line("0", "ann", "put ask", "") + line("1", "bob", "put ask", "") + line("2", "amy", "get ask", "")
	const pinned = `decision event <A>::ask { ...inputs(A), pin tenant: String = context.tenant }`
	for events, want := range map[string]string{
		`decision event <A>::ask { ...inputs(A) }`: "ftt",
		pinned:                         "fft",
		pinned + ` event <B>::done {}`: "fff",
	} {
		c.Events = syntax.NewFile("events", events)
		if got := verdicts(t, c, trace); got != want {
			t.Errorf("%s: got %s, want %s", events, got, want)
		}
	}
}

func TestASuppliedLibraryReplacesTheStandardOne(t *testing.T) {
	c := block(`once(App::Action::"put"::request{})`)
	c.Macros.Library = syntax.NewFile("macros.dw", `def temporal once(?e) { formerly within 1m ?e };`)
	if got := verdicts(t, c, line("0", "ann", "get request", "")+line("1", "ann", "put request", "")); got != "ft" {
		t.Errorf("got %s", got)
	}
	c.Policy = block(`count_within(1m, App::Action::"put"::request{}) > 0`).Policy
	if _, err := Run(c, syntax.NewFile("", "")); err == nil || !strings.Contains(err.Error(), "unknown macro") {
		t.Errorf("got %v", err)
	}
}

func TestBadSchemasAndTraces(t *testing.T) {
	for _, c := range []struct{ events, trace, want string }{
		{`max_window = 0s`, "", "positive"},
		{`max_window = 30s decision event <A>::request {}`, "", "at most 30s"},
		{`event <A>::a { ...inputs(B) }`, "", "expected `A`"},
		{`event <A>::a { x: String, x: Long }`, "", "declared twice"},
		{`event <A>::a { input: String, ...inputs(A) }`, "", "declared twice"},
		{`event <A>::a {} event <A>::a {}`, "", "declared twice"},
		{`event <A>::a { pin x: String }`, "", "a pin is"},
		{`event <A>::a { x: String = principal }`, "", "a pin is"},
		{`event <A>::a { pin x: { y: Long } = principal }`, "", "a pin is"},
		{`event <A>::a { pin x: String = action }`, "", "expected principal"},
		{`event <A>::request {}`, "\n@1 App::Action::\"get\"::request(a: 1, a: 2)", "trace.log:2:38: the field `a` is given twice"},
		{`event <A>::request {}`, "// a comment", "expected `@`"},
	} {
		in := block(`formerly within 1m App::Action::"put"::request{}`)
		in.Events = syntax.NewFile("events", c.events)
		if _, err := Run(in, syntax.NewFile("trace.log", c.trace)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: want %q, got %v", c.events, c.trace, c.want, err)
		}
	}
}

func FuzzTraceAndEventSchema(f *testing.F) {
	f.Add(`max_window = 2h decision event <A>::request { ...inputs(A), a: { pin b: Long = context.a.b }, c: principalType(A) }`,
		line("1", "ann", "put request", `n: 1, s: [null, {a: 1.5}], t: datetime("2030-01-01")`))
	f.Fuzz(func(t *testing.T, events, trace string) {
		c := block(`formerly within 1m App::Action::"put"::request{ input.s: context.input.s }`)
		c.Events, c.Validate = syntax.NewFile("events", events), false
		if _, err := Run(c, syntax.NewFile("trace", trace)); err != nil && !strings.HasSuffix(err.Error(), "^") {
			t.Fatalf("an error with no caret: %v", err)
		}
	})
}
