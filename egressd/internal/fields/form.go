package fields

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"boxwood/services/config"
)

// pairs are the keys and values of a query or a form.
type pairs url.Values

type (
	query struct{ pairs }
	form  struct{ pairs }
)

func parseQuery(raw string) (place, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, fmt.Errorf("the query is not plain key=value pairs: %w", err)
	}
	return query{pairs(values)}, nil
}

func parseForm(body []byte) (place, error) {
	// Some servers parse JSON whatever the Content-Type says, and a text can be both.
	if start := bytes.TrimLeft(body, " \t\r\n\ufeff"); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
		return nil, errors.New("the body looks like JSON and is labelled a form; send Content-Type: application/json")
	}
	values, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, fmt.Errorf("the body is not plain key=value pairs: %w", err)
	}
	for key, all := range values {
		if len(all) > 1 && !strings.Contains(key, "[]") {
			return nil, fmt.Errorf("the body repeats the key %.64q", key)
		}
	}
	return form{pairs(values)}, nil
}

func (query) String() string { return "the query" }
func (form) String() string  { return "a form body" }

func (query) declared(field config.Field) []string { return single(field.Query) }
func (form) declared(field config.Field) []string  { return single(field.Form) }

func (p pairs) find(path []string) (string, bool, error) {
	wanted := strings.Join(path, ".")
	folded := fold(wanted)
	for key := range p {
		if key != wanted && (fold(key) == folded || strings.HasPrefix(key, wanted+"[")) {
			return "", false, lookalike(key, wanted)
		}
	}
	switch all := p[wanted]; len(all) {
	case 0:
		return "", false, nil
	case 1:
		return all[0], true, nil
	}
	return "", false, fmt.Errorf("the key %q is repeated", wanted)
}
