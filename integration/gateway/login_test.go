package gateway_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/integration/mockmodel"
)

// subscription is an issuer and a model. It takes each refresh token once and ends the session if one
// is used twice, and a renewal revokes the access token before it.
type subscription struct {
	mu         sync.Mutex
	generation int
	expired    bool // the present access token is refused, whatever it says
	reused     bool
	renewing   func() // if set, it is called with a refresh token in hand, before the issuer answers
	account    string // what the model wants in ChatGPT-Account-ID
}

// jwt is a token of ten days, with some of them left.
func jwt(generation int, lifetime time.Duration) string {
	claims := fmt.Sprintf(`{"iat":%d,"exp":%d,"https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"account-1","chatgpt_user_id":"u"}}`,
		time.Now().Add(lifetime-240*time.Hour).Unix(), time.Now().Add(lifetime).Unix())
	return fmt.Sprintf("e30.%s.access-%d", base64.RawURLEncoding.EncodeToString([]byte(claims)), generation)
}

func (s *subscription) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	var asked struct {
		Token string `json:"refresh_token"`
	}
	switch {
	case strings.HasSuffix(r.URL.Path, "/oauth/token"):
		if s.renewing != nil {
			s.renewing()
		}
		if _ = json.NewDecoder(r.Body).Decode(&asked); asked.Token != fmt.Sprint("refresh-", s.generation) || s.reused {
			s.reused = true
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		s.generation, s.expired = s.generation+1, false
		fmt.Fprintf(w, `{"access_token":%q,"id_token":%q,"refresh_token":"refresh-%d","expires_in":28800,"scope":"user:inference user:profile"}`,
			jwt(s.generation, 240*time.Hour), jwt(-1, time.Hour), s.generation)
	case strings.HasSuffix(r.URL.Path, "/accounts/check"):
		fmt.Fprint(w, `{"accounts":[{"id":"account-1","structure":"personal","plan_type":"plus",
			"workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}],"default_account_id":"account-1"}`)
	case !strings.HasSuffix(r.URL.Path, "/messages") && !strings.HasSuffix(r.URL.Path, "/responses") || r.Method != http.MethodPost:
		http.NotFound(w, r)
	case s.expired || s.reused || !strings.HasSuffix(r.Header.Get("Authorization"), fmt.Sprint(".access-", s.generation)) || r.Header.Get("ChatGPT-Account-ID") != s.account:
		http.Error(w, `{"type":"error","error":{"type":"authentication_error","message":"expired"}}`, http.StatusUnauthorized)
	default:
		(&mockmodel.Model{}).ServeHTTP(w, r)
	}
}

func (s *subscription) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expired = true
}

func (s *subscription) want(t *testing.T, renewals int) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.generation != renewals || s.reused {
		t.Fatalf("%d renewals, want %d; a refresh token was used twice: %v", s.generation, renewals, s.reused)
	}
}

// login is an agent that has a subscription. Its saved access token has run out.
type login struct {
	name, destination, model, variable, account string
	homeVariable, file, saved, kept             string
	command, inBox                              []string
}

var logins = []login{{
	name: "claude", destination: "api.anthropic.com", model: "https://api.anthropic.com/v1/messages", variable: "CLAUDE_CODE_OAUTH_TOKEN",
	homeVariable: "CLAUDE_CONFIG_DIR", file: ".credentials.json", kept: "12345678901234567890",
	saved: `{"other":12345678901234567890,"claudeAiOauth":{"accessToken":"ACCESS","refreshToken":"refresh-0","expiresAt":1000,
		"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`,
	command: []string{"claude", "-p", "go"},
}, {
	name: "chatgpt", destination: "chatgpt.com/backend-api/codex", model: "https://chatgpt.com/backend-api/codex/responses", variable: "CHATGPT_TOKEN",
	account: "account-1", homeVariable: "CODEX_HOME", file: "auth.json", kept: "account-1",
	saved: `{"OPENAI_API_KEY":null,"last_refresh":"2020-01-01T00:00:00Z",
		"tokens":{"id_token":"ACCESS","access_token":"ACCESS","refresh_token":"refresh-0","account_id":"account-1"}}`,
	command: []string{
		"codex", "exec", "--skip-git-repo-check", "-s", "danger-full-access", "-m", "mock", "-c", "features.plugins=false", "-c", "analytics.enabled=false",
		"-c", "features.enable_request_compression=false", "-c", "model_provider='box'",
		"-c", "model_providers.box={name='ChatGPT',base_url='https://chatgpt.com/backend-api/codex',wire_api='responses',requires_openai_auth=true}", "go",
	},
	inBox: []string{"-c", "model_providers.box.requires_openai_auth=false", "-c", "model_providers.box.env_key='CHATGPT_TOKEN'"},
}}

func (l login) table() string {
	return fmt.Sprintf("[egress.model]\ndestinations = [%q]\nsecret.ref = 'login://%s'\n", l.destination, l.name)
}

// signIn returns the issuer, the operator's environment, and the file of the sign-in.
func (l login) signIn(t *testing.T) (issuer *subscription, env []string, file string) {
	issuer, folder := &subscription{account: l.account, expired: true}, filepath.Join(boxtest.TempDir(t), "agent")
	boxtest.Must(t, os.Mkdir(folder, 0o700))
	file = filepath.Join(folder, l.file)
	boxtest.Must(t, os.WriteFile(file, []byte(strings.ReplaceAll(l.saved, "ACCESS", jwt(0, -time.Hour))), 0o600))
	return issuer, append(newCompany(t, issuer).env, l.homeVariable+"="+folder), file
}

func (l login) newBox(t *testing.T, env []string) *boxtest.Box {
	b := boxtest.New(t, boxtest.PermitAll+forbid("model_alone", "net:connect", fmt.Sprintf("context.input.host != %q", strings.Split(l.destination, "/")[0])))
	b.Env = append(b.Env, env...)
	return b
}

// callTogether has each box call the model several times at once.
func (l login) callTogether(t *testing.T, boxes ...*client) {
	t.Helper()
	var calls sync.WaitGroup
	for _, c := range slices.Repeat(boxes, 4) {
		r := c.request("POST", l.model, strings.NewReader("{}"), "Authorization: Bearer $"+l.variable)
		calls.Go(func() {
			if response, err := c.Do(r); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
				t.Errorf("the model gave %v, %v", response, err)
			}
		})
	}
	calls.Wait()
}

func TestTwoBoxesShareALogin(t *testing.T) {
	t.Parallel()
	for _, l := range logins {
		issuer, env, file := l.signIn(t)
		b := l.newBox(t, env)
		first, second := start(t, b, l.table()), start(t, l.newBox(t, env), l.table())
		l.callTogether(t, first, second)
		issuer.want(t, 1)
		issuer.expire()
		l.callTogether(t, first, second)
		issuer.want(t, 2)

		if saved := b.Read(file); !strings.Contains(saved, `"refresh-2"`) || !strings.Contains(saved, l.kept) {
			t.Errorf("the login is now %s", saved)
		}
		if left, _ := filepath.Glob(filepath.Dir(file) + "/*"); len(slices.DeleteFunc(left, func(name string) bool { return filepath.Base(name) == "auth.lock" })) != 1 {
			t.Errorf("beside the login: %v", left)
		}
		boxtest.Must(t, os.Remove(file))
		first.post(l.model, "{}", "Authorization: Bearer $"+l.variable).want(502, "outside the box")
		wantNowhere(t, b, first, "access-2")
	}
}

func TestTheRealAgentSurvivesARenewalInsideAndOut(t *testing.T) {
	t.Parallel()
	for _, l := range logins {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			command := append([]string{boxtest.Tool(t, l.command[0])}, l.command[1:]...)
			if l.name == "chatgpt" {
				command = append([]string{boxtest.Program(t, "node")}, command...)
			}
			issuer, env, _ := l.signIn(t)
			unboxed := func() {
				t.Helper()
				agent := exec.Command(command[0], command[1:]...)
				agent.Dir = boxtest.TempDir(t)
				agent.Env = append([]string{"HOME=" + agent.Dir, "PATH=/usr/bin:/bin", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}, env...)
				boxtest.Start(t, agent).Wait().Want(0, mockmodel.Done)
			}
			other := start(t, l.newBox(t, env), l.table())

			// A box renews the login, and the agent outside goes on with it.
			b := l.newBox(t, env)
			b.Write(filepath.Join(b.Home, "agent", "empty"), "")
			words, _ := json.Marshal(append(command, l.inBox...))
			b.Configure(fmt.Sprintf("command = %s\nenv = { %s = '<HOME>/agent', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1' }\n"+
				"filesystem = { read = ['.', '~/agent', %q], exec = [%[3]q], write = ['~/agent'] }\n%s", words, l.homeVariable, boxtest.Tool(t, "node_modules"), l.table()))
			b.Run().Want(0, mockmodel.Done)
			l.callTogether(t, other)
			issuer.want(t, 1)

			// The agent outside renews it, and the box that is still running goes on with it.
			issuer.expire()
			unboxed()
			l.callTogether(t, other)
			issuer.want(t, 2)
		})
	}
}
