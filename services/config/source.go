package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"boxwood/services/durable"
	"boxwood/services/sandbox"
)

// The schemes of a Source.
const (
	FromEnv     = "env"
	FromFile    = "file"
	FromCommand = "command"
	FromAWS     = "aws"
	FromLogin   = "login"
	FromOAuth   = "oauth"
)

// Source says where a secret is kept. It never holds the value.
type Source struct {
	Key     string // FromEnv: where box.toml names it, for Refuse
	Scheme  string
	Name    string        // the variable, the AWS profile (empty for the default chain), or "claude" or "chatgpt"
	File    string        // the file that holds it: FromFile and FromLogin
	Command []string      // FromCommand
	TTL     time.Duration // how long the command's output is used

	TokenURL string // FromLogin: where it is renewed; empty for the agent's own issuer
}

// String names the source in messages, and tells it from every other.
func (s Source) String() string {
	switch s.Scheme {
	case FromCommand:
		return fmt.Sprintf("the command %q", s.Command)
	case FromFile:
		return "file://" + s.File
	}
	return s.Scheme + "://" + s.Name
}

// SecretSources returns every source that the gateway reads.
func (c *Config) SecretSources() []Source {
	var all []Source
	for _, route := range c.Routes() {
		sources := []Source{route.Secret.Source}
		if oauth := route.Secret.OAuth; oauth != nil {
			sources = []Source{oauth.ClientSecret, oauth.RefreshToken, oauth.SubjectToken, oauth.ActorToken}
		}
		for _, source := range sources {
			if source.Scheme != "" {
				all = append(all, source)
			}
		}
	}
	return all
}

// SecretFiles returns the files that hold the gateway's secrets. No grant or permit may reach them.
func (c *Config) SecretFiles() []string {
	var files []string
	for _, source := range c.SecretSources() {
		if source.File != "" {
			files = append(files, resolve(source.File))
		}
		if source.Scheme == FromLogin {
			files = append(files, resolve(source.File)+durable.Pending)
		}
		for _, name := range awsFileVariables {
			if file := os.Getenv(name); source.Scheme == FromAWS && filepath.IsAbs(file) {
				files = append(files, resolve(filepath.Clean(file)))
			}
		}
	}
	return files
}

// awsFileVariables move the AWS SDK's files out of ~/.aws, which is closed to a box anyway.
var awsFileVariables = []string{
	"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
}

// SecretPrograms returns the files that the secret commands name, and the folders in the home where they
// look for programs. Those run outside the box, so no permit may change them.
func (c *Config) SecretPrograms() []string {
	var files []string
	runs := false
	for _, source := range c.SecretSources() {
		files = append(files, filesNamed(source.Command, c.Home)...)
		runs = runs || source.Scheme == FromCommand || source.Scheme == FromAWS
	}
	if !runs {
		return nil
	}
	for _, dir := range c.outsidePath() {
		if dir = filepath.Clean(dir); sandbox.Within(resolve(dir), c.Home) && !sandbox.Within(c.Workspace, resolve(dir)) {
			files = append(files, dir)
		}
	}
	return files
}

// readReference reads env:// or file://. No refusal repeats the text, which may be a secret pasted by mistake.
func readReference(t *table, key string) Source {
	scheme, name, _ := strings.Cut(t.string(key, ""), "://")
	switch {
	case scheme == FromEnv && name != "":
		if problem := variableProblem(name); problem != "" {
			t.fail(key, "%q %s; keep the secret in another variable", name, problem)
		}
		return Source{Key: strings.Join(t.child(key), "."), Scheme: FromEnv, Name: name}
	case scheme == FromFile && name != "":
		// Links are left for each read to follow, since some stores rotate a secret by moving one.
		file := t.absolute(key, name, t.config.Dir)
		if file != "" && sandbox.Within(filepath.Dir(file), t.config.Workspace) && resolve(file) != file {
			t.fail(key, "%q is a link in the workspace, which the agent could point at another file; name its target", file)
		}
		return Source{Scheme: FromFile, File: file}
	case scheme == "credsd":
		t.fail(key, `credsd:// is not supported; use "aws://PROFILE"`)
	default:
		t.fail(key, `is not a reference, and a literal secret is refused; write "env://NAME" or "file://PATH"`)
	}
	return Source{}
}

func readCommandSource(t *table) Source {
	return Source{Scheme: FromCommand, Command: t.outsideCommand("command", t.config.Home), TTL: t.duration("ttl", 5*time.Minute)}
}

// readLogin finds an agent's own sign-in, and returns the variable in which the agent takes a token.
func readLogin(t *table, name string) (source Source, variable string) {
	file := func(override, folder, name string) string {
		path, _ := filepath.Abs(filepath.Join(cmp.Or(os.Getenv(override), filepath.Join(t.config.Home, folder)), name))
		return path
	}
	source = Source{Scheme: FromLogin, Name: name, TokenURL: readTokenURL(t)}
	switch name {
	case "claude":
		source.File, variable = file("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"), "CLAUDE_CODE_OAUTH_TOKEN"
	case "chatgpt":
		source.File, variable = file("CODEX_HOME", ".codex", "auth.json"), "CHATGPT_TOKEN"
	default:
		t.fail("ref", `names no known login; write "login://claude" or "login://chatgpt"`)
	}
	return source, variable
}
