package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/sandbox"
)

// A name that ends in * stands for every name with that start.
var (
	setByBox = []string{
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "NODE_USE_ENV_PROXY", "CODEX_CA_CERTIFICATE", "AWS_CA_BUNDLE",
		"REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "PWD", "USER", "OTEL_EXPORTER_OTLP_*",
	}
	loadsCode = []string{
		"NODE_OPTIONS", "BASH_ENV", "ENV", "RUBYOPT", "PERL5LIB", "PERL5OPT", "GEM_PATH", "CLASSPATH",
		"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "LD_*", "DYLD_*", "PYTHON*",
	}
)

// Reserved says whether the box sets a variable itself, or refuses it because it loads code.
func Reserved(name string) bool { return variableProblem(name) != "" }

// variableProblem says why a process may not be given a variable, or returns "".
func variableProblem(name string) string {
	matches := func(pattern string) bool {
		prefix, family := strings.CutSuffix(pattern, "*")
		return name == pattern || family && strings.HasPrefix(name, prefix)
	}
	switch {
	case name == "" || strings.ContainsAny(name, "=\x00"):
		return "is not a variable's name"
	case slices.ContainsFunc(setByBox, matches):
		return "is set by the box itself"
	case slices.ContainsFunc(loadsCode, matches):
		return "can make a program load code"
	}
	return ""
}

// readEnv reads env, over the operator's HOME and PATH and the variables that inherit_env names.
func readEnv(process *table, base *Process) map[string]string {
	c := process.config
	env := map[string]string{"HOME": c.Home, "PATH": cmp.Or(os.Getenv("PATH"), systemPath)}
	if base != nil {
		env = maps.Clone(base.Env)
	}
	for _, name := range process.strings("inherit_env") {
		if problem := variableProblem(name); problem != "" {
			process.failEntry("inherit_env", name, "%q %s; remove it", name, problem)
		}
		if value, set := os.LookupEnv(name); set && name != "HOME" {
			env[name] = value
		}
	}
	t := process.table("env")
	for _, name := range t.names() {
		if problem := variableProblem(name); problem != "" {
			t.fail(name, "%s; remove it", problem)
		}
		env[name] = c.expand(t.string(name, ""))
	}
	for _, name := range []string{"HOME", "TMPDIR"} {
		if t.has(name) && !filepath.IsAbs(env[name]) {
			t.fail(name, "%q is not an absolute path; write it in full, since env is literal", env[name])
		}
	}
	if t.has("HOME") {
		if home := resolve(filepath.Clean(env["HOME"])); sandbox.Within(home, c.BoxDir) || sandbox.Within(c.BoxDir, home) {
			t.fail("HOME", "%q lies in or encloses box_dir %q; name a folder beside it, or remove HOME", env["HOME"], c.BoxDir)
		}
	}
	return env
}
