// Package secret swaps a request's placeholder for the real secret, and remembers what must be scrubbed
// from the replies. No error that it returns holds a secret.
package secret

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"boxwood/bus"
	"boxwood/egressd/internal/scrub"
	"boxwood/services/config"
)

// Store gives the present value of a source. rejected, if not empty, is a value that a server has refused.
type Store func(ctx context.Context, source config.Source, rejected string) (bus.Credential, error)

// remembered is how many values of a rotating secret are still scrubbed.
const remembered = 4

// Binding is one table's secret.
type Binding struct {
	config.Secret
	placeholder string
	store       Store

	mu        sync.Mutex
	seen      []string
	spellings scrub.Set
}

// Bind joins a table's secret to its placeholder and to the store that has its value.
func Bind(secret config.Secret, placeholder string, store Store) *Binding {
	return &Binding{Secret: secret, placeholder: placeholder, store: store}
}

// Rotates reports whether a value that a server refuses may have a successor.
func (b *Binding) Rotates() bool { return b.Scheme != config.FromEnv }

// Current returns the value to send, which is scrubbed from now on.
func (b *Binding) Current(ctx context.Context, rejected string) (bus.Credential, error) {
	credential, err := b.store(ctx, b.Source, rejected)
	if err != nil {
		return bus.Credential{}, err
	}
	if b.Placement == "header" && !httpguts.ValidHeaderFieldValue(credential.Value) {
		return bus.Credential{}, fmt.Errorf("%s holds more than one line; leave only the secret in it", b.Source)
	}
	if b.Placement == "basic_auth" && !strings.Contains(credential.Value, ":") {
		return bus.Credential{}, fmt.Errorf("%s is not of the form user:password, which basic_auth needs", b.Source)
	}
	b.remember(credential.Value)
	b.remember(credential.SessionToken)
	return credential, nil
}

func (b *Binding) remember(value string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if value == "" || slices.Contains(b.seen, value) {
		return
	}
	b.seen = append(b.seen[max(0, len(b.seen)+1-remembered):], value)
	b.spellings = nil
	for _, value := range b.seen {
		b.spellings = b.spellings.With(value)
		if user, password, _ := strings.Cut(value, ":"); b.Placement == "basic_auth" {
			// Some services take the key as the user, with no password.
			if password == "" {
				password = user
			}
			b.spellings = b.spellings.With(password).With(base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
}

// Spellings returns what to scrub.
func (b *Binding) Spellings() scrub.Set {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spellings
}

// Check refuses a request that lacks the placeholder, or that cannot be signed.
func (b *Binding) Check(r *http.Request) error {
	if b.Scheme == config.FromAWS {
		return b.checkSignable(r)
	}
	var borne, where string
	switch b.Placement {
	case "basic_auth":
		_, borne, _ = r.BasicAuth()
		where = "the Basic password"
	case "query_param":
		borne, where = r.URL.Query().Get(b.Param), "the query parameter "+b.Param
	default:
		// Clients differ in the scheme's word: gh sends "token" where others send "Bearer".
		borne = strings.TrimPrefix(r.Header.Get(b.Header), b.Prefix)
		borne, where = borne[strings.LastIndexByte(borne, ' ')+1:], "the header "+b.Header
	}
	if !b.Always && subtle.ConstantTimeCompare([]byte(borne), []byte(b.placeholder)) != 1 {
		return fmt.Errorf("a request to this destination must bear the placeholder from $%s in %s", b.Variable, where)
	}
	return nil
}

// Attach puts the secret in the request, in place of whatever stood there. body is needed if NeedsBody says so.
func (b *Binding) Attach(r *http.Request, credential bus.Credential, body func() io.Reader) error {
	for name, value := range credential.Headers {
		r.Header.Set(name, value)
	}
	switch {
	case b.Scheme == config.FromAWS:
		return b.sign(r, credential, body, time.Now())
	case b.Placement == "basic_auth":
		user, password, _ := strings.Cut(credential.Value, ":")
		r.SetBasicAuth(user, password)
	case b.Placement == "query_param":
		r.URL.RawQuery = strings.Join(append(pairsWithout(r.URL.RawQuery, b.Param), url.Values{b.Param: {credential.Value}}.Encode()), "&")
	default:
		r.Header.Set(b.Header, b.Prefix+credential.Value)
	}
	return nil
}

// pairsWithout splits a query and drops some keys. The rest keep their order and their spelling.
func pairsWithout(rawQuery string, keys ...string) []string {
	return slices.DeleteFunc(strings.Split(rawQuery, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		key, _ = url.QueryUnescape(key)
		return pair == "" || slices.Contains(keys, key)
	})
}
