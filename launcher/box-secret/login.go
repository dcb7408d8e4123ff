package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/oauth2"

	"boxwood/bus"
	"boxwood/services/durable"
)

// A token is renewed when it has less than this left.
const renewEarly = time.Minute

// login is how one agent keeps its user's sign-in. Its file stays the only copy of the refresh token,
// which an issuer takes once: so every box, and the agent outside any box, go on sharing it.
type login struct {
	tokenURL, clientID string
	signIn             string // what to do when there is no usable sign-in

	section       string // the key under which the file has the tokens
	access, renew string // their keys there
	describe      func(tokens object, credential *bus.Credential)
	update        func(file, tokens object, fresh *oauth2.Token)
	locks         func(path string) []string
}

type object = map[string]any

// saved is a login's file. It is written back whole, with the keys that only the agent knows.
type saved struct {
	file, tokens object
	credential   bus.Credential
}

func (l *login) read(path string) (s saved, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return s, fmt.Errorf("%w; %s", err, l.signIn)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&s.file) // a file that is not JSON has no token either
	s.tokens, _ = s.file[l.section].(object)
	if s.credential.Value, _ = s.tokens[l.access].(string); s.credential.Value == "" {
		return s, fmt.Errorf("%s holds no subscription login; %s", path, l.signIn)
	}
	l.describe(s.tokens, &s.credential)
	return s, nil
}

func (s saved) usable(rejected string) bool {
	return s.credential.Value != rejected && (s.credential.Expires.IsZero() || time.Until(s.credential.Expires) > renewEarly)
}

func (l *login) credential(ctx context.Context, path, rejected string) (bus.Credential, error) {
	s, err := l.read(path)
	if err != nil || s.usable(rejected) {
		return s.credential, err
	}
	for _, name := range l.locks(path) {
		unlock, err := lock(ctx, name)
		if err != nil {
			return bus.Credential{}, err
		}
		defer unlock()
	}
	before := s.credential.Value
	if s, err = l.read(path); err != nil || s.credential.Value != before { // whoever held the lock has renewed it
		return s.credential, err
	}
	err = l.renewInFile(path, s)
	if s, _ = l.read(path); err != nil && s.credential.Value != before && s.credential.Value != "" {
		return s.credential, nil // an agent that takes no lock got there first
	}
	return s.credential, err
}

func (l *login) renewInFile(path string, s saved) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	// The refresh token is spent only if its successor can be saved.
	probe := path + ".box-probe"
	if err := errors.Join(durable.Replace(probe, make([]byte, 16<<10)), os.Remove(probe)); err != nil {
		return fmt.Errorf("cannot save a renewed login in %s; make it writable", filepath.Dir(path))
	}
	refreshToken, _ := s.tokens[l.renew].(string)
	fresh, err := l.exchange(refreshToken)
	if err != nil {
		return err
	}
	if latest, err := l.read(path); err == nil { // the agent keeps other things in the file too
		s = latest
	}
	s.tokens[l.access] = fresh.AccessToken
	if fresh.RefreshToken != "" {
		s.tokens[l.renew] = fresh.RefreshToken
	}
	l.update(s.file, s.tokens, fresh)
	data, err := json.MarshalIndent(s.file, "", "  ")
	if err != nil {
		return err
	}
	return durable.Replace(path, data)
}

// exchange posts JSON, as the agents do, where x/oauth2 would post a form.
func (l *login) exchange(refreshToken string) (*oauth2.Token, error) {
	request, _ := json.Marshal(object{"grant_type": "refresh_token", "refresh_token": refreshToken, "client_id": l.clientID}) // only strings
	client := http.Client{Timeout: issuerPatience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Post(l.tokenURL, "application/json", bytes.NewReader(request))
	if err != nil {
		return nil, fmt.Errorf("cannot renew the login: %w", err)
	}
	defer reply.Body.Close()
	var fresh struct {
		oauth2.Token
		IDToken string `json:"id_token"`
	}
	if json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&fresh) != nil || reply.StatusCode != http.StatusOK || fresh.AccessToken == "" {
		return nil, fmt.Errorf("%s did not renew the login (status %d); %s", l.tokenURL, reply.StatusCode, l.signIn)
	}
	return fresh.WithExtra(object{"id_token": fresh.IDToken}), nil
}
