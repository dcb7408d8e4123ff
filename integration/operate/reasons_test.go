package operate_test

import (
	"testing"

	"boxwood/integration/boxtest"
)

func TestAnApprovalLiftsOnlyTheRulesThatWereShown(t *testing.T) {
	b := newBank(t, "")
	b.SetPolicy(askPayments + `@id("careful") @ask("The ledger has been read.")
		forbid (principal, action == Box::Action::"http:request", resource) when { never_after_reading(1h, "./ledger") };`)
	b.Write("ledger", "")
	b.CLI("reload").Want(0)
	wait := b.session.Begin(b.pay(20) + " & until [ -e go ]; do sleep 0.05; done; cat ledger; wait")
	first := b.pending(1)[0]
	b.Write("go", "")
	boxtest.Eventually(t, "the question changes", func() bool { return b.pending(1)[0].ID != first.ID })
	b.CLI("approve", first.ID).Want(1, "no request")
	b.wantPaid()
	b.CLI("pending").Want(0, "A payment needs a person.", "The ledger has been read.")
	b.CLI("approve").Want(0, "approved")
	wait().Want(0, "200")
	b.wantPaid("amount=20")
}

// A rename reads its source, which is permitted before its destination is held.
func TestTheActsThatGoWithAHeldOneAreCheckedAtRelease(t *testing.T) {
	b := newBank(t, "")
	const asks = boxtest.PermitAll + `@ask forbid (principal, action == Box::Action::"fs:move", resource) when { context.input.path like "./to-*" };
		forbid (principal, action == Box::Action::"fs:read", resource)
		when { context.input.path == "./a" && context.input.operation == Box::FsReadOperation::"read_content" }
		when { rate_limit(1, 1h, Box::Action::"fs:read"::request{ input.path: "./a", input.operation: Box::FsReadOperation::"read_content" }) };`
	b.SetPolicy(asks)
	b.CLI("reload").Want(0)
	for name, status := range map[string]int{"a": 0, "b": 1} {
		b.Write(name, "")
		wait := b.session.Begin("mv " + name + " to-" + name)
		b.pending(1)
		if status != 0 {
			b.SetPolicy(asks + `@id("closed") forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path == "./b" };`)
			b.CLI("reload").Want(0)
		}
		b.CLI("approve").Want(0, []string{"approved", "refused by another rule: closed"}[status])
		wait().Want(status)
	}
	if !b.Exists("to-a") || b.Exists("to-b") {
		t.Error("the wrong file was moved")
	}
}
