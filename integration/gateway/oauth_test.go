package gateway_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"boxwood/integration/boxtest"
)

// issuer is zitadel's OAuth server, and at /api a service that says whom a token is for. It has a user,
// id2, and the client sid1.
type issuer struct {
	*storage.Storage
	*boxtest.Origin
	provider *op.Provider
	grants   journal
	actors   sync.Map // by token: who acts for the user
	revoked  sync.Map
}

func newIssuer(t *testing.T, b *boxtest.Box) *issuer {
	clients := map[string]*storage.Client{"sid1": storage.WebClient("sid1", "verysecret")}
	i := &issuer{Storage: storage.NewStorageWithClients(storage.NewUserStore("https://issuer.test"), clients)}
	var err error
	i.provider, err = op.NewProvider(&op.Config{GrantTypeRefreshToken: true}, i, op.StaticIssuer("https://issuer.test"), op.WithLogger(slog.New(slog.DiscardHandler)))
	boxtest.Must(t, err)
	i.Origin = b.Serve(i)
	b.Env = append(b.Env, "CLIENT_SECRET=verysecret")
	return i
}

func (i *issuer) CreateAccessToken(ctx context.Context, request op.TokenRequest) (string, time.Time, error) {
	id, expires, err := i.Storage.CreateAccessToken(ctx, request)
	if exchange, ok := request.(op.TokenExchangeRequest); ok {
		i.actors.Store(id, fmt.Sprint(" through ", exchange.GetExchangeActor(), " at ", exchange.GetAudience()))
	}
	return id, expires, err
}

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/api") {
		i.grants.add(r.FormValue("grant_type"))
		i.provider.ServeHTTP(w, r)
		return
	}
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	plain, err := i.provider.Crypto().Decrypt(token)
	id, subject, _ := strings.Cut(plain, ":")
	if _, revoked := i.revoked.Load(id); revoked || err != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if r.URL.Path == "/api/revoke" {
		i.revoked.Store(id, true)
	}
	actor, _ := i.actors.LoadOrStore(id, "")
	fmt.Fprintf(w, "%s%s, with %s", subject, actor, token)
}

// signIn returns the user's tokens, as a browser's sign-in would.
func (i *issuer) signIn(t *testing.T) (access, refresh string) {
	request := &storage.AuthRequest{ApplicationID: "sid1", UserID: "id2", Scopes: []string{oidc.ScopeOfflineAccess}}
	id, refresh, _, err := i.CreateAccessAndRefreshTokens(t.Context(), request, "")
	boxtest.Must(t, err)
	access, err = op.CreateBearerToken(id, "id2", i.provider.Crypto())
	boxtest.Must(t, err)
	return access, refresh
}

func (i *issuer) table(keys string) string {
	return fmt.Sprintf("[egress.api]\ndestinations = ['%s/api']\nsecret.env = 'TOKEN'\n[egress.api.secret.oauth]\n"+
		"token_url = '%s/oauth/token'\nclient_id = 'sid1'\nclient_secret = 'env://CLIENT_SECRET'\n%s", i.Host, i.URL, keys)
}

func TestClientCredentials(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	i := newIssuer(t, b)
	c := start(t, b, i.table("grant = 'client_credentials'"))
	for range 3 {
		c.get(i.URL+"/api", bearer).want(200, "sid1, with [REDACTED]")
	}
	i.grants.want(t, "client_credentials")
	wantNowhere(t, b, c, "verysecret")

	b.Env = append(b.Env, "CLIENT_SECRET=wrong")
	start(t, b, i.table("grant = 'client_credentials'")).get(i.URL+"/api", bearer).want(502, "no token from", "invalid_client")
}

func TestARotatedRefreshTokenOutlastsTheRun(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	i := newIssuer(t, b)
	_, refresh := i.signIn(t)
	b.Env = append(b.Env, "REFRESH="+refresh)
	for range 2 {
		c := start(t, b, i.table("grant = 'refresh_token'\nrefresh_token = 'env://REFRESH'"))
		c.get(i.URL+"/api/revoke", bearer).want(200, "id2, with [REDACTED]")
		c.get(i.URL+"/api", bearer).want(200, "id2")
		i.grants.want(t, "refresh_token", "refresh_token")
		c.sh("! ls ~/state/private/egressd")
		// Even a run that is killed has saved the token.
		boxtest.Must(t, c.agent.Process.Kill())
		c.agent.Wait()
		boxtest.Must(t, os.RemoveAll(c.socket))
	}
	if _, err := i.TokenRequestByRefreshToken(t.Context(), refresh); err == nil {
		t.Error("the issuer still takes the first refresh token, so nothing was shown")
	}
}

func TestTokenExchangeNamesTheUserAndTheAgent(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	i := newIssuer(t, b)
	access, _ := i.signIn(t)
	b.Write(filepath.Join(b.Home, "user-token"), access)
	c := start(t, b, i.table("grant = 'token_exchange'\nsubject_token = 'file://~/user-token'\naudience = 'orders'"))
	c.get(i.URL+"/api", bearer).want(200, "id2 through sid1 at [orders]")
	i.grants.want(t, "client_credentials", "urn:ietf:params:oauth:grant-type:token-exchange")
	wantNowhere(t, b, c, access)
}
