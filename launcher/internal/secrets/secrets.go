// Package secrets reads, for egressd, the secrets that only the operator's authority can: files,
// commands, AWS profiles and logins. It reads only what box.toml declares, and no error holds a value.
package secrets

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"boxwood/bus"
	"boxwood/services/config"
	"boxwood/services/link"
)

// MaxBytes is the longest secret.
const MaxBytes = 64 << 10

// Keeper serves one box.
type Keeper struct {
	home    string // where commands run: never the workspace, whose files the agent writes
	env     func() []string
	helper  string // box-secret
	sources map[string]*kept
}

// kept is a source, and its value while that lasts.
type kept struct {
	config.Source
	early *rate.Limiter // renewals because of a 401, which an agent can cause at will

	mu         sync.Mutex
	credential bus.Credential
	until      time.Time
	file       os.FileInfo // a login's, as it was before the value was read
}

// NewKeeper returns the keeper of a box's sources.
func NewKeeper(c *config.Config, helper string) *Keeper {
	k := &Keeper{home: c.Home, env: sync.OnceValue(c.OutsideEnv), helper: helper, sources: map[string]*kept{}}
	for _, source := range c.SecretSources() {
		if source.Scheme != config.FromEnv {
			k.sources[source.String()] = &kept{Source: source, early: rate.NewLimiter(rate.Every(10*time.Second), 5)}
		}
	}
	return k
}

// Serve answers egressd's requests until it closes the connection.
func (k *Keeper) Serve(_ bus.Identity, conn *link.Conn) {
	defer conn.Close()
	for {
		var request bus.SecretRequest
		files, err := conn.Receive(&request)
		if link.CloseAll(files); err != nil {
			return
		}
		var reply bus.SecretReply
		if reply.Credential, err = k.current(request); err != nil {
			reply.Error = fmt.Sprintf("%s: %v", request.Source, err)
		}
		if conn.Send(reply) != nil {
			return
		}
	}
}

func (k *Keeper) current(request bus.SecretRequest) (bus.Credential, error) {
	s := k.sources[request.Source]
	if s == nil {
		return bus.Credential{}, errors.New("box.toml does not declare it")
	}
	if s.Scheme == config.FromFile {
		return readFile(s.File)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	rejected := ""
	if request.Rejected != "" && request.Rejected == s.credential.Value && s.early.Allow() {
		rejected = request.Rejected
	}
	file, _ := os.Stat(s.File)
	// The wall clock, since the monotonic one stops while a laptop sleeps.
	if now := time.Now().Round(0); rejected == "" && now.Before(s.until) && (s.File == "" || unchanged(file, s.file)) {
		return s.credential, nil
	}
	credential, until, err := k.fetch(s.Source, rejected)
	if err == nil {
		s.credential, s.until, s.file = credential, until, file
	}
	return credential, err
}

func unchanged(now, before os.FileInfo) bool {
	return os.SameFile(now, before) && now.ModTime().Equal(before.ModTime()) && now.Size() == before.Size()
}

func readFile(path string) (bus.Credential, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return bus.Credential{}, errors.New("there is no such regular file; create it, or correct the path")
	}
	file, err := os.Open(path)
	if err != nil {
		return bus.Credential{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return bus.Credential{}, err
	}
	value, err := Value(string(data))
	return bus.Credential{Value: value}, err
}

// Value takes a secret out of the text that an editor or a command leaves around it.
func Value(text string) (string, error) {
	value := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	switch {
	case len(text) > MaxBytes:
		return "", fmt.Errorf("it is longer than %d KiB; leave only the secret in it", MaxBytes>>10)
	case value == "":
		return "", errors.New("it is empty; put the secret in it")
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return "", errors.New("it is not text in UTF-8; save it as that")
	}
	return value, nil
}

// Dir is egressd's own folder, which holds the agent's signing key and rotated refresh tokens.
func Dir(c *config.Config) string { return filepath.Join(c.BoxDir, "private", "egressd") }
