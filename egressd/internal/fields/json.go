package fields

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"boxwood/services/config"
)

// object is a JSON body that is valid, in UTF-8, and repeats no key.
type object jsontext.Value

func parseJSON(body []byte) (place, error) {
	if value := jsontext.Value(body); !value.IsValid() || value.Kind() != '{' {
		return nil, errors.New("the body is not one JSON object in UTF-8 with no repeated key")
	}
	return object(body), nil
}

func (object) String() string { return "a JSON body" }

func (object) declared(field config.Field) []string { return field.JSON }

func (o object) find(path []string) (string, bool, error) {
	value, err := o.member(path[0])
	switch kind := value.Kind(); {
	case err != nil || value == nil || kind == 'n':
		return "", false, err
	case kind == '{' && len(path) > 1:
		return object(value).find(path[1:])
	case kind == '{' || kind == '[' || len(path) > 1:
		return "", false, fmt.Errorf("%q does not have the declared shape", path[0])
	case kind == '"':
		text, err := jsontext.AppendUnquote(nil, value)
		return string(text), true, err
	}
	return string(value), true, nil
}

func (o object) member(wanted string) (found jsontext.Value, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(o), jsontext.AllowDuplicateNames(true)) // checked once already
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	folded := fold(wanted)
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		key := token.String()
		value, err := decoder.ReadValue()
		switch {
		case err != nil:
			return nil, err
		case key == wanted:
			found = value.Clone()
		case fold(key) == folded:
			return nil, lookalike(key, wanted)
		}
	}
	return found, nil
}
