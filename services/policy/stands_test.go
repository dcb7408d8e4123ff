package policy

import (
	"fmt"
	"testing"

	"boxwood/services/vocabulary"
)

func TestWhenAPermitStands(t *testing.T) {
	const (
		once  = `rate_limit(1, 1h, Box::Action::"http:request"::response{})`
		taint = `when { never_after_reading(1h, "~/secret") };`
	)
	for _, c := range []struct{ policy, beforeRead, afterRead string }{
		// The three answers are for Again, Ongoing and OngoingApproved.
		{permitAll, "[true true true]", "[true true true]"},
		{permitAll + forbidHTTP + taint, "[true true true]", "[false false false]"},
		{permitAll + `@ask("?")` + forbidHTTP + taint, "[true true true]", "[false false true]"},
		{permitAll + forbidHTTP + `when { ` + once + ` };`, "[false true true]", "[false true true]"},
		{permitAll + forbidHTTP + `when { ` + once + ` };` + forbidHTTP + taint, "[false true true]", "[false false false]"},
		{permitRead + `; permit (principal, action == Box::Action::"http:request", resource) unless { ` + once + ` };`, "[false true true]", "[false true true]"},
	} {
		b, upload := newBox(t, c.policy), post("api.test", "")
		expect := func(want string) {
			t.Helper()
			var got []bool
			for _, repeat := range []vocabulary.Repeat{vocabulary.Again, vocabulary.Ongoing, vocabulary.OngoingApproved} {
				got = append(got, b.Stands(b.tick(), upload, repeat))
			}
			if fmt.Sprint(got) != want || b.Stands(b.tick(), upload, "") {
				t.Errorf("%s\ngot %v, want %s", c.policy, got, want)
			}
		}
		b.do(upload)
		expect(c.beforeRead)
		b.do(read("~/secret"))
		expect(c.afterRead)
	}
	if b := newBox(t, permitRead+";"); b.Stands(b.tick(), post("api.test", ""), vocabulary.Ongoing) {
		t.Error("an act stands with no permit")
	}
}
