package policy

import (
	"reflect"
	"testing"
	"time"

	"boxwood/services/vocabulary"
)

const threePosts = permitAll + `@id("cap")` + forbidHTTP + `when { rate_limit(3, 10m, ` + httpOK + `) };`

func TestDefaultDenyAndForbidWins(t *testing.T) {
	b := newBox(t, permitRead+`when { under(".") };`+`@id("env") @description("No.")`+forbidRead+`when { context.input.path == "./.env" };`)
	b.expect("permitted", read("~/my project"))
	b.expect("permitted", read("~/my project/a"))
	b.expect("no_match", read("~/my project2"))
	b.expect("no_match", post("a", ""))
	if v := b.expect("forbidden env", read("~/my project/.env")); v.Description != "No." || v.RetryAfter != 0 {
		t.Errorf("got %+v", v)
	}
}

func TestBudgetIsExactWithPermitsInFlight(t *testing.T) {
	b := newBox(t, threePosts)
	var flying []vocabulary.Verdict
	for range 3 {
		flying = append(flying, b.expect("permitted", post("a", "")))
	}
	b.expect("hangs cap", post("a", ""))
	b.expect("forbidden cap", post("a", ""), Final)
	b.restart()
	b.expect("hangs cap", post("a", ""))

	b.end(flying[0], vocabulary.Response, vocabulary.Output{Status: 500})
	flying[0] = b.expect("permitted", post("a", ""))
	b.end(flying[1], vocabulary.Error, vocabulary.Output{})
	flying[1] = b.expect("permitted", post("a", ""))
	b.end(flying[0], vocabulary.Unknown, vocabulary.Output{})
	b.end(flying[1], vocabulary.Response, vocabulary.Output{Status: 200})
	b.expect("hangs cap", post("a", ""))
	if got, want := b.Budgets(b.now), []Budget{{Rule: "cap", Window: 10 * time.Minute, Used: 2, InFlight: 1, Limit: 3}}; !reflect.DeepEqual(got, want) {
		t.Errorf("budgets: got %+v, want %+v", got, want)
	}
	b.end(flying[2], vocabulary.Response, vocabulary.Output{Status: 200})
	b.expect("forbidden cap", post("a", ""))
	if len(b.InFlight()) != 0 {
		t.Errorf("still in flight: %v", b.InFlight())
	}
}

func TestRetryAfterIsWhenTheWindowOpens(t *testing.T) {
	b := newBox(t, threePosts)
	for range 3 {
		b.do(post("a", ""))
		b.wait(time.Minute)
	}
	if v := b.expect("forbidden cap", post("a", "")); v.RetryAfter != 420 {
		t.Fatalf("retry after %d s, want 420", v.RetryAfter)
	}
	b.wait(419 * time.Second)
	b.expect("forbidden cap", post("a", ""))
	b.wait(time.Second)
	b.expect("permitted", post("a", ""))
}

func TestAPermitThatRanOutSaysWhenToRetry(t *testing.T) {
	b := newBox(t, `permit (principal, action == Box::Action::"http:request", resource)
		when temporal { count_distinct_within(host, 1m, `+httpOK+`{ input.host: host }) < 2 };`)
	b.do(post("a", ""))
	b.wait(10 * time.Second)
	b.do(post("b", ""))
	if v := b.expect("no_match", post("c", "")); v.RetryAfter != 50 {
		t.Errorf("retry after %d s, want 50", v.RetryAfter)
	}
}

func TestRateLimitMeansTheSameForRequests(t *testing.T) {
	b := newBox(t, permitAll+`@id("cap")`+forbidHTTP+`when temporal { rate_limit(2, 1h, Box::Action::"http:request"::request{ input.host: context.input.host }) };`)
	for _, host := range []string{"a", "b", "a", "b"} {
		b.expect("permitted", post(host, ""))
	}
	b.expect("forbidden cap", post("a", ""))
	want := []Budget{{Rule: "cap", Key: `"a"`, Window: time.Hour, Used: 3, Limit: 2}, {Rule: "cap", Key: `"b"`, Window: time.Hour, Used: 2, Limit: 2}}
	if got := b.Budgets(b.now); !reflect.DeepEqual(got, want) {
		t.Errorf("budgets: got %+v, want %+v", got, want)
	}
}

const dailyCap = `@id("cap") @fleet` + forbidHTTP + `when { context.input.host == "pay" && budget(100, 1d, input.amount, ` + httpOK + `) };`

func TestSumHoldsTheRequestsOwnAmount(t *testing.T) {
	b := newBox(t, permitAll+dailyCap)
	b.expect("forbidden cap", post("pay", `{"amount":101}`))
	b.do(post("pay", `{"amount":60}`))
	b.do(post("pay", `{"amount":-500}`))
	b.expect("forbidden cap", post("pay", `{"amount":41}`))
	v := b.expect("permitted", post("pay", `{"amount":30}`))
	b.expect("hangs cap", post("pay", `{"amount":11}`))
	b.do(post("pay", `{"amount":10}`))
	b.end(v, vocabulary.Unknown, vocabulary.Output{})
	b.expect("forbidden cap", post("pay", `{"amount":1}`))
	b.expect("internal_fault", post("pay", `{"amount":"1"}`))
}

func TestSpends(t *testing.T) {
	rules := load(t, permitAll+dailyCap, testOptions())
	spend := Spend{Rule: "cap", Window: 24 * time.Hour, Limit: 100, Amount: 7}
	exempt := spend
	exempt.Exempt = true
	for name, c := range map[string]struct {
		act     *vocabulary.Act
		outcome *Outcome
		want    []Spend
	}{
		"before":       {post("pay", `{"amount":7}`), nil, []Spend{spend}},
		"done":         {post("pay", `{"amount":7}`), &Outcome{vocabulary.Response, vocabulary.Output{Status: 200}}, []Spend{spend}},
		"rejected":     {post("pay", `{"amount":7}`), &Outcome{vocabulary.Response, vocabulary.Output{Status: 402}}, nil},
		"unknown":      {post("pay", `{"amount":7}`), &Outcome{Ending: vocabulary.Unknown}, []Spend{spend}},
		"another host": {post("other", `{"amount":7}`), nil, []Spend{exempt}},
		"a read":       {read("/a"), nil, nil},
	} {
		if got := rules.Spends(c.act, c.outcome); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestNeverAfterReading(t *testing.T) {
	b := newBox(t, permitAll+`@id("taint")`+forbidHTTP+`when { never_after_reading(run, "./customer-data/*", ["model"]) };`)
	secret := read("~/my project/customer-data/x")
	if got := b.rules.Watches(read("~/my project/src/x")); got != (Watch{}) {
		t.Errorf("an ordinary read is watched: %+v", got)
	}
	if got := b.rules.Watches(secret); got != (Watch{Outcome: true}) {
		t.Errorf("the secret read: %+v", got)
	}
	b.do(read("~/my project/src/x"))
	b.end(b.expect("permitted", secret), vocabulary.Error, vocabulary.Output{})
	b.do(post("a", ""))
	v := b.expect("permitted", secret)
	b.expect("hangs taint", post("a", ""))
	b.end(v, vocabulary.Unknown, vocabulary.Output{})
	b.restart()
	b.wait(400 * 24 * time.Hour)
	b.expect("forbidden taint", post("a", ""))
	b.do(post("model", ""))
	b.StartRun(b.tick())
	b.do(post("a", ""))
}

func TestNeverAfterReadingTakesAFileOrAFolder(t *testing.T) {
	for path, want := range map[string]string{"/data": "forbidden taint", "/data/a/b": "forbidden taint", "/database": "permitted"} {
		b := newBox(t, permitAll+`@id("taint")`+forbidHTTP+`when { never_after_reading(1h, "/data") };`)
		b.do(read(path))
		b.expect(want, post("a", ""))
	}
}

func TestOnlyAfter(t *testing.T) {
	b := newBox(t, permitAll+`@id("push") forbid (principal, action == Box::Action::"shell:spawn", resource)
		when { context.input.command == "git push" && only_after(15m,
			Box::Action::"shell:spawn"::response{ input.command: "npm test", output.status: 0 },
			Box::Action::"shell:spawn"::response{ input.command: "git add" }) };`)
	push, test, add := spawn("git", "push"), spawn("npm", "test"), spawn("git", "add")
	b.expect("forbidden push", push)
	b.end(b.expect("permitted", test), vocabulary.Response, vocabulary.Output{Status: 1})
	b.end(b.expect("permitted", test), vocabulary.Unknown, vocabulary.Output{})
	b.expect("forbidden push", push)
	b.do(test)
	b.do(push)
	adding := b.expect("permitted", add)
	b.expect("hangs push", push)
	b.end(adding, vocabulary.Unknown, vocabulary.Output{})
	b.expect("forbidden push", push)
	b.do(test)
	b.wait(15*time.Minute - time.Second)
	b.do(push)
	b.wait(time.Second)
	b.expect("forbidden push", push)
}

func TestApproval(t *testing.T) {
	b := newBox(t, `permit (principal, action == Box::Action::"http:request", resource) unless { context.input.host == "nowhere" };
		@id("big") @ask("A large payment")`+forbidHTTP+`when { context.input has amount && context.input.amount > 10 };
		@id("never")`+forbidHTTP+`when { context.input.host == "evil" };`)
	b.expect("permitted", post("pay", `{"amount":10}`))
	if d := b.decide(post("pay", `{"amount":11}`), Final); summary(d) != "ask big" || d.Why != "A large payment" {
		t.Errorf("got %+v", d)
	}
	b.expect("permitted", post("pay", `{"amount":11}`), Approved)
	b.expect("enforcement", post("pay", `{"amount":1}`), Refused)
	b.expect("forbidden never", post("evil", `{"amount":11}`))
	b.expect("forbidden never", post("evil", `{"amount":11}`), Approved)
	b.expect("no_match", post("nowhere", `{"amount":11}`))
}

func TestARequestThatIsNotDecidedLeavesNoEvent(t *testing.T) {
	b := newBox(t, permitAll+`@id("ask") @ask`+forbidHTTP+`;
		@id("once")`+forbidHTTP+`when { rate_limit(1, 1h, Box::Action::"http:request"::request{}) };`)
	b.expect("ask ask", post("a", ""))
	b.expect("permitted", post("a", ""), Approved)
	b.expect("forbidden once", post("a", ""), Approved)
}

func TestARuleThatFailsDenies(t *testing.T) {
	const overflow = `context.input.port * 9223372036854775807 > 0`
	for _, rule := range []string{
		forbidHTTP + `when { ` + overflow + ` && context.input.host == "other" };`,
		`permit (principal, action == Box::Action::"http:request", resource) when { ` + overflow + ` };`,
	} {
		newBox(t, permitAll+`@id("bad")`+rule).expect("internal_fault bad", post("a", ""))
	}
	newBox(t, permitAll+forbidHTTP+`when { context.input.host == "other" && `+overflow+` };`).expect("permitted", post("a", ""))
}

func TestOnlyAPermitThatNamesTheTunnelOpensIt(t *testing.T) {
	tunnel := act(vocabulary.NetTunnel, vocabulary.Input{Host: "db", Port: 5432})
	const named = `permit (principal, action == Box::Action::"net:tunnel", resource);`
	newBox(t, permitAll).expect("no_match", tunnel)
	newBox(t, named).expect("permitted", tunnel)
	newBox(t, named+`@id("db") forbid (principal, action, resource) when { context.input has host && context.input.host == "db" };`).expect("forbidden db", tunnel)
}

func TestScratchFloorsAndObserve(t *testing.T) {
	options := testOptions()
	const rules = `@id("no")` + forbidRead + `when { context.input.path == "/tmp/no" };`
	scratch := func(path string) *vocabulary.Act {
		a := read(path)
		a.Scratch = true
		return a
	}
	floored := read("~/.ssh/key")
	floored.Floor = vocabulary.ReachFloor
	for _, options.Observe = range []bool{false, true} {
		b := newBoxWith(t, rules, options)
		if b.expect("permitted", scratch("/tmp/yes")).Observed {
			t.Error("scratch is marked as observed")
		}
		b.expect("forbidden no", scratch("/tmp/no"))
		b.expect("enforcement "+vocabulary.ReachFloor, floored, Approved)
		if v := b.decide(read("/a"), 0).Verdict; v.Permit != options.Observe || v.Observed != options.Observe {
			t.Errorf("observe %t: got %+v", options.Observe, v)
		}
	}
}

func TestAddressForms(t *testing.T) {
	b := newBox(t, permitAll+`@id("doc") forbid (principal, action == Box::Action::"net:connect", resource)
		when { context.input has ip4 && context.input.ip4 == "192.0.2.1" };`)
	connect := func(ip string) *vocabulary.Act {
		return act(vocabulary.NetConnect, vocabulary.Input{Host: "a", IP: ip})
	}
	for _, ip := range []string{"192.0.2.1", "::ffff:192.0.2.1", "64:ff9b::c000:201", "2002:c000:201::", "2001::3fff:fdfe", "::c000:201", "::ffff:0:c000:201"} {
		b.expect("forbidden doc", connect(ip))
	}
	for _, ip := range []string{"", "192.0.2.2", "2001:db8::c000:201", "::1"} {
		b.expect("permitted", connect(ip))
	}
}

func TestSnapshotsBelongToTheirRules(t *testing.T) {
	b := newBox(t, threePosts)
	b.do(post("a", ""))
	snapshot := b.Snapshot()
	stricter := load(t, permitAll+`@id("one")`+forbidHTTP+`when { rate_limit(1, 10m, `+httpOK+`) };`, testOptions())
	var err error
	if b.Engine, err = stricter.Restore(snapshot); err != nil {
		t.Fatalf("a new limit on the same count: %v", err)
	}
	b.expect("forbidden one", post("a", ""))
	if _, err := load(t, forbidHTTP+`when { rate_limit(3, 11m, `+httpOK+`) };`, testOptions()).Restore(snapshot); err == nil {
		t.Error("a longer window took the snapshot")
	}
	for size := range snapshot {
		if _, err := stricter.Restore(snapshot[:size]); err == nil {
			t.Errorf("a snapshot cut to %d of %d bytes was restored", size, len(snapshot))
		}
	}
}
