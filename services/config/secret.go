package config

import (
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Secret says where a secret comes from and where it goes in a request. It never holds the value.
type Secret struct {
	Scheme        string // "env" or "aws"
	Name          string // what follows "://"
	Placement     string // "header", "basic_auth" or "query_param"
	Header        string
	Prefix        string
	Param         string
	Always        bool // inject = "always"
	PhantomPrefix string
}

const maxPhantomPrefix = 64

// readSecret reads a secret table. No refusal repeats ref, which may be a secret pasted by mistake.
func readSecret(t *table) Secret {
	var s Secret
	s.Scheme, s.Name, _ = strings.Cut(t.string("ref", ""), "://")
	switch {
	case s.Scheme == "aws" && s.Name != "":
		t.forbid("does not apply to aws://, which signs the request", "placement", "header", "prefix", "param", "inject", "phantom_prefix")
		return s
	case s.Scheme == "env" && s.Name != "":
		if problem := variableProblem(s.Name); problem != "" {
			t.fail("ref", "%q %s; keep the secret in another variable", s.Name, problem)
		}
	case s.Scheme == "credsd":
		t.fail("ref", `credsd:// is not supported; use "aws://PROFILE"`)
	default:
		t.fail("ref", `is not a reference, and a literal secret is refused; write "env://NAME" or "aws://PROFILE"`)
	}
	readPlacement(t, &s)
	s.Always = t.choice("inject", "phantom", "always") == "always"
	s.PhantomPrefix = t.string("phantom_prefix", "strands_box_")
	if s.PhantomPrefix == "" || len(s.PhantomPrefix) > maxPhantomPrefix || !madeOf(s.PhantomPrefix, "-_.~") {
		t.fail("phantom_prefix", "is not usable; write 1 to %d of the characters A-Z a-z 0-9 - _ . ~", maxPhantomPrefix)
	}
	return s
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
