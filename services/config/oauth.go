package config

import (
	"net/netip"
	"net/url"
)

// OAuth is a secret.oauth table: how the gateway gets an access token.
type OAuth struct {
	Grant    string // "client_credentials", "refresh_token" or "token_exchange"
	TokenURL string
	ClientID string
	Scopes   []string
	Audience string
	Resource string

	// A source with no Scheme is not set.
	ClientSecret, RefreshToken, SubjectToken, ActorToken Source
	SubjectTokenType, ActorTokenType                     string
}

// AccessTokenType is RFC 8693's name for an OAuth access token.
const AccessTokenType = "urn:ietf:params:oauth:token-type:access_token"

func readOAuth(t *table) *OAuth {
	t.require("grant", `"client_credentials", "refresh_token" or "token_exchange"`)
	t.require("token_url", `"https://login.example.com/oauth/token"`)
	t.require("client_id", `"my-agent"`)
	o := &OAuth{
		Grant:    t.choice("grant", "client_credentials", "refresh_token", "token_exchange"),
		TokenURL: readTokenURL(t),
		ClientID: t.string("client_id", ""),
	}
	reference := func(key string, required bool) Source {
		if required {
			t.require(key, `"env://NAME" or "file://PATH"`)
		}
		if t.string(key, ""); !t.has(key) {
			return Source{}
		}
		return readReference(t, key)
	}
	o.ClientSecret = reference("client_secret", o.Grant == "client_credentials")
	if o.Grant == "refresh_token" {
		o.RefreshToken = reference("refresh_token", true)
		t.forbid("is fixed by the refresh token", "scopes", "audience", "resource")
	} else {
		t.forbid(`is for grant = "refresh_token"`, "refresh_token")
		o.Scopes, o.Audience, o.Resource = t.strings("scopes"), t.string("audience", ""), t.string("resource", "")
	}
	if o.Grant == "token_exchange" {
		o.SubjectToken, o.SubjectTokenType = reference("subject_token", true), t.string("subject_token_type", AccessTokenType)
		o.ActorToken, o.ActorTokenType = reference("actor_token", o.ClientSecret.Scheme == ""), t.string("actor_token_type", AccessTokenType)
	} else {
		t.forbid(`is for grant = "token_exchange"`, "subject_token", "subject_token_type", "actor_token", "actor_token_type")
	}
	return o
}

func readTokenURL(t *table) string {
	text := t.string("token_url", "")
	if t.has("token_url") && !isPrivateURL(text) {
		t.fail("token_url", "is not an https URL; secrets travel over HTTPS only, unless the server is on this machine")
	}
	return text
}

// isPrivateURL reports whether no one on the network can read a request to it.
func isPrivateURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.User != nil {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == HostLoopback)
}
