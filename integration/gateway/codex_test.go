package gateway_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

var chatgpt = logins[1]

func signedIn(generation string, left time.Duration) []byte {
	return []byte(strings.NewReplacer("ACCESS", strings.TrimSuffix(jwt(0, left), "0")+generation, "refresh-0", "refresh-"+generation).Replace(chatgpt.saved))
}

func (c *client) callChatGPT() reply {
	c.t.Helper()
	return c.post(chatgpt.model, "{}", "Authorization: Bearer $"+chatgpt.variable)
}

func TestABoxRenewsLongBeforeCodexWould(t *testing.T) {
	t.Parallel()
	issuer, env, file := chatgpt.signIn(t)
	issuer.expired = false
	c := start(t, chatgpt.newBox(t, env), chatgpt.table())
	for renewals, left := range []time.Duration{61 * time.Hour, 59 * time.Hour} {
		boxtest.Must(t, os.WriteFile(file+".next", signedIn("0", left), 0o600))
		boxtest.Must(t, os.Rename(file+".next", file))
		c.callChatGPT().want(200)
		issuer.want(t, renewals)
	}
}

func TestAnEarlyRenewalThatFailsLeavesTheTokenInUse(t *testing.T) {
	t.Parallel()
	issuer, env, file := chatgpt.signIn(t)
	var tries journal
	issuer.expired, issuer.renewing = false, func() {
		tries.add("renewal")
		panic(http.ErrAbortHandler)
	}
	boxtest.Must(t, os.WriteFile(file, signedIn("0", time.Hour), 0o600))
	c := start(t, chatgpt.newBox(t, env), chatgpt.table())
	c.callChatGPT().want(200)
	c.callChatGPT().want(200)
	tries.want(t, "renewal")
}

func TestABoxTakesTheRenewalThatCodexGotFirst(t *testing.T) {
	t.Parallel()
	issuer, env, file := chatgpt.signIn(t)
	// The issuer has answered Codex, which saves the answer when it gets the lock.
	issuer.renewing = func() {
		issuer.generation, issuer.expired = 1, false
		lock, err := os.Open(filepath.Join(filepath.Dir(file), "auth.lock"))
		if err != nil || syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			t.Errorf("the box renews without Codex's lock: %v", err)
		}
		go func() {
			defer lock.Close()
			_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
			_ = os.WriteFile(file+".next", signedIn("1", 240*time.Hour), 0o600) // the call shows whether it worked
			_ = os.Rename(file+".next", file)
		}()
		panic(http.ErrAbortHandler)
	}
	start(t, chatgpt.newBox(t, env), chatgpt.table()).callChatGPT().want(200)
}

func TestARenewalDoesNotUndoASignOutOrANewSignIn(t *testing.T) {
	t.Parallel()
	for _, next := range []string{"{}", string(signedIn("9", 240*time.Hour))} {
		issuer, env, file := chatgpt.signIn(t)
		issuer.renewing = func() {
			_ = os.WriteFile(file, []byte(next), 0o600) // it is read back below
			issuer.renewing = func() { panic(http.ErrAbortHandler) }
		}
		b := chatgpt.newBox(t, env)
		start(t, b, chatgpt.table()).callChatGPT()
		if issuer.want(t, 1); b.Read(file) != next {
			t.Errorf("the login is %s, want %s", b.Read(file), next)
		}
	}
}
