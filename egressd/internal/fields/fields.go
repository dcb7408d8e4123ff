// Package fields reads the typed values that box.toml names out of a request. It refuses a request in
// which a server could find another value than the one that the rules saw.
package fields

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"boxwood/services/config"
)

// The largest body that fields are read from, and the longest value.
const (
	MaxBodyBytes  = 16 << 20
	MaxValueBytes = 4 << 10
)

// Set is the fields of one [egress] table.
type Set []config.Field

// place is a part of a request that can hold fields.
type place interface {
	// find returns the text at a path, and refuses a key that some servers take for the same one.
	find(path []string) (text string, found bool, err error)
	// declared returns the field's path here, or nil.
	declared(field config.Field) []string
	String() string
}

// NeedsBody reports whether Read must be given the body. Only an upload beside query fields goes unread.
func (s Set) NeedsBody(header http.Header) bool {
	kind := strings.ToLower(strings.Join(header.Values("Content-Type"), ","))
	return s.inBody() || len(s) > 0 && (kind == "" || strings.Contains(kind, "json") || strings.Contains(kind, "form"))
}

func (s Set) inBody() bool {
	return slices.ContainsFunc(s, func(f config.Field) bool { return f.JSON != nil || f.Form != "" })
}

// Read returns the fields that the request has, as int64, string and bool.
func (s Set) Read(header http.Header, rawQuery string, body []byte) (map[string]any, error) {
	if len(s) == 0 {
		return nil, nil
	}
	inQuery, err := parseQuery(rawQuery)
	if err != nil {
		return nil, err
	}
	places := []place{inQuery}
	if len(body) > 0 {
		inBody, err := parseBody(header, body)
		if err != nil {
			return nil, err
		}
		if s.inBody() && !slices.ContainsFunc(s, func(f config.Field) bool { return inBody.declared(f) != nil }) {
			return nil, fmt.Errorf("the fields are not declared for %s", inBody)
		}
		places = append(places, inBody)
	}
	values := map[string]any{}
	for _, field := range s {
		if err := readField(field, places, values); err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
	}
	return values, nil
}

func parseBody(header http.Header, body []byte) (place, error) {
	if encoding := strings.Join(header.Values("Content-Encoding"), ","); encoding != "" && encoding != "identity" {
		return nil, errors.New("the body has a Content-Encoding; send it uncompressed")
	}
	kind, parameters, err := mime.ParseMediaType(strings.Join(header.Values("Content-Type"), ","))
	if charset, named := parameters["charset"]; named && !strings.EqualFold(charset, "utf-8") && !strings.EqualFold(charset, "utf8") {
		return nil, errors.New("the body's charset is not UTF-8")
	}
	switch {
	case err == nil && (kind == "application/json" || strings.HasSuffix(kind, "+json") || strings.HasPrefix(kind, "application/x-amz-json-")):
		return parseJSON(body)
	case err == nil && kind == "application/x-www-form-urlencoded":
		return parseForm(body)
	}
	return nil, errors.New("the body needs one Content-Type, application/json or application/x-www-form-urlencoded")
}

func readField(field config.Field, places []place, values map[string]any) error {
	for _, p := range places {
		path := p.declared(field)
		if path == nil {
			if err := refuseStray(field, p); err != nil {
				return err
			}
			continue
		}
		text, found, err := p.find(path)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		if _, twice := values[field.Name]; twice {
			return errors.New("it is in both the query and the body")
		}
		if values[field.Name], err = convert(field, text); err != nil {
			return err
		}
	}
	return nil
}

// refuseStray looks where the field is not declared, since many servers merge the query with the body.
func refuseStray(field config.Field, p place) error {
	for _, path := range [][]string{field.JSON, single(field.Form), single(field.Query)} {
		if path == nil {
			continue
		}
		if _, found, err := p.find(path); found || err != nil {
			return fmt.Errorf("it is in %s, where box.toml does not declare it", p)
		}
	}
	return nil
}

func single(key string) []string {
	if key == "" {
		return nil
	}
	return []string{key}
}

// fold gives the keys that lenient servers confuse one spelling: Amount, unit_price and unitPrice.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, key)
}

func lookalike(key, wanted string) error {
	return fmt.Errorf("the key %.64q could be taken for %q", key, wanted)
}

var decimal = regexp.MustCompile(`^(-?(?:0|[1-9][0-9]*))(?:\.([0-9]+))?$`)

func convert(field config.Field, text string) (any, error) {
	if len(text) > MaxValueBytes {
		return nil, fmt.Errorf("its value is longer than %d bytes", MaxValueBytes)
	}
	switch field.Type {
	case "bool":
		if text != "true" && text != "false" {
			return nil, errors.New("its value is neither true nor false")
		}
		return text == "true", nil
	case "long":
		parts := decimal.FindStringSubmatch(text)
		if parts == nil || len(parts[2]) > field.Scale {
			return nil, fmt.Errorf("its value is not a plain decimal number with at most %d places", field.Scale)
		}
		number, err := strconv.ParseInt(parts[1]+parts[2]+strings.Repeat("0", field.Scale-len(parts[2])), 10, 64)
		if err != nil {
			return nil, errors.New("its value does not fit in 64 bits")
		}
		return number, nil
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, errors.New("its value is not text in UTF-8")
	}
	return text, nil
}
