package main

import (
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"boxwood/bus"
)

var logins = map[string]*login{
	"claude": {
		tokenURL: "https://platform.claude.com/v1/oauth/token", clientID: "9d1c250a-e61b-44d9-88ed-5944d1962f5e",
		signIn:  "sign in to claude outside the box, or on macOS put the output of `claude setup-token` behind env://CLAUDE_CODE_OAUTH_TOKEN",
		section: "claudeAiOauth", access: "accessToken", renew: "refreshToken",
		describe: func(tokens object, credential *bus.Credential) {
			number, _ := tokens["expiresAt"].(json.Number)
			if milliseconds, err := number.Int64(); err == nil {
				credential.Expires = time.UnixMilli(milliseconds)
			}
		},
		update: func(_, tokens object, fresh *oauth2.Token) {
			if tokens["expiresAt"] = nil; fresh.ExpiresIn > 0 {
				tokens["expiresAt"] = time.Now().UnixMilli() + 1000*fresh.ExpiresIn
			}
		},
		// The ones that Claude Code takes, in its order.
		locks: func(path string) []string {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // the file in it has just been read
			return []string{filepath.Join(dir, ".oauth_refresh.lock"), dir + ".lock"}
		},
	},
	"chatgpt": {
		tokenURL: "https://auth.openai.com/oauth/token", clientID: "app_EMoamEEZ73f0CkXaXp7hrann",
		signIn:  "run `codex login` outside the box",
		section: "tokens", access: "access_token", renew: "refresh_token",
		describe: func(tokens object, credential *bus.Credential) {
			credential.Expires = expiryOf(credential.Value)
			if account, _ := tokens["account_id"].(string); account != "" {
				credential.Headers = map[string]string{"ChatGPT-Account-ID": account}
			}
		},
		update: func(file, tokens object, fresh *oauth2.Token) {
			if identity := fresh.Extra("id_token"); identity != "" {
				tokens["id_token"] = identity
			}
			file["last_refresh"] = time.Now().UTC()
		},
		// Codex takes no lock, but reads the file again before it renews. This one is between boxes.
		locks: func(path string) []string { return []string{path + ".box-lock"} },
	},
}

// expiryOf reads a JWT's exp. It only times the renewal, so the signature is not checked.
func expiryOf(token string) time.Time {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	text, _ := base64.RawURLEncoding.DecodeString(payload)
	var claims struct{ Exp int64 }
	if json.Unmarshal(text, &claims) != nil || claims.Exp == 0 {
		return time.Time{}
	}
	return time.Unix(claims.Exp, 0)
}
