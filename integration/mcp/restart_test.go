package mcp_test

import (
	"syscall"
	"testing"
)

func TestANewPolicydKnowsEveryTool(t *testing.T) {
	t.Parallel()
	b := newBed(t, reach+anyCall)
	bank := b.declare("bank", "stdio", "")
	b.start(bank)
	bank.call("echo", `{}`).want("content")
	b.Signal("policyd", syscall.SIGKILL)
	bank.call("pay", `{"amount":1}`).want("content")
	bank.call("echo", `{}`).want("content")
	for _, entry := range b.Entries() {
		if entry.Verdict != nil && !entry.Verdict.Permit {
			t.Errorf("record %d is a denial: %+v", entry.Seq, entry.Verdict)
		}
	}
}
