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
