package config_test

import (
	"os"
	"strings"
	"testing"

	"boxwood/services/config"
)

func TestWhatADestinationMatches(t *testing.T) {
	machine(t)
	for _, c := range []struct {
		destination, host string
		port              int
		path              string
		want              bool
	}{
		{"API.test.", "api.test", 443, "/", true},
		{"api.test", "api.test", 80, "/x", true},
		{"api.test", "api.test", 8443, "/", false},
		{"api.test:8443", "api.test", 443, "/", false},
		{"api.test", "xapi.test", 443, "/", false},
		{"*.api.test", "a.b.api.test", 443, "/", true},
		{"*.api.test", "api.test", 443, "/", false},
		{"*.api.test", "xapi.test", 443, "/", false},
		{"api.test/v1/", "api.test", 443, "/v1", true},
		{"api.test/v1", "api.test", 443, "/v1/x", true},
		{"api.test/v1", "api.test", 443, "/v1x", false},
		{"api.test/v1", "api.test", 443, "/v1%2Fx", false},
		{"api.test/*/send", "api.test", 443, "/a/b/send", true},
		{"api.test/*/send", "api.test", 443, "/a/resend", false},
		{"api.test/caf\u00e9/%7e%2f", "api.test", 443, "/caf%C3%A9/~%2F/x", true},
		{"[2001:DB8:0::1]:443", "2001:db8::1", 443, "/", true},
	} {
		d := mustLoad(t, agent+"[egress.a]\nsecret.ref = 'env://A'\ndestinations = ['"+c.destination+"']").Egress[0].Destinations[0]
		if got := d.Serves(c.host, c.port) && d.Covers(c.path); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestSecretFiles(t *testing.T) {
	root := machine(t)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	c := mustLoad(t, agent+`
[egress.a]
destinations = ["a.test"]
secret.ref = "login://claude"
[egress.b]
destinations = ["b.test"]
secret.inject = "always"
secret.oauth = { grant = "client_credentials", token_url = "https://i.test", client_id = "c", client_secret = "file://client" }
[mcp.c]
type = "http"
destinations = ["c.test"]
secret = { ref = "file://~/c", env = "C" }`)
	equal(t, c.SecretFiles(), []string{
		root + "/home/.claude/.credentials.json", root + "/home/.claude/.credentials.json.new", root + "/my projé/.box/client", root + "/home/c",
	})
	equal(t, c.Egress[0].Secret.Variable, "CLAUDE_CODE_OAUTH_TOKEN")
	equal(t, c.Egress[1].Secret.Scheme, config.FromOAuth)
}

func TestGatewayKeysAreRefusedWithTheFix(t *testing.T) {
	root := machine(t)
	check(t, os.WriteFile("get-token", nil, 0o755))
	check(t, os.Symlink(root+"/home", "link"))
	const oauth = "secret.env = 'A'\n[egress.a.secret.oauth]\nclient_id = 'c'\n"
	for keys, want := range map[string]string{
		"secret.ref = 'file://~/token'":                                                                                             `secret.env = "NAME"`,
		"secret = { ref = 'file://../link/token', env = 'A' }":                                                                      "a link in the workspace",
		"secret = { command = ['./get-token'], env = 'A' }":                                                                         "is in the workspace",
		"secret = { command = ['sh', '${BOX_WORKSPACE}/get-token'], env = 'A' }":                                                    "is in the workspace",
		"secret = { command = ['true'], ref = 'env://A', env = 'A' }":                                                               "beside secret.command",
		"secret = { ref = 'env://A', env = 'LD_PRELOAD' }":                                                                          "load code",
		"secret.ref = 'login://other'":                                                                                              "login://claude",
		"secret.ref = 'aws://@instance-role'":                                                                                       "default chain",
		oauth + "grant = 'client_credentials'\ntoken_url = 'https://i.test'":                                                        "client_secret",
		oauth + "grant = 'refresh_token'\ntoken_url = 'http://i.test'":                                                              "HTTPS only",
		oauth + "grant = 'refresh_token'\ntoken_url = 'https://i.test'\nrefresh_token = 'hunter2'":                                  "literal secret",
		"fields.host = { type = 'string', json = 'h' }":                                                                             "cannot be a field's name",
		"fields.a = { type = 'string' }":                                                                                            "add json, form or query",
		"fields.a = { type = 'long', json = 'a', scale = 19 }":                                                                      "from 0 to 18",
		"fields.a = { type = 'long', json = 'a' }\ncallers = ['agent']":                                                             "has neither",
		"fields.a = { type = 'long', json = 'a' }\n[egress.b]\ndestinations = ['b.test']\nfields.a = { type = 'bool', json = 'a' }": "[egress.a]",
		"sign = true\nsignature_agent = 'agent.test'":                                                                               "https URL",
		"sign = true\n[tunnel.db]\ndestination = 'db.test'":                                                                         "one host and port",
		"sign = true\n[tunnel.db]\ndestination = 'db.test:1023'":                                                                    "from 1024",
	} {
		_, err := load(t, agent+"[egress.a]\ndestinations = ['a.test']\n"+keys)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\ngot %v, want %q", keys, err, want)
		}
	}
}
