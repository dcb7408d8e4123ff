package policy

import (
	"encoding/json"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

const payments = `command = ["bash"]
[egress.payments]
destinations = ["pay.example.com"]
secret.ref = "env://PAYMENTS_KEY"
fields.amount = { type = "long", json = "amount" }
[mcp.crm]
type = "stdio"
command = ["cat"]
`

func TestExamples(t *testing.T) {
	b := boxtest.New(t, "")
	b.Configure(payments)
	for _, policy := range glob(t, boxtest.Root, "configs", "rules", "*.dw") {
		b.CLI("policy", "check", policy).Want(0, "0 warnings")
		box(b, "policy", "test", strings.TrimSuffix(policy, ".dw")+".dwtest").Want(0, "0 failures")
	}
}

func TestCheck(t *testing.T) {
	b := boxtest.New(t, boxtest.PermitAll+`permit (principal, action == Box::Action::"fs:read", resource);`)
	b.CLI("policy", "check").Want(0, "policy.dw:2:1: warning: this permit adds nothing: all already covers it", "loads: 2 rules, 1 warning.")
	b.Write("bad.dw", "// é\nforbid (principal, action == Box::Action::\"fs:raed\", resource);\n")
	box(b, "policy", "check", "bad.dw").Want(1, "bad.dw:2:43: unknown action", "\n"+strings.Repeat(" ", 44)+"^\n")
	var result struct{ Refusal string }
	boxtest.Must(t, json.Unmarshal([]byte(b.CLI("policy", "check", "--json", "bad.dw").Want(1).Stdout), &result))
	if !strings.Contains(result.Refusal, "fs:raed") {
		t.Errorf("got %+v", result)
	}
	box(b, "policy", "check", "absent.dw").Want(1, "absent.dw")
	box(b, "policy", "check").Want(1, "box init")
	box(b, "policy", "chek").Want(2)
}

func TestDiffCountsWhatItDoesNotList(t *testing.T) {
	b := boxtest.New(t, boxtest.PermitAll)
	b.Sh("cat missing{0..1000}").Want(1)
	b.Write("new.dw", boxtest.PermitAll+`forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path like "./missing*" };`)
	b.CLI("policy", "diff", "new.dw").Want(0, "missing999\n", "... and 1 more.", "1001 of")
}

func TestATestThatFails(t *testing.T) {
	b := boxtest.New(t, `@id("src") permit (principal, action == Box::Action::"fs:read", resource) when { under("./my src") || under("~/x") };`)
	run := func(text string) boxtest.Result {
		b.Write("a.test", text)
		return b.CLI("policy", "test", "a.test")
	}
	run("\ufeffpermit fs:read './my src/a' # why\r\n\r\npermit fs:read ~/x/*\r\n").Want(0, "2 requests, 0 failures")
	run("deny fs:read 'my src'\n 2x permit fs:read ./other\ndeny:src fs:read /a").Want(1,
		"a.test:1:1: expected deny, got permit (src)", "a.test:2:2: time 1 of 2: expected permit, got deny (no permit matches)", "3 failures")
	for text, want := range map[string]string{
		"# nothing":                       "tests nothing",
		"allow fs:read a":                 "a.test:1:1: cannot read this line",
		"deny fs:raed a":                  "the forms are",
		"deny fs:read a operation=rename": "one of read_content",
		"deny fs:read a colour=red":       `no field "colour"`,
		"deny http:request GET a.com":     "not a URL",
		"deny fs:read a -> maybe":         "not an outcome",
		"deny fs:read 'a":                 "quote it",
		"deny fs:read $(id)":              "quote it",
		"wait 3651d":                      "ten years",
		"wait soon":                       "length of time",
		"1000001x deny fs:read a":         "1 to 1000000",
	} {
		run(text).Want(1, want)
	}
}
