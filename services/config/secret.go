package config

import (
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Secret says where a secret comes from and where it goes in a request. It never holds the value.
type Secret struct {
	Source
	OAuth *OAuth // for FromOAuth

	Placement     string // "header", "basic_auth" or "query_param"
	Header        string
	Prefix        string
	Param         string
	Always        bool   // inject = "always"
	Variable      string // the variable that holds the placeholder; may be empty with Always
	PhantomPrefix string

	Service, Region string // for FromAWS; empty when the host's name gives them
}

const maxPhantomPrefix = 64

func readSecret(t *table) Secret {
	var s Secret
	scheme, name, _ := strings.Cut(t.string("ref", ""), "://")
	switch {
	case t.has("oauth"):
		t.forbid("cannot stand beside secret.oauth", "ref", "command")
		s.Scheme, s.OAuth = FromOAuth, readOAuth(t.table("oauth"))
	case t.has("command"):
		t.forbid("cannot stand beside secret.command", "ref")
		s.Source = readCommandSource(t)
	case scheme == FromAWS:
		return readAWS(t, name)
	case scheme == FromLogin:
		s.Source, s.Variable = readLogin(t, name)
	default:
		if s.Source = readReference(t, "ref"); s.Scheme == FromEnv {
			s.Variable = s.Name
		}
	}
	readPlacement(t, &s)
	readPlaceholder(t, &s)
	return s
}

func readAWS(t *table, profile string) Secret {
	if strings.HasPrefix(profile, "@") {
		t.fail("ref", `names no profile; write "aws://" for the default chain, which ends with the container's and the instance's role`)
	}
	t.forbid("does not apply to aws://, which signs the request", "placement", "header", "prefix", "param", "inject", "env", "phantom_prefix")
	return Secret{Source: Source{Scheme: FromAWS, Name: profile}, Always: true, Service: t.string("service", ""), Region: t.string("region", "")}
}

func readPlaceholder(t *table, s *Secret) {
	s.Always = t.choice("inject", "phantom", "always") == "always"
	s.Variable = t.string("env", s.Variable)
	if problem := variableProblem(s.Variable); t.has("env") && problem != "" {
		t.fail("env", "%q %s; choose another", s.Variable, problem)
	} else if s.Variable == "" && !s.Always {
		t.fail("env", `is missing; add secret.env = "NAME" for the variable that holds the placeholder, or secret.inject = "always"`)
	}
	s.PhantomPrefix = t.string("phantom_prefix", "strands_box_")
	if s.PhantomPrefix == "" || len(s.PhantomPrefix) > maxPhantomPrefix || !madeOf(s.PhantomPrefix, "-_.~") {
		t.fail("phantom_prefix", "is not usable; write 1 to %d of the characters A-Z a-z 0-9 - _ . ~", maxPhantomPrefix)
	}
}

func readPlacement(t *table, s *Secret) {
	s.Placement = t.choice("placement", "header", "basic_auth", "query_param")
	if s.Placement != "query_param" {
		t.forbid(`is for placement = "query_param"`, "param")
	} else if s.Param = t.string("param", ""); s.Param == "" {
		t.fail("param", `is needed by placement = "query_param"; add secret.param = "key"`)
	}
	if s.Placement != "header" {
		t.forbid(`is for placement = "header"`, "header", "prefix")
		return
	}
	if s.Header = t.string("header", "Authorization"); !httpguts.ValidHeaderFieldName(s.Header) {
		t.fail("header", "%q is not a header's name; write one such as x-api-key", s.Header)
	}
	if strings.EqualFold(s.Header, "Authorization") {
		s.Prefix = "Bearer "
	}
	if s.Prefix = t.string("prefix", s.Prefix); !httpguts.ValidHeaderFieldValue(s.Prefix) {
		t.fail("prefix", "holds a control character; remove it")
	}
}
