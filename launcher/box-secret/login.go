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
	"slices"
	"time"

	"golang.org/x/oauth2"

	"boxwood/bus"
	"boxwood/services/durable"
)

const (
	// An early renewal that fails is tried again after this long.
	retryEarly = 10 * time.Minute
	// An agent that was given the renewal in a box's place has this long to save it.
	rivalPatience = 2 * time.Second
)

// login is how one agent keeps its user's sign-in. Its file stays the only copy of the refresh token,
// which an issuer takes once: so every box, and the agent outside any box, go on sharing it.
type login struct {
	tokenURL, clientID string
	signIn             string // what to do when there is no usable sign-in

	section       string // the key under which the file has the tokens
	access, renew string // their keys there
	describe      func(*saved)
	update        func(file, tokens object, fresh *oauth2.Token)
	lock          func(ctx context.Context, path string) (unlock func(), err error)
	mayRace       bool // the agent can spend the refresh token while a box has the lock
}

type object = map[string]any

// saved is a login's file. It is written back whole, with the keys that only the agent knows.
type saved struct {
	file, tokens object
	credential   bus.Credential
	ends         time.Time // after which the access token is not sent; zero when unknown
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
	l.describe(&s)
	return s, nil
}

func passed(t time.Time) bool { return !t.IsZero() && time.Now().After(t) }

func (l *login) credential(ctx context.Context, path, rejected string) (bus.Credential, error) {
	s, err := l.read(path)
	if err != nil || s.credential.Value != rejected && !passed(s.credential.Until) {
		return s.credential, err
	}
	before := s.credential.Value
	renewErr := l.renewOnce(ctx, path, before)
	for deadline := time.Now().Add(rivalPatience); ; time.Sleep(poll) {
		if s, err = l.read(path); err != nil || renewErr == nil || s.credential.Value != before {
			return s.credential, err
		}
		if !l.mayRace || passed(deadline) {
			break
		}
	}
	if before == rejected || passed(s.ends) {
		return bus.Credential{}, renewErr
	}
	s.credential.Until = slices.MinFunc([]time.Time{s.ends, time.Now().Add(retryEarly)}, time.Time.Compare)
	return s.credential, nil
}

// renewOnce does nothing if whoever held the lock has replaced the stale access token.
func (l *login) renewOnce(ctx context.Context, path, stale string) error {
	unlock, err := l.lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := l.read(path)
	if err != nil || s.credential.Value != stale {
		return err
	}
	return l.renewInFile(path, s)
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
	// The agent keeps other things in the file too, and its user may have signed out, or in as another.
	if s, err = l.read(path); err != nil || s.tokens[l.renew] != refreshToken {
		return err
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
