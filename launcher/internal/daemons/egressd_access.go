package daemons

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"strings"

	"boxwood/bus"
	"boxwood/launcher/internal/secrets"
	"boxwood/launcher/internal/trust"
	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// gatewayAccess points the box's processes at the gateway.
type gatewayAccess struct {
	bus.EgressdSetup
	routes        []config.Egress
	port          int
	trust, tunnel string // the trust folder and box-tunnel, on the host
}

// certificateVariables are the names under which programs look for a file of trusted roots.
var certificateVariables = []string{
	"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO",
	"CURL_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO", "DENO_CERT", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "npm_config_cafile",
}

// insideOr is where a sandbox sees one of the box's own files: on Linux under sandbox.Inside, else in place.
func insideOr(path string) string {
	if runtime.GOOS == "linux" {
		return filepath.Join(sandbox.Inside, filepath.Base(path))
	}
	return path
}

func (g *gatewayAccess) furnish(process *config.Process, s *Sandbox) error {
	// inherit_env may have named a secret's variable.
	maps.DeleteFunc(s.Env, func(name, value string) bool {
		secret, isSecret := g.Variables[name]
		bare, _ := secrets.Value(value) // what is no secret's value is left empty
		return isSecret && bare == secret
	})
	if process.NativeEgress {
		return nil
	}
	g.givePlaceholders(process.Caller, s.Env)

	proxy := fmt.Sprintf("http://%s:%s@127.0.0.1:%d", process.Caller, g.Passwords[process.Caller], g.port)
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost"} {
		s.Env[name], s.Env[strings.ToLower(name)] = value, value
	}
	s.Env["npm_config_proxy"], s.Env["npm_config_https_proxy"] = proxy, proxy // these outrank an npmrc, and HTTPS_PROXY does not
	folder := insideOr(g.trust)
	for _, name := range certificateVariables {
		s.Env[name] = filepath.Join(folder, trust.Certificate)
	}
	s.Env["NODE_USE_ENV_PROXY"] = "1"
	s.Env["NODE_OPTIONS"] = `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(folder, trust.NodePreload)) + `"`
	s.Env["GIT_HTTP_PROXY_AUTHMETHOD"] = "basic" // else git first tries without its password

	grants := []sandbox.Grant{{Path: g.trust, Access: sandbox.Read}, {Path: g.tunnel, Access: sandbox.Exec, Optional: true}}
	if runtime.GOOS == "linux" {
		grants[0].At, grants[1].At = folder, insideOr(g.tunnel)
		grants = append(grants, sandbox.Grant{Path: filepath.Join(g.trust, trust.SSHConfig), Access: sandbox.Read, At: "/etc/ssh/ssh_config"})
	} else if s.Env["GIT_SSH_COMMAND"] == "" {
		s.Env["GIT_SSH_COMMAND"] = "ssh -o " + trust.Quote("ProxyCommand="+trust.ProxyCommand(g.tunnel))
	}
	s.Profile.Grants = append(s.Profile.Grants, grants...)
	return nil
}

func (g *gatewayAccess) givePlaceholders(caller string, env map[string]string) {
	// The shell hands a tool the agent's variables, which are of no use to a tool that is not a caller.
	maps.DeleteFunc(env, func(name, value string) bool { return value != "" && g.Placeholders[name] == value })
	for _, route := range g.routes {
		switch secret := route.Secret; {
		case !route.Allows(caller):
		case secret.Scheme == config.FromAWS: // the SDKs sign with whatever keys they find
			env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"] = "AKIABOXPLACEHOLDER00", "strands_box_placeholder"
			delete(env, "AWS_SESSION_TOKEN")
		case secret.Variable != "":
			env[secret.Variable] = g.Placeholders[secret.Variable]
		}
	}
}
