package starter

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// route is an [egress] table.
type route struct {
	Name, Destination string
	Ref, Header       string
	// GitLogin is a command that prints user:password, for git alone.
	GitLogin []string
}

// provider is a model's API, and the variables by which its clients are set up.
type provider struct{ name, base, baseVariable, key, header string }

var (
	anthropic = provider{"anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "x-api-key"}
	openAI    = provider{"openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", ""}
)

func (m provider) route() route { return route{Ref: "env://" + m.key, Header: m.header} }

// fromEnv is the reference to a variable, or "" if it is not set.
func fromEnv(variable string) string {
	if os.Getenv(variable) == "" {
		return ""
	}
	return "env://" + variable
}

// addProviders adds each provider whose key is set, or if one is needed, the first. It returns pi's
// setting for each that is not at its usual address.
func (p *plan) addProviders(needed bool) (moved []string, err error) {
	set := slices.DeleteFunc([]provider{anthropic, openAI}, func(m provider) bool { return fromEnv(m.key) == "" })
	if len(set) == 0 && needed {
		set = []provider{anthropic}
	}
	for _, m := range set {
		base, err := p.addProvider(m.name, m, m.route())
		if err != nil {
			return nil, err
		}
		if base.url() != m.base {
			moved = append(moved, fmt.Sprintf(`%q:{"baseUrl":%s}`, m.name, quote(base.url())))
		}
	}
	return moved, nil
}

func (p *plan) addProvider(table string, m provider, secret route) (endpoint, error) {
	base := mustEndpoint(m.base)
	if custom := os.Getenv(m.baseVariable); custom != "" {
		var ok bool
		if base, ok = parseEndpoint(custom); !ok {
			return base, fmt.Errorf("%s is not an http:// or https:// address; correct it, or unset it", m.baseVariable)
		}
		p.Env[m.baseVariable] = base.url()
	}
	if base.Scheme != "https" {
		p.Env[m.key] = "none"
		p.Models = append(p.Models, base)
		p.note("%s is plain HTTP, so it gets no key.", base.url())
		return base, nil
	}
	if variable, ok := strings.CutPrefix(secret.Ref, "env://"); ok && os.Getenv(variable) == "" {
		p.note("Set %s before `box run`. For a subscription, sign in outside the box and run this command again with --force.", variable)
	}
	p.addModel(table, base, secret)
	return base, nil
}

func (p *plan) addModel(table string, base endpoint, secret route) {
	secret.Name, secret.Destination = table, base.destination()
	p.Routes, p.Models = append(p.Routes, secret), append(p.Models, base)
}
