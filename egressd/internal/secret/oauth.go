package secret

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/time/rate"

	"boxwood/bus"
	"boxwood/egressd/internal/scrub"
	"boxwood/services/config"
	"boxwood/services/durable"
)

const (
	issuerPatience = 30 * time.Second
	renewEarly     = time.Minute
)

// Issuers gets OAuth access tokens.
type Issuers struct {
	Inputs Store        // client secrets, refresh tokens and the like
	Client *http.Client // reaches the token endpoints
	Dir    string       // where rotated refresh tokens are kept

	// Tables may share a refresh token, which an issuer takes only once.
	refreshing sync.Mutex
	unsaved    map[string]string // by file, the rotated tokens that the disk has refused
}

// inputs are the secrets that a token was issued for. When one of them rotates, so does the token.
type inputs struct{ client, refresh, subject, actor string }

type grant struct {
	*config.OAuth
	issuers *Issuers
	early   *rate.Limiter // renewals because of a 401, which an agent can cause at will

	mu      sync.Mutex
	from    inputs
	token   string
	renewAt time.Time // zero when the issuer gave no lifetime
}

// Store returns the store of one table's access token.
func (i *Issuers) Store(table *config.OAuth) Store {
	return (&grant{OAuth: table, issuers: i, early: rate.NewLimiter(rate.Every(10*time.Second), 5)}).current
}

func (g *grant) current(ctx context.Context, _ config.Source, rejected string) (bus.Credential, error) {
	from, err := g.readInputs(ctx)
	if err != nil {
		return bus.Credential{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	due := !g.renewAt.IsZero() && time.Now().After(g.renewAt)
	if g.token == "" || from != g.from || due || rejected == g.token && g.early.Allow() {
		// A caller that hangs up must not cut off a reply that holds the only valid refresh token.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), issuerPatience)
		defer cancel()
		token, err := g.issue(context.WithValue(ctx, oauth2.HTTPClient, g.issuers.Client), from)
		if err != nil {
			return bus.Credential{}, g.explain(err, from)
		}
		g.from, g.token, g.renewAt = from, token.AccessToken, time.Time{}
		if !token.Expiry.IsZero() {
			// The wall clock, since the monotonic one stops while a laptop sleeps.
			g.renewAt = token.Expiry.Add(-min(renewEarly, time.Until(token.Expiry)/2)).Round(0)
		}
	}
	return bus.Credential{Value: g.token}, nil
}

func (g *grant) readInputs(ctx context.Context) (from inputs, err error) {
	for value, source := range map[*string]config.Source{
		&from.client: g.ClientSecret, &from.refresh: g.RefreshToken, &from.subject: g.SubjectToken, &from.actor: g.ActorToken,
	} {
		if source.Scheme == "" {
			continue
		}
		credential, err := g.issuers.Inputs(ctx, source, "")
		if err != nil {
			return inputs{}, err
		}
		*value = credential.Value
	}
	return from, nil
}

func (g *grant) issue(ctx context.Context, from inputs) (*oauth2.Token, error) {
	if g.Grant == "refresh_token" {
		return g.refresh(ctx, from)
	}
	client := clientcredentials.Config{ClientID: g.ClientID, ClientSecret: from.client, TokenURL: g.TokenURL}
	parameters := url.Values{}
	if g.Grant == "token_exchange" {
		if from.actor == "" { // the agent acts as the client that it is registered as
			own, err := client.Token(ctx)
			if err != nil {
				return nil, err
			}
			from.actor = own.AccessToken
		}
		parameters = url.Values{
			"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
			"requested_token_type": {config.AccessTokenType},
			"subject_token":        {from.subject}, "subject_token_type": {g.SubjectTokenType},
			"actor_token": {from.actor}, "actor_token_type": {g.ActorTokenType},
		}
	}
	for name, value := range map[string]string{"audience": g.Audience, "resource": g.Resource} {
		if value != "" {
			parameters.Set(name, value)
		}
	}
	client.Scopes, client.EndpointParams = g.Scopes, parameters
	return client.Token(ctx)
}

// refresh uses the latest descendant of the operator's refresh token. The file is named after that
// ancestor, so a new one from the operator starts a new line.
func (g *grant) refresh(ctx context.Context, from inputs) (*oauth2.Token, error) {
	i := g.issuers
	i.refreshing.Lock()
	defer i.refreshing.Unlock()
	file := filepath.Join(i.Dir, fmt.Sprintf("refresh-%x", sha256.Sum256([]byte(from.refresh))))
	latest := from.refresh
	if stored, err := os.ReadFile(file); err == nil {
		latest = string(stored)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if unsaved, ok := i.unsaved[file]; ok {
		latest = unsaved
	}
	// Writing first shows that the disk has room, before the token is spent.
	if err := durable.Replace(file, []byte(latest)); err != nil {
		return nil, err
	}
	delete(i.unsaved, file)
	client := oauth2.Config{ClientID: g.ClientID, ClientSecret: from.client, Endpoint: oauth2.Endpoint{TokenURL: g.TokenURL}}
	token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: latest}).Token()
	if err != nil || token.RefreshToken == latest {
		return token, err
	}
	if err := durable.Replace(file, []byte(token.RefreshToken)); err != nil {
		if i.unsaved == nil {
			i.unsaved = map[string]string{}
		}
		i.unsaved[file] = token.RefreshToken
		return nil, err
	}
	return token, nil
}

// explain leaves out the issuer's own words, which may quote what it was sent.
func (g *grant) explain(err error, from inputs) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		err = fmt.Errorf("status %d %.32s; check the table's secret.oauth", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	sent := scrub.Set{}.With(from.client).With(from.refresh).With(from.subject).With(from.actor)
	return fmt.Errorf("no token from %s: %s", g.TokenURL, sent.String(err.Error()))
}
