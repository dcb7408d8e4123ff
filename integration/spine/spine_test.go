// Package spine_test checks a box's promises, end to end.
package spine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/vocabulary"
)

const threePosts = boxtest.PermitAll + `
@id("three_posts") @description("Three posts in ten minutes.")
forbid (principal, action == Box::Action::"http:request", resource)
when temporal {
  (count for (t: Timepoint). where formerly within 10m
    (Box::Action::"http:request"::response{ input.method: "POST", output.status: 200 } && tp(t))) >= 3
};`

// witness is a server that notes the Authorization of each request.
type witness struct {
	mu   sync.Mutex
	seen []string
}

func (w *witness) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = append(w.seen, r.Header.Get("Authorization"))
}

func (w *witness) want(t *testing.T, requests int, authorization string) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.seen) != requests {
		t.Fatalf("the server got %d requests, want %d", len(w.seen), requests)
	}
	for _, seen := range w.seen {
		if seen != authorization {
			t.Fatalf("the server saw %q, want %q", seen, authorization)
		}
	}
}

func TestForbiddenDeleteLeavesEveryFile(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("no_deletes") @description("Nothing is deleted.")
		forbid (principal, action == Box::Action::"fs:delete", resource) when { context.input.path like "*/z" };`)
	files := []string{"build/a", "build/deep/b", "build/deep/z"}
	for _, file := range files {
		b.Write(file, "old\n")
	}
	b.Sh("rm -rf build/").Want(1, "[policy: no_deletes]: Nothing is deleted.")
	for _, file := range files {
		if !b.Exists(file) {
			t.Errorf("%s is gone", file)
		}
	}
	b.Sh("sed -i s/old/new/ build/a && rm build/deep/b").Want(0)
	if b.Read("build/a") != "new\n" || b.Exists("build/deep/b") {
		t.Error("the permitted edit and delete did not happen")
	}
}

func TestBudgetOutlastsARestartAndTheTokenStaysHidden(t *testing.T) {
	t.Parallel()
	b, server := boxtest.New(t, threePosts), &witness{}
	origin := b.Serve(server)
	b.Env = append(b.Env, "TOKEN=the-real-token")
	b.Configure(fmt.Sprintf("command = [\"bash\"]\n[egress.api]\ndestinations = [%q]\nsecret.ref = \"env://TOKEN\"", origin.Host))
	post := `curl -s -o /dev/null 2>/dev/null -w '%{http_code} ' -H "Authorization: Bearer $TOKEN" -d x ` + origin.URL + ";"

	first := b.Sh("env;"+strings.Repeat(post, 4)).Want(0, "200 200 200 403 ", "TOKEN=strands_box_")
	second := b.Sh(post).Want(0, "403 ")
	server.want(t, 3, "Bearer the-real-token")
	if strings.Contains(first.String()+second.String()+b.Records(), "the-real-token") {
		t.Error("the token reached the agent or the records")
	}
}

func TestReadingCustomerDataClosesTheNetwork(t *testing.T) {
	t.Parallel()
	b, server := boxtest.New(t, boxtest.PermitAll+`@id("stays") forbid (principal, action == Box::Action::"http:request", resource)
		when temporal { formerly within 1h Box::Action::"fs:read"::response{ input.path: "~/project/customer-data/x" } };`), &witness{}
	b.Write("customer-data/x", "Ada\n")
	b.Write("other", "")
	get := `curl -s -w '%{http_code}\n' ` + b.Serve(server).URL + ";"
	b.Sh("cat other;"+get+"cat customer-data/x;"+get).Want(0, "200\nAda\n", "[policy: stays]", "403")
	server.want(t, 1, "")
}

func TestNothingIsPermittedWithoutPolicydOrHistoryd(t *testing.T) {
	for _, daemon := range []string{"policyd", "historyd"} {
		t.Run(daemon, func(t *testing.T) {
			t.Parallel()
			b, server := boxtest.New(t, threePosts), &witness{}
			post := `curl -s -o /dev/null 2>/dev/null -w '%{http_code} ' -d x ` + b.Serve(server).URL + ";"
			s := b.Session("")
			s.Do(post+post).Want(0, "200 200 ")

			// Frozen, it is as good as dead and is not restarted.
			pid := b.Signal(daemon, syscall.SIGSTOP)
			s.Do("mkdir refused").Want(126, "could not be evaluated")
			if b.Exists("refused") {
				t.Fatal("a file was written with no permit on record")
			}
			boxtest.Must(t, syscall.Kill(pid, syscall.SIGKILL))

			s.Do("echo x > permitted;"+post+post).Want(0, "200 403 ")
			server.want(t, 3, "")
			s.Wait().Want(0)
			if !b.Exists("permitted") {
				t.Error("the box did not recover")
			}
			b.CLI("verify").Want(0)
		})
	}
}

func TestKilledShellFailsItsCommandAlone(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session("")
	wait := s.Begin("echo began; sleep 600")
	s.Await("began")
	boxtest.Eventually(t, "sleep is on record", func() bool {
		entries := b.Entries()
		for _, entry := range entries {
			if entry.Act != nil && entry.Act.Input.Program == "sleep" {
				return true
			}
		}
		return false
	})
	b.Signal("shelld", syscall.SIGKILL)
	wait().Want(125)
	s.Do("echo again").Want(0, "again")
	s.Wait().Want(0)

	sleep := ""
	for _, entry := range b.Entries() {
		if entry.Act != nil && entry.Act.Input.Program == "sleep" {
			sleep = entry.ID
		} else if entry.ID == sleep && entry.Ending == vocabulary.Unknown {
			return
		}
	}
	t.Error("the command in flight is not stored with an unknown outcome")
}

func TestEditedRuleSeesTheRetainedHistory(t *testing.T) {
	t.Parallel()
	b, server := boxtest.New(t, boxtest.PermitAll), &witness{}
	post := `curl -s -o /dev/null 2>/dev/null -w '%{http_code} ' -d x ` + b.Serve(server).URL + ";"
	b.Sh(post+post).Want(0, "200 200 ")
	b.SetPolicy(threePosts)
	b.Sh(post+post).Want(0, "200 403 ")
	server.want(t, 3, "")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	boxtest.Start(t, b.Command("box", "demo")).Wait().Want(0, "no_deletes", "three_posts", "customer_data_stays")
}
