package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

var logins = map[string]*login{
	"claude": {
		tokenURL: "https://platform.claude.com/v1/oauth/token", clientID: "9d1c250a-e61b-44d9-88ed-5944d1962f5e",
		signIn:  "sign in to claude outside the box, or on macOS put the output of `claude setup-token` behind env://CLAUDE_CODE_OAUTH_TOKEN",
		section: "claudeAiOauth", access: "accessToken", renew: "refreshToken",
		describe: func(s *saved) {
			number, _ := s.tokens["expiresAt"].(json.Number)
			if milliseconds, err := number.Int64(); err == nil {
				s.ends = time.UnixMilli(milliseconds).Add(-renewEarly)
				s.credential.Until = s.ends
			}
		},
		update: func(_, tokens object, fresh *oauth2.Token) {
			if tokens["expiresAt"] = nil; fresh.ExpiresIn > 0 {
				tokens["expiresAt"] = time.Now().UnixMilli() + 1000*fresh.ExpiresIn
			}
		},
		// The ones that Claude Code takes, in its order.
		lock: func(ctx context.Context, path string) (func(), error) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // the file in it has just been read
			return lockFolders(ctx, filepath.Join(dir, ".oauth_refresh.lock"), dir+".lock")
		},
	},
	"chatgpt": {
		tokenURL: "https://auth.openai.com/oauth/token", clientID: "app_EMoamEEZ73f0CkXaXp7hrann",
		signIn:  "run `codex login` outside the box",
		section: "tokens", access: "access_token", renew: "refresh_token",
		// No lock keeps Codex from renewing, which it does in a token's last five minutes. So a box renews
		// in the last quarter of its life, when Codex has no reason to.
		describe: func(s *saved) {
			if issued, expires := lifeOf(s.credential.Value); expires != 0 {
				s.ends = time.Unix(expires, 0).Add(-renewEarly)
				s.credential.Until = s.ends
				if quarter := time.Duration(expires-issued) * time.Second / 4; issued != 0 && quarter > renewEarly {
					s.credential.Until = time.Unix(expires, 0).Add(-quarter)
				}
			}
			if account, _ := s.tokens["account_id"].(string); account != "" {
				s.credential.Headers = map[string]string{"ChatGPT-Account-ID": account}
			}
		},
		update: func(file, tokens object, fresh *oauth2.Token) {
			if identity := fresh.Extra("id_token"); identity != "" {
				tokens["id_token"] = identity
			}
			file["last_refresh"] = time.Now().UTC()
		},
		// Codex takes this one to save a renewal, once the issuer has answered.
		lock: func(ctx context.Context, path string) (func(), error) {
			return lockFile(ctx, filepath.Join(filepath.Dir(path), "auth.lock"))
		},
		mayRace: true,
	},
}

// lifeOf reads a JWT's iat and exp, or 0. They only time the renewal, so the signature is not checked.
func lifeOf(token string) (issued, expires int64) {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	text, _ := base64.RawURLEncoding.DecodeString(payload)
	var claims struct{ Iat, Exp int64 }
	_ = json.Unmarshal(text, &claims) // another kind of token is renewed when it is refused
	return claims.Iat, claims.Exp
}
