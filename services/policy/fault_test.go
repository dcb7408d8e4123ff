package policy

import (
	"strings"
	"testing"

	"boxwood/services/vocabulary"
)

// sabotage makes the reading of a field of HTTP requests panic, whenever it meets a certain request.
func sabotage(fields []vocabulary.Field, name string, meets func(*vocabulary.Act, *vocabulary.Output) bool) {
	field := vocabulary.Find(fields, name)
	read := field.Read
	field.Read = func(act *vocabulary.Act, output *vocabulary.Output) vocabulary.Value {
		if meets(act, output) {
			panic("a bug")
		}
		return read(act, output)
	}
}

func TestAPanicCostsOneRequest(t *testing.T) {
	for name, rule := range map[string]string{
		"in a rule":    `when { context.input.port == 1 };`,
		"in a monitor": `when temporal { formerly within 1h Box::Action::"http:request"::request{ input.port: 1 } };`,
	} {
		b := newBox(t, permitAll+forbidHTTP+rule+`@id("two")`+forbidHTTP+`when { rate_limit(2, 1h, `+httpOK+`) };`)
		sabotage(b.rules.plans[boxAction(vocabulary.HTTPRequest)].input, "port", func(act *vocabulary.Act, _ *vocabulary.Output) bool {
			return act.Input.Host == "odd"
		})
		b.do(post("a", ""))
		if v := b.expect("internal_fault", post("odd", "")); !strings.Contains(v.Description, "a bug") {
			t.Errorf("%s: the denial says %q", name, v.Description)
		}
		b.Apply(b.tick(), "replayed", post("odd", ""), false)
		b.restart()
		b.do(post("a", ""))
		b.expect("forbidden two", post("a", ""))
	}
}

func TestAnOutcomeThatPanicsSpendsItsBudget(t *testing.T) {
	b := newBox(t, permitAll+`@id("one")`+forbidHTTP+`when { rate_limit(1, 1h, `+httpOK+`) };`)
	sabotage(b.rules.plans[boxAction(vocabulary.HTTPRequest)].output, "status", func(*vocabulary.Act, *vocabulary.Output) bool { return true })
	b.do(post("a", ""))
	b.expect("forbidden one", post("a", ""))
	b.do(read("/a"))
}

func TestAMissedPermitDeniesEverything(t *testing.T) {
	b := newBox(t, permitAll+forbidHTTP+`when { rate_limit(1, 1h, Box::Action::"http:request"::request{ input.port: 443 }) };`)
	sabotage(b.rules.plans[boxAction(vocabulary.HTTPRequest)].input, "port", func(*vocabulary.Act, *vocabulary.Output) bool { return true })
	b.Apply(b.tick(), "replayed", post("a", ""), true)
	b.expect("internal_fault", read("/a"))
	if _, err := b.rules.Restore(b.Snapshot()); err == nil {
		t.Error("a state that lacks an event was restored")
	}
}

func TestOnlyAFileActCanBeScratch(t *testing.T) {
	b := newBox(t, "")
	for want, a := range map[string]*vocabulary.Act{"permitted": read("/tmp/a"), "no_match": spawn("git")} {
		a.Scratch = true
		b.expect(want, a)
	}
}

func TestAPatternDoesNotMatchHalfALetter(t *testing.T) {
	b := newBox(t, permitRead+`when { context.input.path like "/cafe*" || [context.input.path].containsAny(["/thé"]) };`)
	b.expect("no_match", read("/café"))
	b.expect("permitted", read("/cafes"))
	b.expect("permitted", read("/thé"))
}
