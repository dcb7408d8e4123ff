// Package operate_test steers running boxes as an operator does.
package operate_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"boxwood/bus"
	"boxwood/integration/boxtest"
)

const askPayments = boxtest.PermitAll + `
@id("payments") @ask("A payment needs a person.")
forbid (principal, action == Box::Action::"http:request", resource) when { context.input.path == "/pay" };

@id("tainted") forbid (principal, action == Box::Action::"http:request", resource)
when { never_after_reading(1h, "./secret") };
`

type bank struct {
	*boxtest.Box
	session *boxtest.Session
	url     string
	mu      sync.Mutex
	paid    []string
}

func newBank(t *testing.T, approval string) *bank {
	t.Parallel()
	b := &bank{Box: boxtest.New(t, askPayments)}
	origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.paid = append(b.paid, string(body))
	}))
	b.Write("secret", "")
	b.url = origin.URL
	b.session = b.Session(fmt.Sprintf("[egress.bank]\ndestinations = [%q]\nfields.amount = { type = \"long\", form = \"amount\" }\n[approval]\n%s", origin.Host, approval))
	return b
}

func (b *bank) pay(amount int) string {
	return fmt.Sprintf(`curl -s -w '%%{http_code}' -d amount=%d %s/pay`, amount, b.url)
}

func (b *bank) pending(count int) (held []bus.Held) {
	b.T.Helper()
	boxtest.Eventually(b.T, fmt.Sprint(count, " requests are held"), func() bool {
		held = nil
		boxtest.Must(b.T, json.Unmarshal([]byte(b.CLI("pending", "--json").Want(0).Stdout), &held))
		return len(held) == count
	})
	return held
}

func (b *bank) wantPaid(bodies ...string) {
	b.T.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.paid, bodies) {
		b.T.Fatalf("the bank got %q, want %q", b.paid, bodies)
	}
}

func TestApprovalCoversThatOneRequestOnce(t *testing.T) {
	b := newBank(t, "")
	b.CLI("pending").Want(0, "No request is waiting.")
	b.CLI("approve").Want(1, "no request is waiting")

	wait := b.session.Begin(b.pay(20) + "; " + b.pay(2000) + "; " + b.pay(20))
	first := b.pending(1)[0]
	b.wantPaid()
	b.CLI("pending").Want(0, first.ID, `"amount":20}`, "A payment needs a person.")
	b.CLI("approve").Want(0, first.ID+" approved")

	second := b.pending(1)[0]
	b.CLI("approve", first.ID).Want(1, "no request")
	b.CLI("deny", second.ID).Want(0, `"amount":2000}`, "denied")
	b.pending(1)
	b.CLI("deny").Want(0, `"amount":20}`)
	wait().Want(0, "200policy denied", "A person denied this.")
	b.wantPaid("amount=20")
	b.CLI("log", "--rule", "all", "--action", "http").Want(0, "answered by ")
}

func TestOtherRulesAreCheckedAtRelease(t *testing.T) {
	b := newBank(t, "")
	wait := b.session.Begin(b.pay(20) + " & until [ -e go ]; do sleep 0.05; done; cat secret; echo read; wait")
	b.pending(1)
	b.CLI("pause").Want(0)
	b.CLI("approve").Want(0, "approved; the other rules")
	b.SetPolicy(askPayments + `@id("closed") forbid (principal, action == Box::Action::"http:request", resource);`)
	b.CLI("reload").Want(0)
	b.CLI("resume").Want(0)
	b.Write("go", "")
	wait().Want(0, "403")
	b.wantPaid()
}

func TestAForbidThatArisesMeanwhileEndsTheHold(t *testing.T) {
	b := newBank(t, "")
	wait := b.session.Begin(b.pay(20) + " & until [ -e go ]; do sleep 0.05; done; cat secret; wait")
	b.pending(1)
	b.Write("go", "")
	wait().Want(0, "403", "tainted")
	b.pending(0)
	b.wantPaid()
}

func TestNoAnswerInTimeDenies(t *testing.T) {
	b := newBank(t, `timeout = "1s"`)
	b.session.Do(b.pay(20)).Want(0, "403", "[policy: payments]", "Nobody approved this in time.")
	b.wantPaid()
}

func TestSeveralHeldRequestsNeedAnID(t *testing.T) {
	b := newBank(t, "")
	wait := b.session.Begin(b.pay(1) + " & " + b.pay(2) + " & wait")
	held := b.pending(2)
	b.CLI("approve").Want(1, "2 requests are waiting")
	for _, request := range held {
		b.CLI(map[bool]string{true: "approve", false: "deny"}[strings.Contains(string(request.Act.Input.Fields), "2")], request.ID).Want(0)
	}
	wait()
	b.wantPaid("amount=2")
}

func TestAHoldOutlastsPolicyd(t *testing.T) {
	b := newBank(t, "")
	wait := b.session.Begin(b.pay(20))
	id := b.pending(1)[0].ID
	b.Signal("policyd", syscall.SIGKILL)
	b.pending(1)
	b.CLI("approve", id).Want(0)
	wait().Want(0, "200")
	b.wantPaid("amount=20")
}

func TestACallerThatLeavesTakesItsRequestAlong(t *testing.T) {
	b := newBank(t, "")
	wait := b.session.Begin(b.pay(20) + " & until [ -e go ]; do sleep 0.05; done; kill %1; wait")
	b.pending(1)
	b.Write("go", "")
	wait()
	b.pending(0)
	b.wantPaid()
}

func TestNotifyGetsTheRequestAsData(t *testing.T) {
	b := newBank(t, `notify = ["/bin/sh", "-c", "{ echo $BOX_REQUEST_ID; cat; } > <HOME>/note.part && mv <HOME>/note.part <HOME>/note"]`)
	b.session.Begin(b.pay(20))
	id, note := b.pending(1)[0].ID, filepath.Join(b.Home, "note")
	boxtest.Eventually(t, "the command has run", func() bool { return b.Exists(note) })
	if text := b.Read(note); !strings.HasPrefix(text, id+"\n") || !strings.Contains(text, `"amount":20`) {
		t.Errorf("the command got %q", text)
	}
}
